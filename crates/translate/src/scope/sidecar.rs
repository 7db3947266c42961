//! Which Sidecar resource a proxy follows, and what it does with unknown traffic.

use manifest::Sidecar;
use source::Span;

use crate::mesh::Config;
use crate::settings::blocking;
use crate::{ClusterName, Fate, Mesh, Outcome, Pod, Reason, Settings};

/// What becomes of traffic for which a proxy has no service.
#[derive(Clone)]
pub(crate) enum Unknown {
    /// It goes to the address that the app dialled.
    Passed,
    /// A Sidecar's `egressProxy` gets it.
    Relayed(ClusterName, Span),
    /// REGISTRY_ONLY.
    Blocked(Span),
}

/// Sidecars are never merged: one with a selector outranks the namespace's default, and that the
/// root namespace's. Among equals the oldest wins, however narrow the others' selectors are.
pub(super) fn choose<'a>(
    mesh: &'a Mesh,
    proxy: &Pod,
    fates: &mut Vec<Fate>,
) -> Option<Config<'a, Sidecar>> {
    let rank = |one: &Config<Sidecar>| rank(one, proxy, mesh.settings());
    let candidates = mesh.sidecars().filter(|one| rank(one).is_ok());
    let chosen = candidates.min_by_key(|one| rank(one).ok());
    for sidecar in mesh.sidecars() {
        let outcome = match (rank(&sidecar), &chosen) {
            (Err(reason), _) => Outcome::LeftOut(reason),
            (_, Some(winner)) if winner.id != sidecar.id => {
                Outcome::LeftOut(Reason::OtherSidecar(winner.id.clone()))
            }
            _ => Outcome::Applied,
        };
        fates.push(sidecar.id.fate(outcome));
    }
    chosen
}

fn rank(sidecar: &Config<Sidecar>, proxy: &Pod, settings: &Settings) -> Result<u8, Reason> {
    let namespace = &sidecar.id.namespace;
    match (&sidecar.spec.selector, *namespace == proxy.namespace) {
        (Some(selector), true) if selector.labels.selects(&proxy.labels) => Ok(0),
        (Some(selector), true) => Err(Reason::SidecarOfOtherPods {
            selector: selector.span,
        }),
        (None, true) => Ok(1),
        (None, false) if *namespace == settings.root_namespace => Ok(2),
        _ => Err(Reason::SidecarOfOtherNamespace),
    }
}

pub(super) fn unknown(sidecar: Option<&Sidecar>, settings: &Settings) -> Unknown {
    let Some(policy) = sidecar.and_then(|sidecar| sidecar.outbound_traffic_policy.as_ref()) else {
        return settings
            .registry_only
            .map_or(Unknown::Passed, Unknown::Blocked);
    };
    if let Some(span) = blocking(policy.mode.as_ref(), policy.span) {
        return Unknown::Blocked(span);
    }
    let Some(relay) = &policy.egress_proxy else {
        return Unknown::Passed;
    };
    // Unlike a route's destination, this host is taken as it is written.
    let cluster = ClusterName {
        host: relay.host.value.clone(),
        port: relay.port_number().unwrap_or_default(),
        subset: relay.subset.as_deref().cloned().unwrap_or_default(),
    };
    Unknown::Relayed(cluster, relay.span)
}
