//! What becomes of each PeerAuthentication on one proxy.

use foldhash::HashSet;
use source::Span;

use crate::mesh::peers::{PeerPolicy, PeerStack, selector};
use crate::scope::Scope;
use crate::{Fate, Outcome, Reason};

pub(super) fn judge(scope: &Scope, fates: &mut Vec<Fate>) {
    if scope.peers.all().next().is_none() {
        return;
    }
    let own = (scope.peers).for_workload(&scope.proxy.namespace, &scope.proxy.labels);
    let heeded = heeded_as_client(scope);
    for policy in scope.peers.all() {
        let reason = why_not(&policy, &own, scope).filter(|_| !heeded.contains(&policy.id.span));
        fates.push((policy.id).fate(reason.map_or(Outcome::Applied, Outcome::LeftOut)));
    }
}

/// A server's DISABLE reaches its clients too, whose automatic mTLS it turns off.
fn heeded_as_client(scope: &Scope) -> HashSet<Span> {
    let mut heeded = HashSet::default();
    for service in &scope.services {
        let members = service.ports.iter().flat_map(|port| service.members(port));
        let rulings = members.filter_map(|it| super::clusters::refusal(scope.peers, service, it));
        let wide = scope.peers.of_namespace(&service.namespace).disabling();
        heeded.extend(rulings.chain(wide).map(|ruling| ruling.resource.span));
    }
    heeded
}

/// Why the policy has no say in what the proxy accepts.
fn why_not(policy: &PeerPolicy, own: &PeerStack, scope: &Scope) -> Option<Reason> {
    let (proxy, namespace) = (scope.proxy, &policy.id.namespace);
    let in_root = *namespace == scope.settings.root_namespace;
    let oldest = match selector(policy.spec) {
        Some(it) if in_root => return Some(Reason::PeerSelectorInRoot { selector: it.span }),
        _ if !in_root && *namespace != proxy.namespace => {
            return Some(Reason::SidecarOfOtherNamespace);
        }
        Some(it) if !it.match_labels.selects(&proxy.labels) => {
            return Some(Reason::PeerOfOtherPods { selector: it.span });
        }
        _ if !proxy.has_sidecar() => return Some(Reason::PeerOnGateway),
        Some(_) => own.workload()?.id.clone(),
        None => scope.peers.wide(namespace)?.id,
    };
    if oldest != policy.id {
        return Some(Reason::OlderPeer(oldest));
    }
    let level = |id| (own.0.iter()).position(|(_, it)| it.as_ref().is_some_and(|it| it.id == id));
    let decider = own.on(None).by?.resource;
    (level(decider.clone()) > level(oldest)).then_some(Reason::NarrowerPeer(decider))
}
