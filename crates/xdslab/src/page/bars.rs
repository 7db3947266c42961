//! A burst's tallies, beside the shares that its configuration sets.

use engine::{Address, Event, Step};
use sim::Tally;
use xds::Origin;

use super::{Bar, Burst, chance};
use crate::explain::{Atlas, Layer, NodeId, Story, flag_words, thousands};
use crate::{Lab, Outcome};

/// More bars than this say nothing at a glance.
const MOST_PODS: usize = 24;

pub(super) fn draw(outcome: &Outcome, lab: &Lab) -> Burst {
    let tally = &outcome.tally;
    let mut burst = Burst {
        sent: tally.sent,
        count: outcome.count,
        retried: tally.retried,
        summary: summary(outcome),
        failed: has_failures(outcome),
        failure: failure(outcome, lab),
        ..Burst::default()
    };
    let Some(hop) = outcome.journey.hops.first() else {
        return burst;
    };
    let atlas = Atlas::of_envoy(lab, &hop.envoy);
    let mut homes = Vec::new();
    for (cluster, origin, share) in clusters(&hop.handled.trace, tally) {
        let (id, label) = (
            NodeId::new(Layer::Cluster, cluster),
            atlas.cluster_title(cluster),
        );
        let link = atlas.link(id, origin);
        let observed = tally.destinations.get(cluster).copied().unwrap_or(0);
        let total = tally.destinations.values().sum();
        let expected = share.map(|share| chance::expected(share, total));
        burst.clusters.push(Bar {
            label,
            link,
            observed,
            total,
            expected,
            failed: tally.failures.get(cluster).copied().unwrap_or(0),
            ailing: false,
        });
        let sent_on = tally.endpoints.get(cluster);
        let stopped = observed - sent_on.map_or(0, |it| it.values().sum());
        // A fault or a breaker takes its share first, and the weights do not say how large that is.
        let own = pods(cluster, share.filter(|_| stopped == 0), tally, &atlas);
        burst.stopped += if own.is_empty() { 0 } else { stopped };
        homes.extend(own.iter().map(|_| cluster));
        burst.pods.extend(own);
    }
    tell_apart(&mut burst.pods, &homes, &atlas);
    let reached = burst
        .clusters
        .iter()
        .chain(&burst.pods)
        .filter(|bar| bar.observed > 0);
    burst.path = reached.filter_map(|bar| bar.link.node.clone()).collect();
    burst.pods.truncate(MOST_PODS);
    burst
}

fn failure(outcome: &Outcome, lab: &Lab) -> Option<Story> {
    let failed = Outcome {
        journey: outcome.lookout.failure()?.clone(),
        ..outcome.clone()
    };
    Some(Story::of(&failed, lab))
}

/// A pod has a bar for each cluster that it is in. `homes` has the cluster of each bar.
fn tell_apart(pods: &mut [Bar], homes: &[&str], atlas: &Atlas) {
    let labels = Vec::from_iter(pods.iter().take(MOST_PODS).map(|it| it.label.clone()));
    for (bar, home) in pods.iter_mut().zip(homes).take(MOST_PODS) {
        if labels.iter().filter(|it| **it == bar.label).count() > 1 {
            bar.label = format!("{} in {}", bar.label, atlas.cluster_title(home));
        }
    }
}

/// In one line, for where there is no room for bars.
pub(super) fn in_words(outcome: &Outcome, lab: &Lab) -> String {
    let burst = draw(outcome, lab);
    let share = |bar: &Bar| format!("{} to {}", thousands(bar.observed), bar.label);
    let shares: Vec<String> = burst.clusters.iter().map(share).collect();
    [burst.summary, shares.join(", ")]
        .join("; ")
        .trim_end_matches("; ")
        .to_owned()
}

pub(super) fn has_failures(outcome: &Outcome) -> bool {
    let is_http = outcome.errand.payload.request().is_some();
    let answered = |status: &u16| {
        if is_http {
            (100..400).contains(status)
        } else {
            outcome.tally.flags.is_empty()
        }
    };
    outcome.tally.grpc_errors > 0 || !outcome.tally.statuses.keys().all(answered)
}

fn summary(Outcome { tally, .. }: &Outcome) -> String {
    let some = |count: u64| {
        if count == tally.sent {
            "all".to_owned()
        } else {
            thousands(count)
        }
    };
    let statuses = tally.statuses.iter().map(|(status, count)| match status {
        0 => format!("{} got no HTTP answer", some(*count)),
        status => format!("{} got {status}", some(*count)),
    });
    let flags = tally.flags.iter().map(|(flags, count)| {
        let words: Vec<_> = flags.iter().map(flag_words).collect();
        format!(" ({} with {})", some(*count), words.join(" and "))
    });
    statuses.collect::<Vec<_>>().join(", ") + &flags.collect::<String>()
}

/// The clusters of the first request's split in their order, then any others that were reached.
fn clusters<'a>(steps: &'a [Step], tally: &'a Tally) -> Vec<(&'a str, Origin, Option<f64>)> {
    let mut found: Vec<(&str, Origin, Option<f64>)> = Vec::new();
    for step in steps {
        if let Event::Split { total, shares, .. } = &step.event {
            for share in shares {
                let part = share.weight as f64 / (*total).max(1) as f64;
                match found.iter_mut().find(|(name, ..)| *name == share.cluster) {
                    Some((_, _, sum)) => *sum = sum.map(|sum| sum + part),
                    None => found.push((&share.cluster, share.origin, Some(part))),
                }
            }
        }
    }
    let alone = (found.is_empty() && tally.destinations.len() == 1).then_some(1.0);
    let listed = found.len();
    for name in tally.destinations.keys() {
        if found.iter().all(|(known, ..)| known != name) {
            found.push((name, Origin::Parent, alone));
        }
    }
    // Requests took several routes, so one route's weights say nothing of the whole.
    if alone.is_none() && found.len() > listed {
        found.iter_mut().for_each(|(_, _, share)| *share = None);
    }
    found
}

fn pods(cluster: &str, of_cluster: Option<f64>, tally: &Tally, atlas: &Atlas) -> Vec<Bar> {
    let of_cluster = of_cluster.filter(|_| atlas.spreads(cluster));
    let counts = tally.endpoints.get(cluster);
    let total = tally.destinations.values().sum();
    let bar = |address: &Address, origin: Origin, share: Option<f64>| Bar {
        label: atlas.endpoint_title(address),
        failed: 0,
        ailing: atlas.app_misbehaves(address),
        link: atlas.link(atlas.endpoint_id(cluster, address), origin),
        observed: counts
            .and_then(|counts| counts.get(address))
            .copied()
            .unwrap_or(0),
        total,
        expected: share
            .zip(of_cluster)
            .map(|(own, cluster)| chance::expected(own * cluster, total)),
    };
    let listed = atlas.endpoints(cluster);
    match listed.is_empty() {
        true => counts
            .into_iter()
            .flatten()
            .map(|(address, _)| bar(address, Origin::Parent, None))
            .collect(),
        false => listed
            .iter()
            .map(|(address, origin, share)| bar(address, *origin, Some(*share)))
            .collect(),
    }
}
