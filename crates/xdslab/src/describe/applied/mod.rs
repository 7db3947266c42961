//! What became of every Istio and Gateway API resource, and of each of its rules, on one proxy.

mod parts;
mod ports;
mod refused;
mod shadows;
mod words;

use foldhash::{HashMap, HashSet};
use manifest::{Kind, Resource};
use source::{Order, Span};
use translate::{Fate, Names, Outcome, Part, Reason, ResourceId, Translation};

use super::{Fact, Sheet, names, title};
use crate::Lab;
use crate::lab::pod_name;

/// In the order in which resources are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    LeftOut,
    Partly,
    /// It is plainly meant for other proxies.
    Elsewhere,
    Applied,
}

impl Lab {
    /// For the proxy of this pod, or else the sender's. What is left out comes first.
    #[doc(hidden)]
    pub fn applied(&self, pod: Option<&str>) -> Vec<Fact> {
        let mut facts = self.refused();
        let Ok(pod) = self.pod(pod) else {
            return facts;
        };
        let sheet = || Sheet {
            lab: self,
            pod: &pod,
            facts: Vec::new(),
        };
        if !pod.has_proxy() {
            let (mut sheet, name) = (sheet(), pod_name(&pod));
            let text = format!("Nothing applies to {name}, which has no proxy");
            sheet.say(0, Some(pod.span), text);
            facts.append(&mut sheet.facts);
            return facts;
        }
        let (mesh, translation) = (self.network.mesh(), self.network.translation(&pod));
        let bystanders = translate::bystanders(mesh, &pod, &translation.fates);
        let mut ledger = Ledger::new(&translation, &bystanders, Names::new(mesh));
        ledger.shadows = shadows::find(self, &pod);
        let mut entries = Vec::new();
        for resource in &self.input.contents.resources {
            if let Some(fates) = ledger.fates.get(&resource.meta.name.span) {
                let mut sheet = sheet();
                entries.push((sheet.account(resource, fates, &ledger), sheet.facts));
            }
        }
        entries.order_by_key(|(standing, _)| *standing);
        facts.extend(entries.into_iter().flat_map(|(_, facts)| facts));
        facts
    }
}

struct Ledger<'a> {
    translation: &'a Translation,
    names: Names<'a>,
    shadows: shadows::Shadows,
    /// By the place of the resource's name.
    fates: HashMap<Span, Vec<&'a Fate>>,
    /// Whose rules stand in each virtual host, delegates aside.
    authors: HashMap<(&'a str, &'a str), Vec<&'a ResourceId>>,
}

impl<'a> Ledger<'a> {
    fn new(translation: &'a Translation, bystanders: &'a [Fate], names: Names<'a>) -> Self {
        let (mut fates, mut authors) = (
            HashMap::<_, Vec<_>>::default(),
            HashMap::<_, Vec<_>>::default(),
        );
        let mut delegates = HashSet::default();
        for fate in translation.fates.iter().chain(bystanders) {
            let id = &fate.resource;
            if id.kind == "VirtualService" && matches!(fate.outcome, Outcome::Merged(_)) {
                delegates.insert(id.span);
            }
            if let Some(place) = &fate.place {
                if translation.plumbing.has_virtual_host(&place.virtual_host) {
                    continue;
                }
                let key = (&*place.route_config, &*place.virtual_host);
                let known: &mut Vec<&ResourceId> = authors.entry(key).or_default();
                let is_new = known.last().is_none_or(|last| last.span != id.span);
                if is_new && reason(fate).is_none() && !delegates.contains(&id.span) {
                    known.push(id);
                }
            }
            fates.entry(id.span).or_default().push(fate);
        }
        Ledger {
            translation,
            names,
            shadows: HashMap::default(),
            fates,
            authors,
        }
    }

    /// Another resource that has rules in the same virtual host.
    fn neighbour(&self, fate: &'a Fate) -> Option<&'a ResourceId> {
        let place = fate.place.as_ref().filter(|_| reason(fate).is_none())?;
        let authors = (self.authors).get(&(&*place.route_config, &*place.virtual_host))?;
        (authors.iter().copied()).find(|it| it.span != fate.resource.span)
    }
}

fn reason(fate: &Fate) -> Option<&Reason> {
    match &fate.outcome {
        Outcome::LeftOut(reason) => Some(reason),
        _ => None,
    }
}

impl Sheet<'_> {
    fn account<'l>(
        &mut self,
        resource: &Resource,
        fates: &[&'l Fate],
        ledger: &Ledger<'l>,
    ) -> Standing {
        let name = resource.meta.name.span;
        self.say(0, Some(name), title(resource));
        let (standing, verdict) = match why_unused(resource, fates) {
            Some(reason) => {
                self.why(1, &reason, name);
                self.search_order(resource, &reason);
                self.names(resource, ledger);
                self.ports(resource, matches!(reason, Reason::NoHttpPort { .. }));
                (words::standing(&reason), words::verdict(&reason).to_owned())
            }
            None => {
                let verdict = self.merger(fates, ledger);
                self.names(resource, ledger);
                match self.parts(resource, fates, ledger) & self.ports(resource, true) {
                    true => (Standing::Applied, verdict),
                    false => (Standing::Partly, format!("partly {verdict}")),
                }
            }
        };
        self.patches(name, &ledger.translation.patching.records);
        if resource.kind.route().is_some() {
            self.route_status(name);
        }
        if let Some(heading) = self.facts.first_mut() {
            heading.text = format!("{}: {verdict}", heading.text);
        }
        standing
    }

    fn why(&mut self, depth: u8, reason: &Reason, otherwise: Span) {
        let span = reason.span().unwrap_or(otherwise);
        self.say(depth, Some(span), format!("Why: {reason}"));
    }

    /// The verdict on a resource that is in use.
    fn merger<'l>(&mut self, fates: &[&'l Fate], ledger: &Ledger<'l>) -> String {
        for fate in fates {
            if let Outcome::Merged(into) = &fate.outcome
                && into.span != fate.resource.span
            {
                self.say(1, Some(into.span), format!("It adds to {into}"));
                return "merged".to_owned();
            }
        }
        let is_root = fates
            .iter()
            .all(|it| !matches!(it.outcome, Outcome::Merged(_)));
        match fates.iter().find_map(|fate| ledger.neighbour(fate)) {
            Some(other) if is_root => {
                let order = match other.kind {
                    "VirtualService" => "the older one's rules come first, and catch-alls last",
                    _ => "the most specific matches come first",
                };
                let text = format!("It shares a host with {other}: {order}");
                self.say(1, Some(other.span), text);
                "merged".to_owned()
            }
            _ => "applied".to_owned(),
        }
    }

    fn search_order(&mut self, resource: &Resource, reason: &Reason) {
        let is_passed_over = matches!(
            reason,
            Reason::LostTo(_) | Reason::OtherNamespace | Reason::NotExported { .. }
        );
        if is_passed_over && matches!(resource.kind, Kind::DestinationRule(_)) {
            let root = &self.lab.network.mesh().settings().root_namespace;
            let text = format!(
                "istiod looks in the client's namespace ({}), then the Service's, then the root namespace ({root}), and stops at the first that has a rule for the host",
                self.pod.namespace
            );
            self.say(1, None, text);
        }
    }

    fn names(&mut self, resource: &Resource, ledger: &Ledger) {
        let mut told = HashSet::default();
        for name in ledger.names.of(resource) {
            let sentence = names::sentence(&name);
            if told.insert(sentence.clone()) {
                self.say(1, Some(name.written.span), sentence);
            }
        }
    }
}

/// None if any of it is in use.
fn why_unused(resource: &Resource, fates: &[&Fate]) -> Option<Reason> {
    // A VirtualService's host counts only through the rules that stand under it.
    let has_rules = matches!(resource.kind, Kind::VirtualService(_));
    let counts = |fate: &Fate| !(has_rules && matches!(fate.part, Part::Host(_)));
    if fates.iter().any(|it| counts(it) && reason(it).is_none()) {
        return None;
    }
    let breadth = |fate: &&&Fate| match fate.part {
        Part::Whole => 0,
        Part::Host(_) => 1,
        _ => 2,
    };
    let left_out = fates.iter().filter(|it| reason(it).is_some());
    let reason = reason(left_out.min_by_key(breadth)?)?;
    // The Gateway that istiod makes from a listener has a name that nobody wrote.
    let parents = resource.kind.route().map(|route| route.parents);
    Some(match (reason, parents.and_then(<[_]>::first)) {
        (
            Reason::IdleGateway { .. }
            | Reason::UnknownGateway { .. }
            | Reason::OtherGateways { .. },
            Some(parent),
        ) => Reason::NotAttached {
            parent: parent.span,
        },
        _ => reason.clone(),
    })
}
