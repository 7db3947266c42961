//! The server's side: the listener on the inbound capture port, and the clusters behind it.

mod chains;
mod clusters;
mod inspectors;
mod mtls;
mod routes;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node, Origin, Snapshot};

use self::chains::Chains;
use super::bootstrap::bootstrap;
use super::clusters::Clusters;
use super::proto::{address, only};
use crate::plan::{Inbound, InboundPort, Opening};
use crate::plumbing::{INBOUND_LISTENER, INBOUND_PASSTHROUGH_CLUSTER};
use crate::{INBOUND_CAPTURE_PORT, Pod, Settings};

const UNLISTED: Origin = Origin::Default(&"Istio's default of letting traffic in on any port");

pub(crate) fn add(snapshot: &mut Snapshot, plan: &Inbound, proxy: &Pod, settings: &Settings) {
    snapshot.listeners.extend(listeners(plan, proxy, settings));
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

fn listeners(plan: &Inbound, proxy: &Pod, settings: &Settings) -> Vec<Node> {
    let chains = Chains::new(proxy, settings);
    let (mut own, mut captured) = (Vec::new(), vec![chains.black_hole()]);
    let mut openings: Vec<&Opening> = plan.unlisted.iter().collect();
    captured.extend(openings.iter().flat_map(|it| chains.of(None, it)));
    for port in &plan.ports {
        let Some(opening) = &port.opening else {
            continue;
        };
        let of_port = chains.of(Some(port), opening);
        if port.listens {
            let at = SocketAddr::new(port.bind, port.number);
            let listener = listener(chains::name(Some(port), false), at, of_port, settings);
            let filters = inspectors::of_own_port(opening);
            own.push((listener.set_all("listener_filters", filters)).because(port.declared.span));
        } else {
            captured.extend(of_port);
            openings.push(opening);
        }
    }
    let at = SocketAddr::new(Ipv4Addr::UNSPECIFIED.into(), INBOUND_CAPTURE_PORT);
    let capture = listener(INBOUND_LISTENER.into(), at, captured, settings)
        .set_all("listener_filters", inspectors::of_capture(&openings))
        .because(Origin::Default(&"Istio's capture of inbound traffic"));
    own.insert(0, capture);
    own
}

fn listener(name: SmolStr, at: SocketAddr, chains: Vec<Node>, settings: &Settings) -> Message {
    let patience = settings.protocol_detection_timeout.as_ref();
    let patience = patience.map_or(Duration::ZERO.into(), Node::from);
    only("name", name)
        .set("address", address(at))
        .set_all("filter_chains", chains)
        .set("listener_filters_timeout", patience)
        .set("continue_on_listener_filters_timeout", true)
        .set("traffic_direction", "INBOUND")
        .set("max_connections_to_accept_per_socket_event", 1)
}

/// `None` stands for the ports that no Service leads to.
fn cluster_name(port: Option<&InboundPort>) -> SmolStr {
    match port {
        Some(port) => format_smolstr!("inbound|{}||", port.number),
        None => SmolStr::new_static(INBOUND_PASSTHROUGH_CLUSTER),
    }
}
