//! The part of a route's traffic that its weights give each cluster. No dice are involved.

use engine::Log;
use serde_json::{Map, Value};

/// By cluster, in percent. A cluster that is not one of several has 100.
pub(super) fn of(log: &Log) -> Map<String, Value> {
    let mut weights: Vec<(&str, u64)> = Vec::new();
    for share in log.split.as_deref().unwrap_or_default() {
        match weights.iter_mut().find(|(name, _)| *name == share.cluster) {
            Some((_, weight)) => *weight += share.weight,
            None => weights.push((&share.cluster, share.weight)),
        }
    }
    if weights.is_empty() {
        let only = log.cluster.as_ref().or(log.missing_cluster.as_ref());
        weights.extend(only.map(|name| (name.as_str(), 1)));
    }
    let total: u64 = weights.iter().map(|(_, weight)| weight).sum();
    let mut shares = Map::new();
    for (name, weight) in weights.into_iter().filter(|(_, weight)| *weight > 0) {
        shares.insert(
            name.to_owned(),
            rounded(weight as f64 * 100.0 / total as f64),
        );
    }
    shares
}

/// To two decimals, and as a whole number where it is one.
pub(super) fn rounded(percent: f64) -> Value {
    let percent = (percent * 100.0).round() / 100.0;
    match percent.fract() == 0.0 {
        true => (percent as i64).into(),
        false => percent.into(),
    }
}
