//! Outbound clusters (CDS).

use std::time::Duration;

use smol_str::{SmolStr, ToSmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use super::mtls::Mtls;
use super::proto::{any, config_source, istio_metadata, marker, only};
use super::{PASSTHROUGH, config_path, telemetry};
use crate::plan::{Cluster, Discovery};
use crate::{BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER, Protocol, Settings};

const PASSTHROUGH_IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct Clusters {
    ads: Node,
    connect_timeout: Node,
    no_limits: Node,
    filters: Node,
    mtls: Mtls,
}

impl Clusters {
    pub(super) fn new(settings: &Settings) -> Self {
        Clusters {
            ads: config_source(marker("ads")).into(),
            connect_timeout: Node::from(settings.connect_timeout)
                .because(Origin::Default("Istio's default connect timeout")),
            no_limits: no_limits(),
            filters: Node::list([telemetry::tcp_peer_exchange()]),
            mtls: Mtls::new(),
        }
    }

    pub(super) fn black_hole(&self) -> Node {
        self.named(BLACK_HOLE_CLUSTER.into(), "STATIC")
            .because(Origin::Default("Istio's dead end for blocked traffic"))
    }

    pub(super) fn passthrough(&self) -> Node {
        let idle = only("idle_timeout", PASSTHROUGH_IDLE_TIMEOUT);
        let options = as_downstream().set("common_http_protocol_options", idle);
        self.original_destination(PASSTHROUGH_CLUSTER.into())
            .set("circuit_breakers", self.no_limits.clone())
            .set("typed_extension_protocol_options", by_extension(options))
            .set("filters", self.filters.clone())
            .because(PASSTHROUGH)
    }

    pub(super) fn outbound(&self, cluster: &Cluster) -> Node {
        let name = cluster.name.to_smolstr();
        let base = match cluster.discovery {
            Discovery::Endpoints(_) => self
                .discovered(name)
                .set("transport_socket_matches", self.mtls.by_endpoint(cluster)),
            Discovery::Dialled { mtls } => self
                .original_destination(name)
                .set_some("transport_socket", mtls.then(|| self.mtls.socket(cluster))),
        };
        base.set("circuit_breakers", self.no_limits.clone())
            .set_some("typed_extension_protocol_options", http_version(cluster))
            .set("common_lb_config", Message::new())
            .set("metadata", metadata(cluster))
            .set("filters", self.filters.clone())
            .because(cluster.origin)
    }

    fn named(&self, name: SmolStr, discovery: &str) -> Message {
        only("name", name.clone())
            .set("alt_stat_name", format_smolstr!("{name};"))
            .set("type", discovery)
            .set("connect_timeout", self.connect_timeout.clone())
    }

    fn discovered(&self, name: SmolStr) -> Message {
        let eds = only("eds_config", self.ads.clone()).set("service_name", name.clone());
        let balancer = Origin::Default("Istio's default load balancer");
        self.named(name, "EDS")
            .set("eds_cluster_config", eds)
            .set("lb_policy", Node::from("LEAST_REQUEST").because(balancer))
    }

    fn original_destination(&self, name: SmolStr) -> Message {
        self.named(name, "ORIGINAL_DST")
            .set("lb_policy", "CLUSTER_PROVIDED")
    }
}

/// Envoy's own limits are low, so Istio lifts them.
fn no_limits() -> Node {
    let thresholds = only("max_connections", u32::MAX)
        .set("max_pending_requests", u32::MAX)
        .set("max_requests", u32::MAX)
        .set("max_retries", u32::MAX);
    Message::new()
        .set_all("thresholds", [thresholds])
        .because(Origin::Default("Istio's default of no connection limits"))
}

fn http_version(cluster: &Cluster) -> Option<Node> {
    let options = match cluster.port.protocol {
        Protocol::Http2 => {
            http_options().set("explicit_http_config", marker("http2_protocol_options"))
        }
        Protocol::Sniffed => as_downstream(),
        _ => return None,
    };
    Some(by_extension(options).because(cluster.port.span))
}

fn http_options() -> Message {
    any!("envoy.extensions.upstreams.http.v3.HttpProtocolOptions")
}

/// Speak whichever HTTP version the app spoke.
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

fn metadata(cluster: &Cluster) -> Message {
    let service = only("host", cluster.service.host.clone())
        .set("name", cluster.service.name.clone())
        .set("namespace", cluster.service.namespace.clone())
        .because(cluster.service.span);
    let rule = cluster.rule.map(|id| config_path("destination-rule", id));
    let subset = Some(cluster.name.subset.clone()).filter(|name| !name.is_empty());
    let fields = Message::new()
        .set_some("config", rule)
        .set_all("services", [service])
        .set_some("subset", subset);
    istio_metadata(fields)
}
