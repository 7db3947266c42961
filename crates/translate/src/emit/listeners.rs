//! Outbound listeners (LDS).

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use smol_str::{SmolStr, ToSmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use super::connection_manager::ConnectionManager;
use super::proto::{address, any, extension, istio_metadata, only};
use super::{PASSTHROUGH, config_path, tcp_proxy, telemetry};
use crate::mesh::Dialect;
use crate::plan::{Action, Chain, Condition, Listener};
use crate::plumbing::CAPTURE_LISTENER;
use crate::scope::Unknown;
use crate::{BLACK_HOLE_CLUSTER, OUTBOUND_CAPTURE_PORT, PASSTHROUGH_CLUSTER, Pod, Settings};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
const SNIFFING: Origin = Origin::Default(&"Istio's protocol detection");

pub(super) struct Listeners {
    connection_manager: ConnectionManager,
    stats: Node,
    http_inspector: Node,
    tls_inspector: Node,
    plain_http: Node,
    detection_timeout: Option<Node>,
    unknown: Unknown,
}

impl Listeners {
    pub(super) fn new(proxy: &Pod, settings: &Settings, unknown: Unknown) -> Self {
        let inspector = any!("envoy.extensions.filters.listener.http_inspector.v3.HttpInspector");
        let inspector = extension("envoy.filters.listener.http_inspector", inspector);
        let tls = any!("envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector")
            .set("initial_read_buffer_size", 512);
        Listeners {
            tls_inspector: extension("envoy.filters.listener.tls_inspector", tls).because(SNIFFING),
            detection_timeout: settings.protocol_detection_timeout.as_ref().map(Node::from),
            unknown,
            connection_manager: ConnectionManager::outbound(proxy, settings),
            stats: telemetry::stats(),
            http_inspector: inspector.because(SNIFFING),
            plain_http: only("transport_protocol", "raw_buffer")
                .set_all("application_protocols", ["http/1.1", "h2c"])
                .because(SNIFFING),
        }
    }

    /// Takes all that the app sends, and hands it to the listener for the address it dialled.
    pub(super) fn capture(&self) -> Node {
        // Passing on a connection to the capture port itself would loop.
        let to_itself = only("destination_port", OUTBOUND_CAPTURE_PORT);
        let black_hole = self
            .tcp_chain(BLACK_HOLE_CLUSTER.into())
            .set("filter_chain_match", to_itself)
            .set("name", "virtualOutbound-blackhole");
        let unknown = self.unknown("virtualOutbound-catchall-tcp", None);
        let port = SocketAddr::new(Ipv4Addr::UNSPECIFIED.into(), OUTBOUND_CAPTURE_PORT);
        let chains = [black_hole.into(), unknown];
        only("name", CAPTURE_LISTENER)
            .set("address", address(port))
            .set_all("filter_chains", chains)
            .set("use_original_dst", true)
            .set("traffic_direction", "OUTBOUND")
            .set("max_connections_to_accept_per_socket_event", 1)
            .because(Origin::Default(&"Istio's capture of outbound traffic"))
    }

    pub(super) fn outbound(&self, listener: &Listener) -> Node {
        let name = format_smolstr!("{}_{}", listener.address.ip(), listener.address.port());
        let (mut chains, mut fallback) = (Vec::new(), None);
        for chain in &listener.chains {
            if chain.when.takes_all() {
                fallback = Some(self.chain(&name, chain));
            } else {
                chains.push(self.chain(&name, chain));
            }
        }
        if chains.is_empty() {
            chains.extend(fallback.take());
        } else if fallback.is_none() {
            fallback = Some(self.unknown("PassthroughFilterChain", Some(Message::new())));
        }
        let conditions = || listener.chains.iter().map(|chain| &chain.when);
        let tls = conditions().any(|when| !when.server_names.is_empty());
        let http = conditions().any(|when| when.plain_http);
        let inspectors = [
            tls.then_some(&self.tls_inspector),
            http.then_some(&self.http_inspector),
        ];
        let patience = self.detection_timeout.clone().filter(|_| http);
        only("name", name)
            .set("address", address(listener.address))
            .set_all("filter_chains", chains)
            .set_some("default_filter_chain", fallback)
            .set_all(
                "listener_filters",
                inspectors.into_iter().flatten().cloned(),
            )
            .set(
                "listener_filters_timeout",
                patience.unwrap_or(Duration::ZERO.into()),
            )
            .set("continue_on_listener_filters_timeout", true)
            .set("traffic_direction", "OUTBOUND")
            .set_some("bind_to_port", (!listener.bound).then_some(false))
            .set_some(
                "max_connections_to_accept_per_socket_event",
                listener.bound.then_some(1),
            )
            .because(listener.origin)
    }

    fn chain(&self, listener: &SmolStr, chain: &Chain) -> Node {
        let filters = match &chain.action {
            Action::Route(table, dialect) => {
                let stat_prefix = format_smolstr!("outbound_{listener};");
                let web =
                    (*dialect == Dialect::GrpcWeb).then(|| self.connection_manager.with_grpc_web());
                let manager = web.as_ref().unwrap_or(&self.connection_manager);
                vec![manager.filter(stat_prefix, table.name()).into()]
            }
            Action::Forward(forward) => {
                [vec![self.stats.clone()], tcp_proxy::filters(forward)].concat()
            }
        };
        let source = |id| istio_metadata(only("config", config_path("virtual-service", id)));
        let message = Message::new()
            .set_some("filter_chain_match", self.condition(&chain.when))
            .set_all("filters", filters)
            .set_some("metadata", chain.rules.as_ref().map(source));
        with_handshake_timeout(message).because(chain.origin)
    }

    fn condition(&self, when: &Condition) -> Option<Node> {
        if when.plain_http {
            return Some(self.plain_http.clone());
        }
        let ranges = when.ranges().into_iter().map(|range| {
            let prefix = only("address_prefix", range.ip.to_smolstr());
            prefix
                .set("prefix_len", u32::from(range.prefix_len))
                .because(range.span)
        });
        let condition = Message::new()
            .set_all("prefix_ranges", ranges)
            .set_all("server_names", when.names());
        (!when.takes_all()).then(|| condition.into())
    }

    fn tcp_chain(&self, cluster: Node) -> Message {
        Message::new().set_all(
            "filters",
            [self.stats.clone(), tcp_proxy::to_cluster(cluster)],
        )
    }

    /// Takes the traffic that no service claims.
    fn unknown(&self, name: &'static str, condition: Option<Message>) -> Node {
        let (cluster, origin) = match &self.unknown {
            Unknown::Passed => (PASSTHROUGH_CLUSTER.into(), PASSTHROUGH),
            Unknown::Relayed(cluster, span) => (cluster.into(), (*span).into()),
            Unknown::Blocked(span) => (BLACK_HOLE_CLUSTER.into(), (*span).into()),
        };
        self.tcp_chain(cluster)
            .set_some("filter_chain_match", condition)
            .set("name", name)
            .because(origin)
    }
}

pub(super) fn with_handshake_timeout(chain: Message) -> Node {
    let origin = Origin::Default(&"Istio's default handshake timeout");
    let timeout = Node::from(HANDSHAKE_TIMEOUT).because(origin);
    chain
        .set("transport_socket_connect_timeout", timeout)
        .into()
}
