//! The filter chains of the inbound listener.

use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use super::mtls::ServerSockets;
use super::{UNLISTED, cluster_name, routes};
use crate::emit::connection_manager::ConnectionManager;
use crate::emit::proto::{any, extension, istio_metadata, only};
use crate::emit::{config_path, telemetry};
use crate::mesh::Dialect;
use crate::plan::{InboundChain, InboundPort, Opening, Wrapping};
use crate::plumbing::INBOUND_LISTENER;
use crate::{BLACK_HOLE_CLUSTER, INBOUND_CAPTURE_PORT, Pod, Protocol, Settings};

pub(super) struct Chains {
    connection_manager: ConnectionManager,
    sockets: ServerSockets,
    peer_exchange: Node,
    stats: Node,
}

impl Chains {
    pub(super) fn new(proxy: &Pod, settings: &Settings) -> Self {
        Chains {
            connection_manager: ConnectionManager::inbound(proxy, settings),
            sockets: ServerSockets::new(settings),
            peer_exchange: telemetry::tcp_peer_exchange(),
            stats: telemetry::inbound_stats(),
        }
    }

    /// Passing on a connection to the capture port itself would loop.
    pub(super) fn black_hole(&self) -> Node {
        let to_itself = only("destination_port", INBOUND_CAPTURE_PORT);
        only("filter_chain_match", to_itself)
            .set(
                "filters",
                self.tcp_filters(BLACK_HOLE_CLUSTER.into(), false),
            )
            .set("name", "virtualInbound-blackhole")
            .into()
    }

    pub(super) fn of(&self, port: Option<&InboundPort>, opening: &Opening) -> Vec<Node> {
        let is_mongo = port.is_some_and(|port| port.speaks(Dialect::Mongo));
        let http = self.http_filters(port);
        let tcp = self.tcp_filters(cluster_name(port), is_mongo);
        let ruling = opening.accepts.span().map(Origin::from);
        let origin = port.map(|port| port.declared.span.into()).or(ruling);
        let origin = origin.unwrap_or(UNLISTED);
        let sidecar = port.and_then(|port| port.sidecar.as_ref());
        let metadata = sidecar.map(|id| istio_metadata(only("config", config_path("sidecar", id))));
        let chain = |chain: &InboundChain| {
            let filters = if chain.reads_http { &http } else { &tcp };
            let condition = condition(opening, chain).because(ruling.unwrap_or(origin));
            only("filter_chain_match", condition)
                .set_some("metadata", metadata.clone())
                .set("filters", filters.clone())
                .set_some("transport_socket", self.sockets.of(chain, ruling))
                .set("name", name(port, chain.reads_http))
                .because(origin)
        };
        opening.chains.iter().map(chain).collect()
    }

    fn http_filters(&self, port: Option<&InboundPort>) -> Node {
        let stat_prefix = match port {
            Some(_) => format_smolstr!("inbound_{};", name(port, true)),
            None => format_smolstr!("{};", cluster_name(None)),
        };
        let http2 = port.is_some_and(|port| port.declared.protocol == Protocol::Http2);
        let own = only("stat_prefix", stat_prefix)
            .set("route_config", routes::table(port))
            .set_some("http2_protocol_options", http2.then(Message::new));
        let manager = match port.is_some_and(|port| port.speaks(Dialect::GrpcWeb)) {
            true => self.connection_manager.with_grpc_web().filter_with(own),
            false => self.connection_manager.filter_with(own),
        };
        Node::list([self.peer_exchange.clone(), manager.into()])
    }

    fn tcp_filters(&self, cluster: SmolStr, is_mongo: bool) -> Node {
        let mut filters = vec![self.peer_exchange.clone(), self.stats.clone()];
        filters.extend(is_mongo.then(|| telemetry::mongo_stats(cluster.clone().into())));
        let proxy = any!("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy")
            .set("stat_prefix", cluster.clone())
            .set("cluster", cluster);
        filters.push(extension("envoy.filters.network.tcp_proxy", proxy).into());
        Node::list(filters)
    }
}

fn condition(opening: &Opening, chain: &InboundChain) -> Message {
    let transport = match chain.wrapping {
        Wrapping::Mtls | Wrapping::AppTls => "tls",
        Wrapping::Plaintext => "raw_buffer",
    };
    Message::new()
        .set_some("destination_port", opening.number)
        .set("transport_protocol", transport)
        .set_all("application_protocols", chain.protocols.iter().copied())
}

pub(super) fn name(port: Option<&InboundPort>, reads_http: bool) -> SmolStr {
    match port {
        Some(port) => format_smolstr!("{}_{}", port.bind, port.number),
        None if reads_http => SmolStr::new_static("virtualInbound-catchall-http"),
        None => SmolStr::new_static(INBOUND_LISTENER),
    }
}
