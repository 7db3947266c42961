//! The server's side: the listener on the inbound capture port, and the clusters behind it.

mod chains;
mod clusters;
mod inspectors;
mod mtls;
mod routes;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::{Node, Origin, Snapshot};

use self::chains::Chains;
use super::bootstrap::bootstrap;
use super::clusters::Clusters;
use super::proto::{address, only};
use crate::plan::{Inbound, InboundPort};
use crate::plumbing::{INBOUND_LISTENER, INBOUND_PASSTHROUGH_CLUSTER};
use crate::{INBOUND_CAPTURE_PORT, Pod, Settings};

const UNLISTED: Origin = Origin::Default("Istio's default of letting traffic in on any port");

pub(crate) fn add(snapshot: &mut Snapshot, plan: &Inbound, proxy: &Pod, settings: &Settings) {
    snapshot.listeners.push(listener(plan, proxy, settings));
    snapshot.clusters.extend(clusters::all(plan, settings));
}

/// With what it otherwise shares with the outbound side.
pub(crate) fn alone(plan: &Inbound, proxy: &Pod, settings: &Settings) -> Snapshot {
    let mut snapshot = Snapshot {
        bootstrap: Some(bootstrap(proxy, settings)),
        clusters: vec![Clusters::new(settings).black_hole()],
        ..Snapshot::default()
    };
    add(&mut snapshot, plan, proxy, settings);
    snapshot
}

fn listener(plan: &Inbound, proxy: &Pod, settings: &Settings) -> Node {
    let chains = Chains::new(proxy, settings);
    let patience = settings.protocol_detection_timeout.as_ref();
    let patience = patience.map_or(Duration::ZERO.into(), Node::from);
    let mut all = vec![chains.black_hole()];
    all.extend(chains.of(None, &plan.unlisted));
    for port in &plan.ports {
        all.extend(chains.of(Some(port), &port.chains));
    }
    let port = SocketAddr::new(Ipv4Addr::UNSPECIFIED.into(), INBOUND_CAPTURE_PORT);
    only("name", INBOUND_LISTENER)
        .set("address", address(port))
        .set_all("filter_chains", all)
        .set_all("listener_filters", inspectors::all(plan))
        .set("listener_filters_timeout", patience)
        .set("continue_on_listener_filters_timeout", true)
        .set("traffic_direction", "INBOUND")
        .set("max_connections_to_accept_per_socket_event", 1)
        .because(Origin::Default("Istio's capture of inbound traffic"))
}

/// `None` stands for the ports that no Service leads to.
fn cluster_name(port: Option<&InboundPort>) -> SmolStr {
    match port {
        Some(port) => format_smolstr!("inbound|{}||", port.target.number),
        None => SmolStr::new_static(INBOUND_PASSTHROUGH_CLUSTER),
    }
}
