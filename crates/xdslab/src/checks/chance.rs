//! Tells whether the dice can change the answer to a request, from the ways that it has taken.

use engine::trace::{Factor, Field, KeySource, RetryDecision};
use engine::{Address, Event};
use foldhash::HashMap;
use sim::{Behaviour, Hop, Journey, Network, Side};

#[derive(Default)]
pub(super) struct Forks {
    /// Each way that a request could have gone, and whether one did.
    ways: HashMap<String, bool>,
    untaken: usize,
    /// A roll decides which route matches.
    pub route_by_chance: bool,
    /// A roll can change the answer however rarely, so that no number of tries would settle it.
    pub answer_by_chance: bool,
}

impl Forks {
    /// Whether every cluster of a split, and every kind of endpoint, has been tried.
    pub fn are_explored(&self) -> bool {
        self.untaken == 0
    }

    pub fn add(&mut self, journey: &Journey, network: &Network) {
        for hop in &journey.hops {
            for step in &hop.handled.trace {
                self.note(&step.event, hop, network);
            }
        }
        // Without a proxy to choose, the cluster's network picks a pod, and leaves no trace.
        let chosen = |hop: &Hop| {
            let cluster = hop.handled.log.cluster.as_deref();
            hop.side != Side::Server && cluster != Some(translate::PASSTHROUGH_CLUSTER)
        };
        if !journey.hops.first().is_some_and(chosen) {
            self.answer_by_chance |= network.apps != sim::Apps::default();
        }
    }

    fn note(&mut self, event: &Event, hop: &Hop, network: &Network) {
        match event {
            Event::Route { conditions, .. } => {
                self.route_by_chance |= conditions.iter().any(|it| it.field == Field::Chance);
            }
            Event::Split { shares, chosen, .. } => {
                for (index, share) in shares.iter().enumerate().filter(|(_, it)| it.weight > 0) {
                    self.way(format!("{index} {}", share.cluster), index == *chosen);
                }
            }
            Event::Fault { chance, .. } => self.answer_by_chance |= *chance > 0.0 && *chance < 1.0,
            // A retry waits for a random time, and an ejection follows from earlier requests' luck.
            Event::Retry {
                decision: RetryDecision::Retry { .. },
            }
            | Event::Outlier(_) => {
                self.answer_by_chance = true;
            }
            Event::Pick(pick) if !pick.factors.iter().any(is_fixed_key) => {
                let cluster = hop.handled.log.cluster.as_deref().unwrap_or_default();
                for (address, share) in hop.envoy.proxy.endpoint_shares(cluster) {
                    if share > 0.0 {
                        let way = format!("{cluster} {}", kind(&address, network));
                        self.way(way, pick.endpoint.as_ref() == Some(&address));
                    }
                }
            }
            _ => {}
        }
    }

    fn way(&mut self, name: String, taken: bool) {
        let was_taken = self.ways.entry(name).or_insert_with(|| {
            self.untaken += 1;
            false
        });
        if taken && !std::mem::replace(was_taken, true) {
            self.untaken -= 1;
        }
    }
}

/// The request itself decides the endpoint. Its id is the one header that a proxy makes up.
fn is_fixed_key(factor: &Factor) -> bool {
    match factor {
        Factor::Key {
            source: KeySource::NewCookie(_),
            ..
        } => false,
        Factor::Key {
            source: KeySource::Header(name),
            ..
        } => name != "x-request-id",
        other => matches!(other, Factor::Key { .. }),
    }
}

/// Endpoints of one kind answer alike: replicas of a workload whose apps behave the same.
fn kind(address: &Address, network: &Network) -> String {
    let at = network.locate(address);
    let behaviour = at.map_or(Behaviour::Ok, |at| network.apps.behaviour(at));
    match at.and_then(|at| network.mesh().pod_at(at.ip())) {
        Some(pod) => format!("{}/{} {behaviour}", pod.namespace, pod.workload),
        None => format!("{address} {behaviour}"),
    }
}
