//! How a cluster picks among its endpoints.

use manifest::{Algorithm, ConsistentHash, LoadBalancer};
use source::Spanned;
use xds::{Message, Node, Origin};

use crate::emit::proto::only;
use crate::plan::{Cluster, Discovery};

const DEFAULT: Origin = Origin::Default(&"Istio's default load balancer");
const DEFAULT_WARMUP: Origin = Origin::Default(&"Istio's default warm-up");

pub(super) fn choose(cluster: Message, written: Option<&LoadBalancer>) -> Message {
    if let Some(hash) = written.and_then(|it| it.consistent_hash.as_ref()) {
        return hashed(cluster, hash);
    }
    let simple = written.and_then(|it| it.simple.as_ref());
    let policy = |name: &str| Node::from(name).because(simple.map_or(DEFAULT, |it| it.span.into()));
    let warmup = written.and_then(slow_start);
    match simple.map(|it| it.value) {
        Some(Algorithm::Random) => cluster.set("lb_policy", policy("RANDOM")),
        // It is Envoy's default, which protobuf does not write.
        Some(Algorithm::RoundRobin) => cluster.set_some("round_robin_lb_config", warmup),
        _ => cluster
            .set("lb_policy", policy("LEAST_REQUEST"))
            .set_some("least_request_lb_config", warmup),
    }
}

fn hashed(cluster: Message, hash: &ConsistentHash) -> Message {
    let policy = |name: &str| Node::from(name).because(hash.span);
    if let Some(maglev) = &hash.maglev {
        let config = size(&maglev.table_size).map(|size| only("table_size", size));
        return cluster
            .set("lb_policy", policy("MAGLEV"))
            .set_some("maglev_lb_config", config);
    }
    let points = match &hash.ring_hash {
        Some(ring) => size(&ring.minimum_ring_size),
        None => size(&hash.minimum_ring_size).or(Some(
            Node::from(1024).because(Origin::Default(&"Istio's default ring size")),
        )),
    };
    let config = points.map(|points| only("minimum_ring_size", points));
    cluster
        .set("lb_policy", policy("RING_HASH"))
        .set_some("ring_hash_lb_config", config)
}

fn size(written: &Option<Spanned<u64>>) -> Option<Node> {
    let size = written.as_ref().filter(|size| size.value > 0)?;
    Some(Node::from(i64::try_from(size.value).unwrap_or(i64::MAX)).because(size.span))
}

fn slow_start(balancer: &LoadBalancer) -> Option<Message> {
    let config = match &balancer.warmup {
        Some(warmup) => {
            let aggression = number_or(&warmup.aggression, 1.0, DEFAULT_WARMUP);
            let least = number_or(&warmup.minimum_percent, 10.0, DEFAULT_WARMUP);
            // Envoy once demanded a key, so istiod names one that nothing can set.
            let aggression = only("default_value", aggression).set("runtime_key", "(");
            only("slow_start_window", &warmup.duration)
                .set("aggression", aggression)
                .set("min_weight_percent", percent(least))
                .because(warmup.span)
        }
        None => only("slow_start_window", balancer.warmup_duration.as_ref()?).into(),
    };
    Some(only("slow_start_config", config))
}

pub(super) fn number_or(written: &Option<Spanned<f64>>, default: f64, origin: Origin) -> Node {
    written
        .as_ref()
        .map_or(Node::from(default).because(origin), Node::from)
}

/// Envoy's `Percent`, in which zero goes unwritten.
pub(super) fn percent(value: Node) -> Node {
    let origin = value.origin;
    let value = Some(value).filter(|value| *value != Node::from(0.0));
    Message::new().set_some("value", value).because(origin)
}

pub(super) fn common_config(cluster: &Cluster) -> Option<Message> {
    if matches!(cluster.discovery, Discovery::Requested) {
        return None;
    }
    let weighted = (cluster.weighs_localities).map(|origin| Message::new().because(origin));
    let config = Message::new()
        .set_some("healthy_panic_threshold", panic_threshold(cluster))
        .set_some("locality_weighted_lb_config", weighted);
    Some(config)
}

/// Left unset, Envoy would use unhealthy endpoints too once they are more than half.
fn panic_threshold(cluster: &Cluster) -> Option<Node> {
    let (share, span) = match &cluster.service.traffic_distribution {
        // Envoy is told of pods that are not ready, and must never use them.
        Some(distribution) => (0, distribution.span),
        None => {
            let outliers = cluster.policy.outlier_detection?;
            let written = outliers.min_health_percent.as_ref();
            written.map_or((0, outliers.span), |share| (share.value, share.span))
        }
    };
    Some(percent(Node::from(f64::from(share)).because(span)))
}
