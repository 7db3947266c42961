//! The fates of the resources that translating one proxy never comes across.

use foldhash::{HashMap, HashSet};
use manifest::{Kind, PolicyTarget, Resource, WorkloadSelector};
use source::Span;

use crate::mesh::identify;
use crate::scope::routing;
use crate::{Fate, Mesh, Outcome, Pod, Reason};

/// One for each Istio or Gateway API resource of which `told` says nothing. They are no part of a
/// translation, which must not cost more for every policy of another pod.
pub fn bystanders(mesh: &Mesh, proxy: &Pod, told: &[Fate]) -> Vec<Fate> {
    let known: HashSet<Span> = told.iter().map(|fate| fate.resource.span).collect();
    let onlooker = Onlooker {
        proxy,
        guards: (mesh.access_policies(proxy).iter().map(|it| it.span)).collect(),
        root_namespace: &mesh.settings().root_namespace,
        delegates: unbound_delegates(mesh, proxy, told),
        endpoints: entry_endpoints(mesh),
    };
    let mut fates = Vec::new();
    for resource in mesh.in_force() {
        if resource.meta.made_from.is_none() && !known.contains(&resource.meta.name.span) {
            fates.extend((onlooker.outcome(resource)).map(|it| identify(resource).fate(it)));
        }
    }
    fates
}

struct Onlooker<'a> {
    proxy: &'a Pod,
    guards: HashSet<Span>,
    root_namespace: &'a str,
    delegates: HashMap<Span, Reason>,
    endpoints: HashSet<Span>,
}

impl Onlooker<'_> {
    fn outcome(&self, resource: &Resource) -> Option<Outcome> {
        let name = resource.meta.name.span;
        Some(Outcome::LeftOut(match &resource.kind {
            _ if self.guards.contains(&resource.span) => return Some(Outcome::Applied),
            Kind::AuthorizationPolicy(it) => {
                let target = it.target_ref.as_ref().or(it.target_refs.first());
                self.unguarded(resource, it.selector.as_ref(), target)
            }
            Kind::RequestAuthentication(it) => {
                let target = it.target_ref.as_ref().or(it.target_refs.first());
                self.unguarded(resource, it.selector.as_ref(), target)
            }
            Kind::Gateway(_) | Kind::KubernetesGateway(_) if !self.proxy.is_gateway() => {
                Reason::NotAGateway
            }
            Kind::KubernetesGateway(it) => Reason::NoListenerServed {
                class: it.class.span,
            },
            Kind::Sidecar(_) => Reason::SidecarOnGateway,
            Kind::VirtualService(it) => match it.hosts.first() {
                Some(host) => Reason::NoService { host: host.span },
                None => (self.delegates.get(&name).cloned()).unwrap_or(Reason::NoHosts),
            },
            Kind::HttpRoute(_) | Kind::GrpcRoute(_) => {
                let parents = resource.kind.route()?.parents;
                Reason::NotAttached {
                    parent: parents.first().map_or(name, |it| it.span),
                }
            }
            Kind::WorkloadEntry(it) => {
                let spans = [name, resource.span, it.span];
                if spans.iter().any(|span| self.endpoints.contains(span)) {
                    return Some(Outcome::Applied);
                }
                Reason::NoServiceSelects
            }
            Kind::GatewayClass(_) | Kind::ReferenceGrant(_) => Reason::ForIstiod,
            Kind::EnvoyFilter(_) => Reason::NoPatches,
            _ => return None,
        }))
    }

    fn unguarded(
        &self,
        policy: &Resource,
        selector: Option<&WorkloadSelector>,
        target: Option<&PolicyTarget>,
    ) -> Reason {
        let namespace = &policy.meta.namespace;
        let is_near = *namespace == self.proxy.namespace || namespace == self.root_namespace;
        match (target, selector) {
            (Some(it), _) if is_near => Reason::OtherTarget { target: it.span },
            (_, Some(it)) if is_near => Reason::OtherPods { selector: it.span },
            _ => Reason::SidecarOfOtherNamespace,
        }
    }
}

/// A delegate shares the fate of the VirtualService that delegates to it.
fn unbound_delegates(mesh: &Mesh, proxy: &Pod, told: &[Fate]) -> HashMap<Span, Reason> {
    let mut reasons = HashMap::default();
    for fate in told {
        if let Outcome::LeftOut(reason) = &fate.outcome {
            reasons.entry(fate.resource.span).or_insert(reason);
        }
    }
    let mut delegates = HashMap::default();
    for root in routing::for_namespace(mesh, &proxy.namespace) {
        if let Some(reason) = reasons.get(&root.id.span) {
            for delegate in root.http.iter().filter_map(|it| it.delegate.as_ref()) {
                delegates.insert(delegate.span, (*reason).clone());
            }
        }
    }
    delegates
}

fn entry_endpoints(mesh: &Mesh) -> HashSet<Span> {
    let mut spans = HashSet::default();
    for service in mesh.services() {
        let members = service.ports.iter().flat_map(|port| service.members(port));
        spans.extend(members.filter(|it| it.from_entry).map(|it| it.span));
    }
    spans
}
