//! Inbound clusters, which lead to the address that the client dialled: the app's.

use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node};

use super::{UNLISTED, cluster_name};
use crate::emit::clusters::pool::{Pools, as_downstream, by_extension, protocol_options};
use crate::emit::config_path;
use crate::emit::proto::{istio_metadata, only};
use crate::plan::{HttpVersion, Inbound, InboundPort};
use crate::{PASSTHROUGH_CLUSTER, Service, Settings};

/// The longest duration that Envoy takes, so the app's address is never forgotten.
const NEVER: Duration = Duration::from_secs(9_223_372_035);
const UNLISTED_IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) fn all(plan: &Inbound, settings: &Settings) -> Vec<Node> {
    let idle = only("idle_timeout", UNLISTED_IDLE_TIMEOUT);
    let options = as_downstream().set("common_http_protocol_options", idle);
    let pools = Pools::new(settings);
    let unlisted = (pools.limit(to_app(cluster_name(None), PASSTHROUGH_CLUSTER), None, None))
        .set("typed_extension_protocol_options", by_extension(options))
        .because(UNLISTED);
    let listed = plan.ports.iter().map(|port| listed(port, &pools));
    listed.chain([unlisted]).collect()
}

fn listed(port: &InboundPort, pools: &Pools) -> Node {
    let name = cluster_name(Some(port));
    let pool = port.policy.connection_pool;
    let version = HttpVersion::before_upgrade(port.target.port, pool);
    let services = port.services.iter().copied().map(service_metadata);
    let rule = port
        .rule
        .as_ref()
        .map(|id| config_path("destination-rule", id));
    let metadata = only("services", Node::list(services)).set_some("config", rule);
    (pools.limit(to_app(name.clone(), &name), pool, port.policy.retry_budget))
        .set_some(
            "typed_extension_protocol_options",
            protocol_options(version, pool, None),
        )
        .set("cleanup_interval", NEVER)
        .set("common_lb_config", Message::new())
        .set("metadata", istio_metadata(metadata))
        .because(port.target.port.span)
}

fn to_app(name: SmolStr, stat_name: &str) -> Message {
    // Packet rules let connections from this address reach the app without capturing them again.
    let source = only("address", "127.0.0.6").set("port_value", 0);
    only("name", name)
        .set("alt_stat_name", format_smolstr!("{stat_name};"))
        .set("type", "ORIGINAL_DST")
        .set("lb_policy", "CLUSTER_PROVIDED")
        .set("upstream_bind_config", only("source_address", source))
}

fn service_metadata(service: &Service) -> Node {
    only("host", service.host.clone())
        .set("name", service.name.clone())
        .set("namespace", service.namespace.clone())
        .because(service.span)
}
