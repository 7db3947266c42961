//! A cluster's type: where its endpoints come from.

use std::time::Duration;

use smol_str::format_smolstr;
use xds::{Message, Node, Origin};

use super::{Clusters, balancer, sockets};
use crate::emit::endpoints;
use crate::emit::proto::{any, extension, only};
use crate::mesh::Resolution;
use crate::plan::{Cluster, Discovery, Group};

const DNS: Origin = Origin::Default(&"Istio's default DNS settings");

impl Clusters<'_> {
    pub(super) fn discover(&self, base: Message, cluster: &Cluster) -> Message {
        let base = match &cluster.discovery {
            Discovery::Endpoints(_) => {
                let eds =
                    only("eds_config", self.ads.clone()).set("service_name", cluster.spelt.clone());
                base.set("type", "EDS").set("eds_cluster_config", eds)
            }
            Discovery::Dns(groups) => self.by_dns(base, cluster, groups),
            Discovery::Dialled { port } => {
                let config = port.map(|port| {
                    only("upstream_port_override", port)
                        .because(cluster.port.target_span.unwrap_or(cluster.port.span))
                });
                return original_destination(base).set_some("original_dst_lb_config", config);
            }
            Discovery::Requested => return forward_proxy(base, cluster),
        };
        balancer::choose(base, cluster.policy.load_balancer)
    }

    fn by_dns(&self, base: Message, cluster: &Cluster, groups: &[Group]) -> Message {
        let kind = match cluster.service.resolution {
            Resolution::DnsRoundRobin => "LOGICAL_DNS",
            _ => "STRICT_DNS",
        };
        let resolver =
            any!("envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig")
                .set("udp_max_queries", 100);
        let resolver = extension("envoy.network.dns_resolver.cares", resolver);
        let refresh = self.settings.dns_refresh_rate.as_ref();
        let default = |value: Node| value.because(DNS);
        base.set("type", Node::from(kind).because(cluster.service.span))
            .set(
                "load_assignment",
                endpoints::Assignments::new(self.settings).listing(cluster, groups),
            )
            .set("dns_lookup_family", default("V4_ONLY".into()))
            .set(
                "dns_refresh_rate",
                refresh.map_or(default(Duration::from_secs(60).into()), Node::from),
            )
            .set("dns_jitter", default(Duration::from_millis(100).into()))
            .set("respect_dns_ttl", default(true.into()))
            .set("typed_dns_resolver_config", default(resolver.into()))
    }
}

pub(super) fn original_destination(base: Message) -> Message {
    base.set("type", "ORIGINAL_DST")
        .set("lb_policy", "CLUSTER_PROVIDED")
}

fn forward_proxy(base: Message, cluster: &Cluster) -> Message {
    let cache = only(
        "name",
        format_smolstr!("{}_dfp_dns_cache", cluster.service.host),
    )
    .set("dns_lookup_family", "V4_ONLY");
    // Envoy refuses TLS here unless the name is both taken from the request and checked.
    let is_lax = sockets::tls_settings(cluster).is_some()
        && sockets::names_from_host(cluster).is_none_or(|names| names.fields().len() < 2);
    let config = any!("envoy.extensions.clusters.dynamic_forward_proxy.v3.ClusterConfig")
        .set("dns_cache_config", cache)
        .set_some("allow_insecure_cluster_options", is_lax.then_some(true));
    base.set(
        "cluster_type",
        extension("envoy.clusters.dynamic_forward_proxy", config),
    )
    .set("lb_policy", "CLUSTER_PROVIDED")
}
