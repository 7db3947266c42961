//! Chooses the proxies to compare, and adds up what each shows.

use std::rc::Rc;

use analyze::proof::Budget;
use foldhash::HashSet;
use source::Order;
use translate::{Pod, Translation};

use super::renumber::Renumbering;
use super::side::Pair;
use super::witness::Class;
use super::{Diff, doors, resources, routes, settings, unmodelled};
use crate::Lab;
use crate::explain::words::listed;
use crate::lab::pod_name;

/// Every sidecar holds the whole mesh, so comparing them all takes the square of its size. Past so
/// many clusters in all, only the sender and the gateways are compared.
const MOST_CLUSTERS: usize = 10_000;

/// A workload's pod in each version. Neither, for Envoy's own configuration.
struct Subject {
    pods: [Option<Rc<Pod>>; 2],
    is_sender: bool,
}

#[derive(Default)]
struct Tally {
    diff: Diff,
    /// What one proxy has shown need not be shown for the next.
    shown: HashSet<String>,
    /// Each change outside routing, and the proxies that have it.
    others: Vec<(String, Vec<String>)>,
    clusters: usize,
}

pub(super) fn compare(labs: &mut [Lab; 2], budget: &mut Budget) -> Diff {
    let mut tally = Tally::default();
    let renumbering = Renumbering::between(labs);
    for subject in subjects(labs) {
        if subject.is_optional() && tally.clusters > MOST_CLUSTERS {
            tally.diff.uncompared += 1;
            continue;
        }
        let classes = tally.survey(&subject, labs, &renumbering, budget);
        for class in classes {
            if !tally.shown.contains(&class.key) {
                let key = class.key.clone();
                match class.confirm(labs, budget) {
                    Ok(change) => tally.diff.changes.push(change),
                    Err(why) => tally.diff.leave_undecided(why),
                }
                tally.shown.insert(key);
            }
        }
    }
    let others = tally.others.iter();
    let others = others.map(|(what, proxies)| format!("In {}: {what}.", listed(proxies)));
    tally.diff.others = others.chain(unmodelled::edited(labs)).collect();
    tally.diff
}

/// The sender, then the gateways, then one pod of every other workload.
fn subjects(labs: &[Lab; 2]) -> Vec<Subject> {
    let sender = labs[1].pod(None).or_else(|_| labs[0].pod(None)).ok();
    let all = labs.iter().rev().flat_map(|lab| lab.network.mesh().pods());
    let mut seen = HashSet::default();
    let mut subjects = Vec::new();
    for pod in sender.iter().chain(all) {
        if seen.insert((&pod.namespace, &pod.workload)) {
            let counterpart = |lab: &Lab| {
                let named = lab.network.mesh().pod(&pod.namespace, &pod.name).cloned();
                named.or_else(|| {
                    lab.pod(Some(&format!("{}/{}", pod.namespace, pod.workload)))
                        .ok()
                })
            };
            subjects.push(Subject {
                pods: labs.each_ref().map(counterpart),
                is_sender: sender.is_some() && subjects.is_empty(),
            });
        }
    }
    subjects.order_by_key(Subject::is_optional);
    if labs.iter().any(|lab| lab.network.standalone().is_some()) {
        let pods = labs.each_ref().map(|lab| lab.pod(None).ok());
        return vec![Subject {
            pods,
            is_sender: true,
        }];
    }
    subjects
}

impl Subject {
    fn is_optional(&self) -> bool {
        !self.is_sender && !self.pods.iter().flatten().any(|pod| pod.is_gateway())
    }

    fn pod(&self) -> Option<&Pod> {
        self.pods[1].as_deref().or(self.pods[0].as_deref())
    }

    /// `None` where it has no proxy.
    fn translation(&self, version: usize, lab: &Lab) -> Option<Rc<Translation>> {
        match (lab.network.standalone(), &self.pods[version]) {
            (Some(standalone), _) => Some(standalone.translation.clone()),
            (_, Some(pod)) if pod.has_proxy() => Some(lab.network.translation(pod)),
            _ => None,
        }
    }

    fn is_refused(&self, version: usize, lab: &Lab) -> bool {
        let is_refused = |pod: &Rc<Pod>| lab.network.sidecar(pod).is_err();
        lab.rejection().is_some() || self.pods[version].as_ref().is_some_and(is_refused)
    }
}

impl Tally {
    /// Notes all but the classes of request, which have yet to be confirmed.
    fn survey(
        &mut self,
        subject: &Subject,
        labs: &[Lab; 2],
        renumbering: &Renumbering,
        budget: &mut Budget,
    ) -> Vec<Class> {
        let name = subject.pod().map_or("Envoy", |pod| &pod.workload);
        let translations = [0, 1].map(|at| subject.translation(at, &labs[at]));
        let [Some(old), Some(new)] = &translations else {
            let matters = !subject.is_optional() || subject.pods.iter().all(Option::is_some);
            match translations.each_ref().map(Option::is_some) {
                [false, true] if matters => {
                    self.note(name, "there is a proxy now, where there was none")
                }
                [true, false] if matters => self.note(name, "there is no proxy any more"),
                _ => {}
            }
            return Vec::new();
        };
        self.clusters += new.snapshot.clusters.len();
        let renumbered = renumbering.apply(&old.snapshot);
        let pair = Pair::new(labs, &subject.pods, [old, new], &renumbered, renumbering);
        if pair.outer_ports(0) != pair.outer_ports(1) {
            self.note(name, "the ports that lead to it from outside change");
        }
        if renumbered == new.snapshot {
            return Vec::new();
        }
        resources::list(&pair, name, &mut self.shown, &mut self.diff.resources);
        let doors = doors::pair_up(&pair);
        for what in settings::changed(&pair, &doors) {
            self.note(name, &what);
        }
        if let Some(at) = (0..2).rfind(|at| subject.is_refused(*at, &labs[*at])) {
            let which = ["old", "new"][at];
            self.diff.leave_undecided(format!(
                "Envoy would refuse the {which} configuration of {name}, so no request could be sent through it."
            ));
            return Vec::new();
        }
        let mut search = routes::Search {
            pair: &pair,
            from: subject.pod().map(pod_name),
            budget,
            classes: Vec::new(),
            diff: &mut self.diff,
        };
        search.through(&doors);
        search.classes
    }

    fn note(&mut self, proxy: &str, what: &str) {
        match self.others.iter_mut().find(|(known, _)| known == what) {
            Some((_, proxies)) if proxies.last().is_some_and(|last| last == proxy) => {}
            Some((_, proxies)) => proxies.push(proxy.to_owned()),
            None => self.others.push((what.to_owned(), vec![proxy.to_owned()])),
        }
    }
}
