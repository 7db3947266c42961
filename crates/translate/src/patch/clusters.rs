//! Patches to clusters.

use manifest::{ApplyTo, PatchContext, PatchOperation};
use xds::Node;

use super::conditions::Key;
use super::patcher::{Patcher, narrow};
use super::{filters, label, name_of, with_items};
use crate::INBOUND_PASSTHROUGH_CLUSTER;
use crate::mesh::Target;

const SOCKET: &str = "transport_socket";
const SOCKET_MATCHES: &str = "transport_socket_matches";

/// `side` tells the context of an inbound cluster, and of any other.
pub(super) fn patch_all(
    clusters: &mut Vec<Node>,
    patchers: &[&Patcher],
    side: &dyn Fn(bool) -> PatchContext,
    targets: &[Target],
) {
    let reworking = narrow(patchers, &|it| it.reworks(ApplyTo::Cluster));
    clusters.retain_mut(|cluster| {
        let name = name_of(cluster);
        let context = side(name.starts_with("inbound|") || name == INBOUND_PASSTHROUGH_CLUSTER);
        reworking.iter().all(|patcher| {
            !(patcher.is_for(context) && matches(patcher, name_of(cluster), targets))
                || patcher.rework(&label(ApplyTo::Cluster, cluster, 0), cluster, &|it| {
                    merged(it, patcher)
                })
        })
    });
    for patcher in patchers
        .iter()
        .filter(|it| it.is(ApplyTo::Cluster, PatchOperation::Add))
    {
        let name = name_of(&patcher.value);
        if !patcher.is_for(side(false)) && !patcher.is_for(side(true)) {
            continue;
        }
        if clusters.iter().any(|it| name_of(it) == name) {
            patcher.idle(format!(
                "there is a cluster `{name}` already, and istiod keeps the first"
            ));
        } else {
            patcher.note(format!("cluster {name}"), None, Some(&patcher.value));
            clusters.push(patcher.value.clone());
        }
    }
}

fn matches(patcher: &Patcher, name: &str, targets: &[Target]) -> bool {
    let separator = if name.starts_with("outbound_.") {
        "_."
    } else {
        "|"
    };
    let parts: Vec<_> = name.splitn(4, separator).collect();
    let [direction, port, subset, host] = parts.try_into().unwrap_or_default();
    // An inbound cluster's name has no host: it is for each Service that leads to its port.
    let hosts = || match direction {
        "inbound" => (targets.iter())
            .filter(|it| port.parse() == Ok(it.number))
            .map(|it| it.service.host.clone())
            .collect(),
        _ => vec![host.into()],
    };
    patcher.accepts(Key::ClusterName, name)
        && patcher.accepts_any(Key::Service, &hosts)
        && patcher.accepts(Key::Subset, subset)
        && patcher.accepts(Key::ClusterPort, port)
}

/// Of a value that has a transport socket, istiod takes that alone.
fn merged(cluster: &Node, patcher: &Patcher) -> Node {
    let Some(new) = patcher.value.get(SOCKET) else {
        return patcher.merged(cluster);
    };
    let merge_into = |holder: &Node| {
        let old = holder
            .get(SOCKET)
            .filter(|old| name_of(old) == name_of(new))?;
        let socket = filters::with_settings(old, new, patcher);
        Some(holder.with(SOCKET, socket.unwrap_or(old.clone())))
    };
    let mut choices = cluster.each(SOCKET_MATCHES).to_vec();
    if choices.is_empty() {
        return merge_into(cluster).unwrap_or_else(|| cluster.with(SOCKET, new.clone()));
    }
    for choice in &mut choices {
        if let Some(merged) = merge_into(choice) {
            *choice = merged;
            break;
        }
    }
    with_items(cluster, SOCKET_MATCHES, choices)
}
