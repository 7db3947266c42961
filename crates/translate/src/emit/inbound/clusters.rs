//! Inbound clusters, which lead to the app.

use std::net::SocketAddr;
use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use source::Spanned;
use xds::{Message, Node};

use super::{UNLISTED, cluster_name};
use crate::emit::clusters::pool::{Pools, as_downstream, by_extension, protocol_options};
use crate::emit::config_path;
use crate::emit::proto::{address, istio_metadata, only};
use crate::plan::{HttpVersion, Inbound, InboundPort};
use crate::{EndpointHost, PASSTHROUGH_CLUSTER, Service, Settings};

/// The longest duration that Envoy takes, so the app's address is never forgotten.
const NEVER: Duration = Duration::from_secs(9_223_372_035);
const UNLISTED_IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) fn all(plan: &Inbound, settings: &Settings) -> Vec<Node> {
    let idle = only("idle_timeout", UNLISTED_IDLE_TIMEOUT);
    let options = as_downstream().set("common_http_protocol_options", idle);
    let pools = Pools::new(settings);
    let unlisted = (pools.limit(
        to_dialled(cluster_name(None), PASSTHROUGH_CLUSTER),
        None,
        None,
    ))
    .set("typed_extension_protocol_options", by_extension(options))
    .because(UNLISTED);
    let listed = plan.ports.iter().map(|port| listed(port, &pools));
    listed.chain([unlisted]).collect()
}

fn listed(port: &InboundPort, pools: &Pools) -> Node {
    let name = cluster_name(Some(port));
    let version = HttpVersion::before_upgrade(&port.declared, port.pool);
    let services = port.services.iter().copied().map(service_metadata);
    let rule = (port.rule.as_ref()).map(|id| config_path("destination-rule", id));
    let metadata = Message::new()
        .set_all("services", services)
        .set_some("config", rule);
    let metadata = (!port.services.is_empty()).then(|| istio_metadata(metadata));
    let base = match &port.app {
        Some(app) => to_fixed(name, app),
        None => to_dialled(name.clone(), &name)
            .set("cleanup_interval", NEVER)
            .set_some(
                "original_dst_lb_config",
                port.port_override()
                    .map(|it| only("upstream_port_override", it)),
            ),
    };
    (pools.limit(base, port.pool, port.retry_budget))
        .set_some(
            "typed_extension_protocol_options",
            protocol_options(version, port.pool, None),
        )
        .set("common_lb_config", Message::new())
        .set_some("metadata", metadata)
        .because(port.declared.span)
}

fn to_dialled(name: SmolStr, stat_name: &str) -> Message {
    only("name", name)
        .set("alt_stat_name", format_smolstr!("{stat_name};"))
        .set("type", "ORIGINAL_DST")
        .set("lb_policy", "CLUSTER_PROVIDED")
        .set("upstream_bind_config", uncaptured())
}

fn to_fixed(name: SmolStr, app: &Spanned<(EndpointHost, u16)>) -> Message {
    let (at, is_loopback) = match &app.value {
        (EndpointHost::Ip(ip), port) => (address(SocketAddr::new(*ip, *port)), ip.is_loopback()),
        (EndpointHost::Socket(path) | EndpointHost::Name(path), _) => {
            (only("pipe", only("path", path.clone())), false)
        }
    };
    let endpoint = only("endpoint", only("address", at)).because(app.span);
    let group = only("lb_endpoints", Node::list([endpoint]));
    let assignment = only("cluster_name", name.clone()).set_all("endpoints", [group]);
    only("alt_stat_name", format_smolstr!("{name};"))
        .set("name", name)
        .set("type", "STATIC")
        .set("load_assignment", assignment.because(app.span))
        .set_some("upstream_bind_config", (!is_loopback).then(uncaptured))
}

/// Packet rules let connections from this address reach the app without capturing them again.
fn uncaptured() -> Message {
    only(
        "source_address",
        only("address", "127.0.0.6").set("port_value", 0),
    )
}

fn service_metadata(service: &Service) -> Node {
    only("host", service.host.clone())
        .set("name", service.name.clone())
        .set("namespace", service.namespace.clone())
        .because(service.span)
}
