//! The filters and tracing settings through which Istio observes traffic without steering it.

use xds::{Message, Node, Origin};

use super::proto::{any, extension, marker, only};
use crate::mesh::{CANONICAL_NAME, CANONICAL_REVISION};
use crate::{Pod, Settings};

const TELEMETRY: Origin = Origin::Default(&"Istio's telemetry");

/// The same filter serves HTTP and TCP.
pub(super) fn stats() -> Node {
    extension("istio.stats", any!("stats.PluginConfig")).because(TELEMETRY)
}

/// A server does not label its metrics with a `host` header that any client may make up.
pub(super) fn inbound_stats() -> Node {
    let config = any!("stats.PluginConfig").set("disable_host_header_fallback", true);
    extension("istio.stats", config).because(TELEMETRY)
}

pub(super) fn mongo_stats(stat_prefix: Node) -> Node {
    let config = any!("envoy.extensions.filters.network.mongo_proxy.v3.MongoProxy")
        .set("stat_prefix", stat_prefix);
    extension("envoy.filters.network.mongo_proxy", config).because(TELEMETRY)
}

pub(super) fn grpc_stats() -> Node {
    let config = any!("envoy.extensions.filters.http.grpc_stats.v3.FilterConfig")
        .set("emit_filter_state", true)
        .set("stats_for_all_methods", false);
    extension("envoy.filters.http.grpc_stats", config).because(TELEMETRY)
}

/// `peer` is `upstream` on a client's side, and `downstream` on a server's.
pub(super) fn http_peer_exchange(peer: &str) -> Node {
    let discovery = ["istio_headers", "workload_discovery"].map(marker);
    let propagation = [marker("istio_headers")];
    let config = Message::new()
        .entry(format!("{peer}_discovery"), Node::list(discovery))
        .entry(format!("{peer}_propagation"), Node::list(propagation));
    peer_exchange("io.istio.http.peer_metadata.Config", config)
}

pub(super) fn tcp_peer_exchange() -> Node {
    let config = only("enable_discovery", true).set("protocol", "istio-peer-exchange");
    peer_exchange("envoy.tcp.metadataexchange.config.MetadataExchange", config)
}

fn peer_exchange(message: &str, config: Message) -> Node {
    let wrapped = any!("udpa.type.v1.TypedStruct")
        .set("type_url", format!("type.googleapis.com/{message}"))
        .set("value", config);
    extension("istio.metadata_exchange", wrapped).because(TELEMETRY)
}

pub(super) fn tracing(proxy: &Pod, settings: &Settings) -> Node {
    let percent = |value: f64| only("value", value);
    let tags = ["allow", "deny"].into_iter().flat_map(dry_run_tags);
    Message::new()
        .set("client_sampling", percent(100.0))
        .set("random_sampling", percent(1.0))
        .set("overall_sampling", percent(100.0))
        .set_all("custom_tags", tags.chain(proxy_tags(proxy, settings)))
        .because(Origin::Default(&"Istio's default tracing"))
}

/// What authorization policies with this action would have done, had they been enforced.
fn dry_run_tags(action: &str) -> [Message; 2] {
    [("name", "effective_policy_id"), ("result", "engine_result")].map(|(suffix, entry)| {
        let step = only("key", format!("istio_dry_run_{action}_shadow_{entry}"));
        let key = only("key", "envoy.filters.http.rbac").set_all("path", [step]);
        let tag = format!("istio.authorization.dry_run.{action}_policy.{suffix}");
        let source = only("kind", marker("request")).set("metadata_key", key);
        only("tag", tag).set("metadata", source)
    })
}

fn proxy_tags(proxy: &Pod, settings: &Settings) -> [Message; 5] {
    let revision = proxy.label(&[CANONICAL_REVISION]).unwrap_or("latest");
    let service = proxy.label(&[CANONICAL_NAME]).unwrap_or("unknown");
    [
        ("istio.canonical_revision", revision),
        ("istio.canonical_service", service),
        ("istio.cluster_id", &settings.cluster_id),
        ("istio.mesh_id", &settings.trust_domain),
        ("istio.namespace", &proxy.namespace),
    ]
    .map(|(tag, value)| only("tag", tag).set("literal", only("value", value)))
}
