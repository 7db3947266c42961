//! A cluster's balancing settings, from `lb_policy` or from a typed `load_balancing_policy`.

use xds::Origin;

use super::report::Algorithm;
use crate::compile::{Compiler, Config, Gap};

const LARGEST_RING: u64 = 8 << 20;
const LARGEST_MAGLEV: u64 = 5_000_011;

/// Each with its `lb_policy`, its typed message and the field that holds its older settings.
const ALGORITHMS: [(Algorithm, &str, &str, &str); 5] = [
    (Algorithm::RoundRobin, "ROUND_ROBIN", "RoundRobin", ""),
    (Algorithm::LeastRequest, "LEAST_REQUEST", "LeastRequest", ""),
    (Algorithm::Random, "RANDOM", "Random", ""),
    (
        Algorithm::RingHash,
        "RING_HASH",
        "RingHash",
        "ring_hash_lb_config",
    ),
    (Algorithm::Maglev, "MAGLEV", "Maglev", "maglev_lb_config"),
];

/// Warm-up (`slow_start_config`) changes nothing, as endpoints are taken to be long past it.
pub(super) struct Policy {
    pub origin: Origin,
    pub algorithm: Algorithm,
    /// A whole percentage.
    pub panic_threshold: u64,
    pub fails_on_panic: bool,
    pub weighs_localities: bool,
    pub hashes_hostnames: bool,
    /// The least and the most entries.
    pub ring_size: (u64, u64),
    pub maglev_size: u64,
    /// These matter only when there is a choice of endpoints.
    pub gaps: Vec<Gap>,
}

impl Policy {
    pub fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Policy {
        let mark = cx.mark();
        let common = cluster.child("common_lb_config").unwrap_or(cluster);
        let typed = typed(cluster, cx);
        let (algorithm, own) = typed.unwrap_or_else(|| named(cluster));
        let shared = typed.map_or(common, |_| own);
        let localities = shared.child("locality_lb_config").unwrap_or(shared);
        if own.word("hash_function") == "MURMUR_HASH_2" {
            cx.gap(own.origin_of("hash_function"), "the MURMUR_HASH_2 function");
        }
        let threshold = common.child("healthy_panic_threshold");
        let policy = Policy {
            origin: typed.map_or(cluster.origin_of("lb_policy"), |_| own.origin),
            algorithm,
            panic_threshold: threshold.map_or(50, |set| set.float("value").unwrap_or(0.0) as u64),
            fails_on_panic: !algorithm.hashes()
                && localities.is_on("zone_aware_lb_config.fail_traffic_on_panic"),
            weighs_localities: localities.has("locality_weighted_lb_config"),
            hashes_hostnames: own.is_on("use_hostname_for_hashing")
                || shared.is_on("consistent_hashing_lb_config.use_hostname_for_hashing"),
            ring_size: (
                own.number("minimum_ring_size").unwrap_or(1024),
                own.number("maximum_ring_size").unwrap_or(LARGEST_RING),
            ),
            maglev_size: own.number("table_size").unwrap_or(65537),
            gaps: cx.gaps_since(mark),
        };
        if let Some(message) = policy.fault() {
            cx.reject(own.origin, message);
        }
        policy
    }

    fn fault(&self) -> Option<&'static str> {
        let ((least, most), size) = (self.ring_size, self.maglev_size);
        let is_prime = || (2..=size.isqrt()).all(|divisor| size % divisor != 0);
        match self.algorithm {
            Algorithm::RingHash if least > most || most > LARGEST_RING => {
                Some("a ring's minimum size must be at most its maximum, and that at most 8388608")
            }
            Algorithm::Maglev if !((2..=LARGEST_MAGLEV).contains(&size) && is_prime()) => {
                Some("a Maglev table's size must be a prime number, at most 5000011")
            }
            _ => None,
        }
    }
}

fn named(cluster: Config<'_>) -> (Algorithm, Config<'_>) {
    let name = cluster.word("lb_policy");
    let found = ALGORITHMS.iter().find(|entry| entry.1 == name);
    let (algorithm, _, _, settings) = *found.unwrap_or(&ALGORITHMS[0]);
    (algorithm, cluster.child(settings).unwrap_or(cluster))
}

/// Envoy takes the first policy that it knows.
fn typed<'a>(cluster: Config<'a>, cx: &mut Compiler<'_>) -> Option<(Algorithm, Config<'a>)> {
    cluster
        .children("load_balancing_policy.policies")
        .find_map(|entry| {
            let config = entry.child("typed_extension_config.typed_config")?;
            let found = ALGORITHMS
                .iter()
                .find(|entry| entry.2 == config.type_name());
            if found.is_none() {
                cx.gap(
                    config.origin,
                    format!("the {} balancer", config.type_name()),
                );
            }
            Some((found?.0, config))
        })
}
