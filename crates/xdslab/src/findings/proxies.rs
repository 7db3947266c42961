//! Chooses few proxies that between them get every rule: the sender's, each gateway, and then a
//! sidecar only for what none so far has got.

use std::collections::VecDeque;
use std::rc::Rc;

use analyze::proof::Budget;
use foldhash::HashSet;
use manifest::{Kind, Resource, VirtualService};
use smol_str::SmolStr;
use source::Span;
use translate::{Outcome, Part, Pod};

use super::Ledger;
use super::senders::{Wish, wish};
use crate::Lab;
use crate::reach::Probe;

enum Need {
    Standalone,
    Pod(Rc<Pod>),
    /// A sidecar of the namespace, unless one has got the resource whose name is here.
    Resource(Span, SmolStr),
    /// A sidecar that is such a sender, unless a proxy has got this match.
    Sender(Span, Wish),
}

#[derive(Default)]
pub(super) struct Proxies {
    needs: VecDeque<Need>,
    /// By namespace and workload.
    chosen: HashSet<(SmolStr, SmolStr)>,
    /// The resources that need no further sidecar.
    covered: HashSet<Span>,
}

impl Proxies {
    pub fn new(lab: &Lab) -> Proxies {
        let mut proxies = Proxies::default();
        if lab.network.standalone().is_some() {
            proxies.needs.push_back(Need::Standalone);
        }
        let gateways = lab
            .network
            .mesh()
            .pods()
            .iter()
            .filter(|pod| pod.is_gateway());
        for pod in lab.pod(None).iter().chain(gateways) {
            proxies.needs.push_back(Need::Pod(pod.clone()));
        }
        for resource in &lab.input.contents.resources {
            proxies.add(resource);
        }
        proxies
    }

    fn add(&mut self, Resource { meta, kind, .. }: &Resource) {
        let mut homes = vec![&meta.namespace];
        match kind {
            Kind::VirtualService(spec) => {
                for condition in spec.http.iter().flat_map(|rule| &rule.matches) {
                    let wish = Some(wish(condition)).filter(|it| !it.is_empty());
                    self.needs
                        .extend(wish.map(|it| Need::Sender(condition.span, it)));
                }
                if !needs_a_sidecar(spec) {
                    return;
                }
                homes.extend(spec.export_to.iter().map(|it| &it.value));
            }
            _ if ["HTTPRoute", "GRPCRoute"].contains(&kind.name()) => {}
            _ => return,
        }
        for home in homes {
            self.needs
                .push_back(Need::Resource(meta.name.span, home.clone()));
        }
    }

    /// The pod of the next proxy, which a standalone one lacks.
    pub fn next(
        &mut self,
        lab: &Lab,
        seen: &Ledger,
        budget: &mut Budget,
    ) -> Option<Option<Rc<Pod>>> {
        let pods = lab.network.mesh().pods();
        loop {
            let pod = match self.needs.pop_front()? {
                Need::Standalone => return Some(None),
                Need::Pod(pod) => Some(pod),
                Need::Resource(name, home) if !self.covered.contains(&name) => {
                    let rest = &pods[pods.partition_point(|pod| pod.namespace < home)..];
                    let mut at_home = rest.iter().take_while(|pod| pod.namespace == home);
                    at_home.find(|pod| pod.has_sidecar()).cloned()
                }
                Need::Sender(condition, wish) if !seen.has(condition) => {
                    budget.spend(pods.len())?;
                    pods.iter()
                        .find(|pod| pod.has_sidecar() && meets(pod, &wish))
                        .cloned()
                }
                _ => None,
            };
            if let Some(pod) = pod
                && self
                    .chosen
                    .insert((pod.namespace.clone(), pod.workload.clone()))
            {
                return Some(Some(pod));
            }
        }
    }

    pub fn note(&mut self, probe: &Probe) {
        let is_sidecar = probe.pod.as_ref().is_some_and(|pod| pod.has_sidecar());
        for fate in &probe.translation.fates {
            // A VirtualService can be for gateways and sidecars at once, and differ between them.
            if matches!(
                (&fate.part, &fate.outcome),
                (Part::Rule { .. }, Outcome::Applied)
            ) && (is_sidecar || fate.resource.kind != "VirtualService")
            {
                self.covered.insert(fate.resource.span);
            }
        }
    }
}

/// It is for sidecars, and has more to it than one rule for all requests.
fn needs_a_sidecar(spec: &VirtualService) -> bool {
    let chooses = |rule: &manifest::HttpRoute| !rule.matches.is_empty() || rule.delegate.is_some();
    !spec.hosts.is_empty()
        && (spec.gateways.is_empty() || spec.gateways.iter().any(|it| it.value == "mesh"))
        && spec.http.iter().any(chooses)
}

fn meets(pod: &Pod, wish: &Wish) -> bool {
    wish.iter().all(|(label, value)| match label.as_str() {
        "" => pod.namespace == *value,
        label => pod.labels.text(label) == Some(value.as_str()),
    })
}
