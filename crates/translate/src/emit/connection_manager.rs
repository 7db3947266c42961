//! The network filter that reads HTTP, and the HTTP filters inside it.

use std::time::Duration;

use manifest::Normalization;
use smol_str::SmolStr;
use xds::{Message, Node, Origin};

use super::proto::{any, config_source, extension, marker, only};
use super::telemetry;
use crate::{Pod, Settings};

pub(super) const FAULT_FILTER: &str = "envoy.filters.http.fault";
pub(super) const CORS_FILTER: &str = "envoy.filters.http.cors";

const HTTP_FILTERS: Origin = Origin::Default(&"Istio's default HTTP filters");

/// What all the connection managers on one side of a proxy have in common.
pub(super) struct ConnectionManager {
    ads: Node,
    settings: Node,
}

impl ConnectionManager {
    pub(super) fn outbound(proxy: &Pod, settings: &Settings) -> Self {
        let own = only(
            "http_filters",
            http_filters(&sending_filters(), telemetry::stats()),
        );
        ConnectionManager::new(own, proxy, settings)
    }

    /// Like a client's, but the fields in `edge` take the place of common ones.
    pub(super) fn gateway(edge: Message, proxy: &Pod, settings: &Settings) -> Self {
        let filters = http_filters(&sending_filters(), telemetry::inbound_stats());
        let mut manager = ConnectionManager::new(only("http_filters", filters), proxy, settings);
        let mut all = Message::from(&manager.settings);
        for (field, value) in Node::from(edge).fields() {
            all = all.entry(field.clone(), value.clone());
        }
        manager.settings = all.into();
        manager
    }

    pub(super) fn inbound(proxy: &Pod, settings: &Settings) -> Self {
        let first = [
            telemetry::http_peer_exchange("downstream"),
            telemetry::grpc_stats(),
        ];
        let filters = http_filters(&first, telemetry::inbound_stats());
        let details = only("subject", true).set("dns", true).set("uri", true);
        let own = only("http_filters", filters)
            .set("server_name", "istio-envoy")
            .set("forward_client_cert_details", "APPEND_FORWARD")
            .set("set_current_client_cert_details", details);
        ConnectionManager::new(own, proxy, settings)
    }

    fn new(own: Message, proxy: &Pod, settings: &Settings) -> Self {
        let request_id = any!("envoy.extensions.request_id.uuid.v3.UuidRequestIdConfig")
            .set("use_request_id_for_trace_sampling", true);
        let settings = with_path_rules(own, settings)
            .set("tracing", telemetry::tracing(proxy, settings))
            .set("stream_idle_timeout", Duration::ZERO)
            .set("use_remote_address", false)
            .set("proxy_100_continue", true)
            .set_all("upgrade_configs", [only("upgrade_type", "websocket")])
            .set("request_id_extension", only("typed_config", request_id));
        ConnectionManager {
            ads: config_source(marker("ads")).into(),
            settings: settings.into(),
        }
    }

    /// The same, for a port whose clients speak gRPC-Web, which it turns into gRPC.
    pub(super) fn with_grpc_web(&self) -> Self {
        let config = any!("envoy.extensions.filters.http.grpc_web.v3.GrpcWeb");
        let grpc_web = extension("envoy.filters.http.grpc_web", config);
        let mut filters = self.settings.each("http_filters").to_vec();
        let is_stats = |it: &Node| it.text("name").is_some_and(|it| it.ends_with("grpc_stats"));
        let place = filters.iter().position(is_stats).unwrap_or(0);
        filters.insert(
            place,
            grpc_web.because(Origin::Default(&"Istio's support for gRPC-Web")),
        );
        let filters = Node::list(filters).because(HTTP_FILTERS);
        ConnectionManager {
            ads: self.ads.clone(),
            settings: Message::from(&self.settings)
                .set("http_filters", filters)
                .into(),
        }
    }

    /// One that fetches its routes by name.
    pub(super) fn filter(&self, stat_prefix: SmolStr, route_config: SmolStr) -> Message {
        let rds = only("config_source", self.ads.clone()).set("route_config_name", route_config);
        self.filter_with(only("stat_prefix", stat_prefix).set("rds", rds))
    }

    /// The fields in `own` take the place of common ones.
    pub(super) fn filter_with(&self, own: Message) -> Message {
        let mut config = any!(
            "envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager"
        );
        let own = Node::from(own);
        for (field, value) in own.fields() {
            config = config.entry(field.clone(), value.clone());
        }
        for (field, value) in self.settings.fields() {
            if own.get(field).is_none() {
                let origin = Origin::Default(&"Istio's default HTTP settings");
                let value = value.clone().because(value.origin.or(origin));
                config = config.entry(field.clone(), value);
            }
        }
        extension("envoy.filters.network.http_connection_manager", config)
    }
}

fn with_path_rules(manager: Message, settings: &Settings) -> Message {
    let written = settings.path_normalization.as_ref();
    let origin = written.map_or(Origin::Parent, |it| it.span.into());
    let level = written.map_or(Normalization::Default, |it| it.value);
    let decodes = level == Normalization::DecodeAndMergeSlashes;
    let merges = decodes || level == Normalization::MergeSlashes;
    let escaped = if decodes {
        "UNESCAPE_AND_FORWARD"
    } else {
        "KEEP_UNCHANGED"
    };
    let flag = |on: bool| Node::from(on).because(origin);
    manager
        .set("normalize_path", flag(level != Normalization::None))
        .set_some("merge_slashes", merges.then(|| flag(true)))
        .set(
            "path_with_escaped_slashes_action",
            Node::from(escaped).because(origin),
        )
}

fn sending_filters() -> [Node; 3] {
    [
        telemetry::http_peer_exchange("upstream"),
        telemetry::grpc_stats(),
        alpn(),
    ]
}

fn http_filters(first: &[Node], stats: Node) -> Node {
    let cors = any!("envoy.extensions.filters.http.cors.v3.Cors");
    let router = any!("envoy.extensions.filters.http.router.v3.Router");
    let last = [
        extension(FAULT_FILTER, fault_config()).into(),
        extension(CORS_FILTER, cors).into(),
        stats,
        extension("envoy.filters.http.router", router).into(),
    ];
    Node::list([first, &last].concat()).because(HTTP_FILTERS)
}

/// Empty, it does nothing: routes bring their own faults.
pub(super) fn fault_config() -> Message {
    any!("envoy.extensions.filters.http.fault.v3.HTTPFault")
}

/// Tells the server's sidecar, in the TLS handshake, which HTTP version will follow.
fn alpn() -> Node {
    let versions = [
        (None, "http/1.0"),
        (Some("HTTP11"), "http/1.1"),
        (Some("HTTP2"), "h2"),
    ];
    let overrides = versions.map(|(protocol, id)| {
        Message::new()
            .set_some("upstream_protocol", protocol)
            .set_all("alpn_override", [&format!("istio-{id}"), "istio", id])
    });
    let config = any!("istio.envoy.config.filter.http.alpn.v2alpha1.FilterConfig")
        .set_all("alpn_override", overrides);
    extension("istio.alpn", config).into()
}
