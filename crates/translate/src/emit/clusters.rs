//! Outbound clusters (CDS).

mod balancer;
mod discovery;
mod outliers;
pub(super) mod pool;
pub(super) mod sockets;

use std::time::Duration;

use manifest::TlsMode;
use smol_str::SmolStr;
use xds::{Message, Node, Origin};

use self::pool::{Pools, as_downstream, by_extension};
use super::mtls::Mtls;
use super::proto::{config_source, istio_metadata, marker, only};
use super::{PASSTHROUGH, config_path, telemetry};
use crate::plan::{Cluster, Discovery};
use crate::{BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER, Settings};

const PASSTHROUGH_IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct Clusters<'a> {
    settings: &'a Settings,
    ads: Node,
    pools: Pools<'a>,
    filters: Node,
    mtls: Mtls,
    shared: sockets::Shared,
}

impl<'a> Clusters<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        let mtls = Mtls::new();
        Clusters {
            settings,
            ads: config_source(marker("ads")).into(),
            pools: Pools::new(settings),
            filters: Node::list([telemetry::tcp_peer_exchange()]),
            shared: sockets::Shared::new(&mtls),
            mtls,
        }
    }

    pub(super) fn black_hole(&self) -> Node {
        named(BLACK_HOLE_CLUSTER.into())
            .set("type", "STATIC")
            .set("connect_timeout", self.pools.connect_timeout.clone())
            .because(Origin::Default(&"Istio's dead end for blocked traffic"))
    }

    pub(super) fn passthrough(&self) -> Node {
        let idle = only("idle_timeout", PASSTHROUGH_IDLE_TIMEOUT);
        let options = as_downstream().set("common_http_protocol_options", idle);
        let base = discovery::original_destination(named(PASSTHROUGH_CLUSTER.into()));
        (self.pools.limit(base, None, None))
            .set("typed_extension_protocol_options", by_extension(options))
            .set("filters", self.filters.clone())
            .because(PASSTHROUGH)
    }

    pub(super) fn outbound(&self, cluster: &Cluster) -> Node {
        let policy = &cluster.policy;
        let base = self.discover(named(cluster.spelt.clone()), cluster);
        let base = (self.pools).limit(base, policy.connection_pool, policy.retry_budget);
        let from_host = sockets::names_from_host(cluster);
        let http = pool::protocol_options(cluster.http_version, policy.connection_pool, from_host);
        let outliers = policy.outlier_detection.map(outliers::detection);
        self.connect(base, cluster)
            .set_some("typed_extension_protocol_options", http)
            .set_some("outlier_detection", outliers)
            .set_some("common_lb_config", balancer::common_config(cluster))
            .set("metadata", metadata(cluster))
            .set("filters", self.filters.clone())
            .because(cluster.origin)
    }
}

fn named(name: SmolStr) -> Message {
    only("name", name.clone()).set("alt_stat_name", source::joined(&[&name, ";"]))
}

fn metadata(cluster: &Cluster) -> Message {
    let is_listed = !matches!(cluster.discovery, Discovery::Requested);
    let service = only("host", cluster.service.host.clone())
        .set("name", cluster.service.name.clone())
        .set("namespace", cluster.service.namespace.clone())
        .because(cluster.service.span);
    let rule = cluster
        .rule
        .map(|rule| config_path("destination-rule", rule.id()));
    let subset = Some(cluster.name.subset.clone()).filter(|name| !name.is_empty());
    let is_external = cluster.service.mesh_external && subset.is_none();
    // A server outside the mesh would not understand Istio's own ALPN names.
    let own_tls = (cluster.policy.tls)
        .filter(|tls| matches!(tls.effective_mode(), TlsMode::Simple | TlsMode::Mutual));
    let fields = Message::new()
        .set_some(
            "alpn_override",
            own_tls.map(|tls| Node::from("false").because(tls.span)),
        )
        .set_some("config", rule)
        .set_some("external", is_external.then_some(true))
        .set_all("services", is_listed.then_some(service))
        .set_some("subset", subset);
    istio_metadata(fields)
}
