//! A gateway's listeners (LDS).

use manifest::{ClientCertDetails, GatewayTlsMode};
use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use super::tls;
use crate::emit::connection_manager::ConnectionManager;
use crate::emit::listeners::with_handshake_timeout;
use crate::emit::proto::{any, extension, only};
use crate::emit::{tcp_proxy, telemetry};
use crate::mesh::Dialect;
use crate::plan::{GatewayAction, GatewayChain, GatewayListener};
use crate::{Pod, Settings};

/// What a sidecar offers in the handshake of the mesh's mutual TLS.
const MESH_PROTOCOLS: [&str; 5] = [
    "istio",
    "istio-peer-exchange",
    "istio-http/1.0",
    "istio-http/1.1",
    "istio-h2",
];

pub(super) struct GatewayListeners {
    manager: ConnectionManager,
}

impl GatewayListeners {
    pub(super) fn new(proxy: &Pod, settings: &Settings) -> Self {
        GatewayListeners {
            manager: ConnectionManager::gateway(at_the_edge(settings), proxy, settings),
        }
    }

    pub(super) fn listener(&self, listener: &GatewayListener) -> Node {
        let name = format_smolstr!("{}_{}", listener.bind, listener.port);
        let chains = listener.chains.iter().map(|it| self.chain(&name, it));
        let chains = Vec::from_iter(chains);
        let has_tls = (listener.chains.iter()).any(|it| !it.when.server_names.is_empty());
        only("name", name)
            .set("address", address(listener))
            .set_all("filter_chains", chains)
            .set_all("listener_filters", has_tls.then(tls_inspector))
            .set("traffic_direction", "OUTBOUND")
            .set("max_connections_to_accept_per_socket_event", 1)
            .because(listener.origin)
    }

    fn chain(&self, listener: &SmolStr, chain: &GatewayChain) -> Node {
        let reads_http = matches!(chain.action, GatewayAction::Route { .. });
        let socket = chain.ends.map(|it| tls::socket(it, reads_http));
        let message = Message::new()
            .set_some("filter_chain_match", condition(chain))
            .set_all("filters", self.filters(listener, chain))
            .set_some("transport_socket", socket);
        with_handshake_timeout(message).because(chain.origin)
    }

    fn filters(&self, listener: &SmolStr, chain: &GatewayChain) -> Vec<Node> {
        let proxy = match &chain.action {
            GatewayAction::Route {
                table,
                dialect,
                label,
            } => {
                let label = label.clone();
                let label = label.unwrap_or_else(|| format_smolstr!("outbound_{listener};"));
                let web = (*dialect == Dialect::GrpcWeb).then(|| self.manager.with_grpc_web());
                let manager = web.as_ref().unwrap_or(&self.manager);
                return vec![manager.filter(label, table.clone()).into()];
            }
            GatewayAction::Forward(forward) => tcp_proxy::filters(forward),
            GatewayAction::Relay(forward) => tcp_proxy::naming(forward, &|it| it.sni().into()),
        };
        let mode = chain.ends.map(|tls| tls.effective_mode());
        let greets = (mode == Some(GatewayTlsMode::IstioMutual)).then(telemetry::tcp_peer_exchange);
        let first = greets.into_iter().chain([telemetry::inbound_stats()]);
        first.chain(proxy).collect()
    }
}

fn address(listener: &GatewayListener) -> Message {
    match listener.bind.strip_prefix("unix://") {
        Some(path) => only("pipe", only("path", path)),
        None => {
            let socket = only("address", listener.bind).set("port_value", listener.port);
            only("socket_address", socket)
        }
    }
}

fn condition(chain: &GatewayChain) -> Option<Message> {
    let names = Message::new().set_all("server_names", chain.when.names());
    match chain.action {
        GatewayAction::Relay(_) => Some(names.set_all("application_protocols", MESH_PROTOCOLS)),
        _ => (!chain.when.takes_all()).then_some(names),
    }
}

fn tls_inspector() -> Node {
    let config = any!("envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector")
        .set("initial_read_buffer_size", 512);
    extension("envoy.filters.listener.tls_inspector", config)
        .because(Origin::Default(&"Istio's reading of server names (SNI)"))
}

/// How far a gateway believes what a request says about its client.
fn at_the_edge(settings: &Settings) -> Message {
    let topology = settings.gateway_topology.as_ref();
    let hops = topology.and_then(|it| it.trusted_proxies.as_ref());
    let written = topology.and_then(|it| it.client_cert_details.as_ref());
    let (handling, describes) = match written.map(|it| it.value) {
        Some(ClientCertDetails::Sanitize) => (None, false),
        Some(ClientCertDetails::ForwardOnly) => (Some("FORWARD_ONLY"), false),
        Some(ClientCertDetails::AlwaysForwardOnly) => (Some("ALWAYS_FORWARD_ONLY"), false),
        Some(ClientCertDetails::AppendForward) => (Some("APPEND_FORWARD"), true),
        _ => (Some("SANITIZE_SET"), true),
    };
    let origin = written.map_or(Origin::Parent, |it| it.span.into());
    let handling = handling.map(|it| Node::from(it).because(origin));
    let details = only("subject", true).set("cert", true);
    let details = describes.then(|| details.set("dns", true).set("uri", true));
    only("server_name", "istio-envoy")
        .set("http_protocol_options", Message::new())
        .set("use_remote_address", true)
        .set_some("xff_num_trusted_hops", hops.filter(|it| it.value > 0))
        .set_some("forward_client_cert_details", handling)
        .set_some("set_current_client_cert_details", details)
}
