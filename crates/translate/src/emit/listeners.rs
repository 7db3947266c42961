//! Outbound listeners (LDS).

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use super::connection_manager::ConnectionManager;
use super::proto::{address, any, extension, only};
use super::{PASSTHROUGH, telemetry};
use crate::plan::{Handling, Listener, TableId};
use crate::plumbing::CAPTURE_LISTENER;
use crate::{BLACK_HOLE_CLUSTER, OUTBOUND_CAPTURE_PORT, PASSTHROUGH_CLUSTER, Pod, Settings};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
const SNIFFING: Origin = Origin::Default("Istio's protocol detection");

pub(super) struct Listeners {
    connection_manager: ConnectionManager,
    stats: Node,
    http_inspector: Node,
    plain_http: Node,
}

impl Listeners {
    pub(super) fn new(proxy: &Pod, settings: &Settings) -> Self {
        let inspector = any!("envoy.extensions.filters.listener.http_inspector.v3.HttpInspector");
        let inspector = extension("envoy.filters.listener.http_inspector", inspector);
        Listeners {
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
        let unknown = self
            .tcp_chain(PASSTHROUGH_CLUSTER.into())
            .set("name", "virtualOutbound-catchall-tcp");
        let port = SocketAddr::new(Ipv4Addr::UNSPECIFIED.into(), OUTBOUND_CAPTURE_PORT);
        let chains = [black_hole.into(), unknown.because(PASSTHROUGH)];
        only("name", CAPTURE_LISTENER)
            .set("address", address(port))
            .set_all("filter_chains", chains)
            .set("use_original_dst", true)
            .set("traffic_direction", "OUTBOUND")
            .set("max_connections_to_accept_per_socket_event", 1)
            .because(Origin::Default("Istio's capture of outbound traffic"))
    }

    pub(super) fn outbound(&self, listener: &Listener) -> Node {
        let name = format_smolstr!("{}_{}", listener.address.ip(), listener.address.port());
        let (chain, fallback) = match &listener.handling {
            Handling::Http(table) => (self.http_chain(&name, table), Some(self.passthrough())),
            Handling::Sniffed(table, cluster) => {
                let tcp = with_handshake_timeout(self.tcp_chain(cluster.into()));
                (self.http_chain(&name, table), Some(tcp))
            }
            Handling::Tcp(cluster) => (self.tcp_chain(cluster.into()), None),
        };
        let inspector = listener.table().map(|_| self.http_inspector.clone());
        only("name", name)
            .set("address", address(listener.address))
            .set_all("filter_chains", [with_handshake_timeout(chain)])
            .set_some("default_filter_chain", fallback)
            .set_all("listener_filters", inspector)
            .set("listener_filters_timeout", Duration::ZERO)
            .set("continue_on_listener_filters_timeout", true)
            .set("traffic_direction", "OUTBOUND")
            .set("bind_to_port", false)
            .because(listener.origin)
    }

    fn http_chain(&self, listener: &SmolStr, table: &TableId) -> Message {
        let stat_prefix = format_smolstr!("outbound_{listener};");
        let filter = self.connection_manager.filter(stat_prefix, table.name());
        only("filter_chain_match", self.plain_http.clone()).set_all("filters", [filter])
    }

    fn tcp_chain(&self, cluster: Node) -> Message {
        let proxy = any!("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy")
            .set("stat_prefix", cluster.clone())
            .set("cluster", cluster);
        let proxy = extension("envoy.filters.network.tcp_proxy", proxy);
        Message::new().set_all("filters", [self.stats.clone(), proxy.into()])
    }

    fn passthrough(&self) -> Node {
        self.tcp_chain(PASSTHROUGH_CLUSTER.into())
            .set("filter_chain_match", Message::new())
            .set("name", "PassthroughFilterChain")
            .because(PASSTHROUGH)
    }
}

fn with_handshake_timeout(chain: Message) -> Node {
    let origin = Origin::Default("Istio's default handshake timeout");
    let timeout = Node::from(HANDSHAKE_TIMEOUT).because(origin);
    chain
        .set("transport_socket_connect_timeout", timeout)
        .into()
}
