//! Inbound clusters, which lead to the address that the client dialled: the app's.

use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use super::{UNLISTED, cluster_name};
use crate::emit::proto::{any, istio_metadata, marker, only};
use crate::plan::{Inbound, InboundPort};
use crate::{PASSTHROUGH_CLUSTER, Protocol, Service, Settings};

/// The longest duration that Envoy takes, so the app's address is never forgotten.
const NEVER: Duration = Duration::from_secs(9_223_372_035);
const UNLISTED_IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) fn all(plan: &Inbound, settings: &Settings) -> Vec<Node> {
    let idle = only("idle_timeout", UNLISTED_IDLE_TIMEOUT);
    let options = as_downstream().set("common_http_protocol_options", idle);
    let unlisted = to_app(cluster_name(None), PASSTHROUGH_CLUSTER, settings)
        .set("typed_extension_protocol_options", by_extension(options))
        .because(UNLISTED);
    let listed = plan.ports.iter().map(|port| listed(port, settings));
    listed.chain([unlisted]).collect()
}

fn listed(port: &InboundPort, settings: &Settings) -> Node {
    let name = cluster_name(Some(port));
    let options = match port.target.port.protocol {
        Protocol::Http2 => {
            Some(http_options().set("explicit_http_config", marker("http2_protocol_options")))
        }
        Protocol::Sniffed => Some(as_downstream()),
        _ => None,
    };
    let services = port.services.iter().copied().map(service_metadata);
    to_app(name.clone(), &name, settings)
        .set_some(
            "typed_extension_protocol_options",
            options.map(by_extension),
        )
        .set("cleanup_interval", NEVER)
        .set("common_lb_config", Message::new())
        .set(
            "metadata",
            istio_metadata(only("services", Node::list(services))),
        )
        .because(port.target.port.span)
}

fn to_app(name: SmolStr, stat_name: &str, settings: &Settings) -> Message {
    let default = Origin::Default("Istio's default connect timeout");
    let origin = settings.connect_timeout_span.map_or(default, Origin::from);
    let timeout = Node::from(settings.connect_timeout).because(origin);
    // Packet rules let connections from this address reach the app without capturing them again.
    let source = only("address", "127.0.0.6").set("port_value", 0);
    only("name", name)
        .set("alt_stat_name", format_smolstr!("{stat_name};"))
        .set("type", "ORIGINAL_DST")
        .set("connect_timeout", timeout)
        .set("lb_policy", "CLUSTER_PROVIDED")
        .set("circuit_breakers", no_limits())
        .set("upstream_bind_config", only("source_address", source))
}

fn service_metadata(service: &Service) -> Node {
    only("host", service.host.clone())
        .set("name", service.name.clone())
        .set("namespace", service.namespace.clone())
        .because(service.span)
}

fn no_limits() -> Node {
    let thresholds = only("max_connections", u32::MAX)
        .set("max_pending_requests", u32::MAX)
        .set("max_requests", u32::MAX)
        .set("max_retries", u32::MAX);
    Message::new()
        .set_all("thresholds", [thresholds])
        .because(Origin::Default("Istio's default of no connection limits"))
}

fn http_options() -> Message {
    any!("envoy.extensions.upstreams.http.v3.HttpProtocolOptions")
}

fn as_downstream() -> Message {
    let either = marker("http_protocol_options").set("http2_protocol_options", Message::new());
    http_options().set("use_downstream_protocol_config", either)
}

fn by_extension(options: Message) -> Message {
    only(
        "envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
        options,
    )
}
