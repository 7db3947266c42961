//! istiod caches a route table without regard to `egressProxy`. So sidecars of one namespace that
//! let unknown traffic out, and see the same hosts on a port, share the `allow_any` route of
//! whichever connected first. Here they connect in the order of their addresses.

use source::Order;

use super::{Routes, Table, listeners, tables};
use crate::scope::{self, Scope, Unknown};
use crate::{Mesh, Pod};

/// Of each Sidecar that lets unknown traffic out, the first pod in `namespace` to follow it.
/// Empty unless a Sidecar has an `egressProxy`, as all would get the same route.
pub(crate) fn first_to_connect<'a>(mesh: &'a Mesh, namespace: &str) -> Vec<(&'a Pod, Unknown)> {
    let mut policies = mesh
        .sidecars()
        .filter_map(|one| one.spec.outbound_traffic_policy.as_ref());
    if !policies.any(|policy| policy.egress_proxy.is_some()) {
        return Vec::new();
    }
    let mut pods: Vec<&Pod> = mesh.pods().iter().map(|pod| &**pod).collect();
    pods.retain(|pod| pod.namespace == namespace && pod.has_sidecar());
    pods.order_by_key(|pod| pod.ip);
    let (mut followed, mut first) = (Vec::new(), Vec::new());
    for pod in pods {
        let (sidecar, unknown) = scope::unknown_traffic(mesh, pod);
        if !matches!(unknown, Unknown::Blocked(_)) && !followed.contains(&sidecar) {
            followed.push(sidecar);
            first.push((pod, unknown));
        }
    }
    first
}

pub(crate) fn share_cached_routes(mesh: &Mesh, scope: &Scope, own: &mut [Table]) {
    let mut earlier = first_to_connect(mesh, &scope.proxy.namespace);
    earlier.retain(|(pod, _)| pod.ip < scope.proxy.ip);
    if earlier.is_empty()
        || matches!(scope.unknown, Unknown::Blocked(_))
        || matches_on_sender(scope)
    {
        return;
    }
    // The earliest has the last word.
    for (pod, _) in earlier.into_iter().rev() {
        let fates = &mut Vec::new();
        let other = scope::for_proxy(mesh, pod, fates);
        for cached in tables::plan(&other, &listeners::plan(&other, fates), fates) {
            if let Some(table) = own.iter_mut().find(|table| is_alike(table, &cached)) {
                table.unknown = cached.unknown;
            }
        }
    }
}

/// Such tables differ from pod to pod, and are not cached.
fn matches_on_sender(scope: &Scope) -> bool {
    let imported = scope.routings.iter().filter(|one| one.barred.is_none());
    let rules = imported.flat_map(|routing| &routing.http);
    let mut conditions = rules.flat_map(|rule| &rule.spec.matches);
    conditions.any(|it| !it.source_labels.is_empty() || it.source_namespace.is_some())
}

fn is_alike(one: &Table, other: &Table) -> bool {
    let owner = |routes: &Routes| match routes {
        Routes::Default => None,
        Routes::Written(owner, _) => Some(owner.span),
    };
    let mut pairs = one.hosts.iter().zip(&other.hosts);
    one.id == other.id
        && one.hosts.len() == other.hosts.len()
        && pairs.all(|(one, other)| {
            one.host == other.host && owner(&one.routes) == owner(&other.routes)
        })
}
