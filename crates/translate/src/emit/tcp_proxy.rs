//! The network filters that pass bytes on.

use smol_str::format_smolstr;
use source::Spanned;
use xds::{Message, Node};

use super::proto::{any, extension, marker, only};
use crate::ClusterName;
use crate::plan::{Forward, Upstreams};

pub(super) fn to_cluster(cluster: Node) -> Node {
    filter(config(cluster.clone()).set("cluster", cluster))
}

pub(super) fn filters(forward: &Forward) -> Vec<Node> {
    naming(forward, &|cluster| cluster.into())
}

pub(super) fn naming(forward: &Forward, spell: &dyn Fn(&ClusterName) -> Node) -> Vec<Node> {
    let name = |cluster: &Spanned<ClusterName>| spell(&cluster.value).because(cluster.span);
    let (stat_prefix, field, target) = match &forward.to {
        Upstreams::One(cluster) => (name(cluster), "cluster", name(cluster)),
        Upstreams::Split(label, shares) => {
            let shares = shares.iter().map(|(cluster, weight)| {
                let weight = Node::from(weight.unsigned_abs()).because(weight.span);
                only("name", name(cluster))
                    .set("weight", weight)
                    .because(cluster.span)
            });
            (
                label.clone().into(),
                "weighted_clusters",
                Message::new().set_all("clusters", shares).into(),
            )
        }
    };
    let tunnel = forward.tunnel.as_ref().map(|tunnel| {
        let (host, port) = (&tunnel.target_host.value, tunnel.target_port.value);
        let authority = if host.contains(':') {
            format_smolstr!("[{host}]:{port}")
        } else {
            format_smolstr!("{host}:{port}")
        };
        let posts = tunnel
            .protocol
            .as_ref()
            .is_some_and(|it| it.value == "POST");
        only("hostname", authority)
            .set_some("use_post", posts.then_some(true))
            .because(tunnel.span)
    });
    let proxy = config(stat_prefix.clone())
        .set(field, target)
        .set_some("idle_timeout", forward.idle_timeout.as_ref())
        .set_all(
            "hash_policy",
            forward
                .hashes_source
                .map(|span| marker("source_ip").because(span)),
        )
        .set_some("tunneling_config", tunnel)
        .set_some(
            "max_downstream_connection_duration",
            forward.longest.as_ref(),
        );
    let mongo = forward.mongo.then(|| {
        let config = any!("envoy.extensions.filters.network.mongo_proxy.v3.MongoProxy");
        extension(
            "envoy.filters.network.mongo_proxy",
            config.set("stat_prefix", stat_prefix),
        )
        .into()
    });
    mongo.into_iter().chain([filter(proxy)]).collect()
}

fn config(stat_prefix: Node) -> Message {
    any!("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy").set("stat_prefix", stat_prefix)
}

fn filter(config: Message) -> Node {
    extension("envoy.filters.network.tcp_proxy", config).into()
}
