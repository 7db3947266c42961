//! Where the whole mesh's traffic goes, without translating any proxy. A few pods stand for all
//! callers, so the cost grows only with the rules.

mod callers;
mod legs;

use std::ptr;
use std::rc::Rc;

use foldhash::HashSet;
use manifest::{HttpRoute, Text, TrafficPolicy, VirtualService};
use smol_str::SmolStr;

use self::callers::Callers;
pub use self::legs::{DeadEnd, Leg, Written};
use crate::mesh::DestinationRules;
use crate::plan::rule_label;
use crate::scope::routing::{Routing, for_namespace, only_gateways};
use crate::{Callee, Ends, Mesh, Pod, ResourceId};

pub struct Survey<'a> {
    pub mesh: &'a Mesh,
    rules: DestinationRules<'a>,
    routings: Vec<Routing<'a>>,
    callers: Callers<'a>,
    /// The hosts for which sidecars have rules.
    routed: HashSet<SmolStr>,
}

/// A VirtualService that has hosts.
#[derive(Clone, Copy)]
pub struct RuleSet<'a>(&'a Routing<'a>);

/// A `trafficPolicy` that no client uses, and the DestinationRule that has the one in force.
pub struct LostPolicy<'a> {
    pub policy: &'a TrafficPolicy,
    pub host: &'a str,
    pub winner: ResourceId,
}

impl<'a> Survey<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let routings = for_namespace(mesh, "");
        let for_sidecars = routings.iter().filter(|it| RuleSet(it).is_for_sidecars());
        let hosts = for_sidecars.flat_map(|routing| &routing.hosts);
        Survey {
            mesh,
            rules: DestinationRules::new(mesh),
            routed: hosts.map(|host| host.value.clone()).collect(),
            callers: Callers::new(mesh),
            routings,
        }
    }

    /// Without those that istiod makes from the Gateway API's routes.
    pub fn rule_sets(&self) -> impl Iterator<Item = RuleSet<'_>> {
        (self.routings.iter().filter(|it| it.id.lowered_as.is_none())).map(RuleSet)
    }

    /// Whether some VirtualService gives sidecars rules for this host.
    pub fn is_routed(&self, host: &str) -> bool {
        crate::host::patterns(host).any(|pattern| self.routed.contains(&pattern))
    }

    /// A pod with a sidecar: one of this namespace, if it has any.
    pub fn sidecar_near(&self, namespace: &str) -> Option<&Rc<Pod>> {
        Some(self.callers.near(namespace)?.pod)
    }

    /// As [`Mesh::ends`], which would index the service's rules again.
    pub fn ends(&self, client: &Pod, to: Callee) -> Ends {
        self.mesh.ends_under(&self.rules, client, to)
    }

    pub fn lost_policies(&self) -> Vec<LostPolicy<'_>> {
        let mut lost = Vec::new();
        for rule in self.rules.all() {
            let host = (self.mesh.settings()).full_host(&rule.spec.host, &rule.id.namespace);
            let (Some(policy), Some(service)) =
                (&rule.spec.traffic_policy, self.mesh.service(&host))
            else {
                continue;
            };
            let merged = self.rules.candidates(service, &rule.id.namespace);
            if (merged.iter()).any(|it| it.policy.is_some_and(|used| ptr::eq(used, &**policy))) {
                continue;
            }
            let joined =
                (merged.iter()).find(|it| it.later.iter().any(|one| Rc::ptr_eq(one, rule)));
            let winner =
                joined.and_then(|it| it.members().find(|one| one.spec.traffic_policy.is_some()));
            lost.extend(winner.map(|winner| LostPolicy {
                policy,
                host: &service.name,
                winner: winner.id.clone(),
            }));
        }
        lost
    }
}

impl<'a> RuleSet<'a> {
    pub fn id(self) -> &'a ResourceId {
        &self.0.id
    }

    pub fn spec(self) -> &'a VirtualService {
        self.0.spec
    }

    /// In full.
    pub fn hosts(self) -> &'a [Text] {
        &self.0.hosts
    }

    pub fn is_for_sidecars(self) -> bool {
        only_gateways(&self.0.spec.gateways).is_none()
    }

    /// With their labels, and with its delegates' in place. None follows a rule that takes all.
    pub fn http(self) -> Vec<(SmolStr, &'a HttpRoute)> {
        let mut rules = Vec::new();
        for rule in &self.0.http {
            if rule.dropped.is_none() && rule.spec.delegate.is_none() {
                rules.push((rule_label(rule.index, &rule.spec), &*rule.spec));
                if crate::check::takes_everything(&rule.spec) {
                    break;
                }
            }
        }
        rules
    }
}
