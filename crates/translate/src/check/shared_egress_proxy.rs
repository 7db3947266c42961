//! Pods of one namespace let unknown traffic out in different ways, which istiod's cache confuses.

use source::{Diagnostic, Level};

use crate::Mesh;
use crate::plan::first_to_connect;
use crate::scope::Unknown;

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    for sidecar in mesh.sidecars() {
        let policy = sidecar.spec.outbound_traffic_policy.as_ref();
        let Some(relay) = policy.and_then(|policy| policy.egress_proxy.as_ref()) else {
            continue;
        };
        let pods = first_to_connect(mesh, &sidecar.id.namespace);
        let is_own =
            |way: &Unknown| matches!(way, Unknown::Relayed(_, span) if *span == relay.span);
        let other = pods.iter().find(|(_, way)| !is_own(way));
        if let (Some((other, _)), true) = (other, pods.iter().any(|(_, way)| is_own(way))) {
            let message = format!(
                "istiod caches route tables without regard to `egressProxy`, so these pods and {} may all send unknown HTTP hosts the way of whichever connected first; xdslab assumes that is the one with the lowest address",
                other.name
            );
            found.push(Diagnostic::new(
                Level::Warning,
                "shared-egress-proxy",
                relay.span,
                message,
            ));
        }
    }
}
