//! Counts over many journeys. Keys stay as they come, and are put into words only when shown.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use engine::{Address, Flags, Reply};
use smol_str::SmolStr;

use crate::Journey;

/// All but `statuses` and `apps` are as the first proxy logged them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub sent: u64,
    pub statuses: BTreeMap<u16, u64>,
    /// Requests without a flag are not counted.
    pub flags: BTreeMap<Flags, u64>,
    pub clusters: BTreeMap<SmolStr, u64>,
    /// Like `clusters`, with those that were asked for but do not exist.
    pub destinations: BTreeMap<SmolStr, u64>,
    /// Of `destinations`, those that ended in a 5xx or in a broken connection.
    pub failures: BTreeMap<SmolStr, u64>,
    /// For each cluster, the last endpoint that a request tried.
    pub endpoints: BTreeMap<SmolStr, BTreeMap<Address, u64>>,
    /// By the address at which the request arrived.
    pub apps: BTreeMap<SocketAddr, u64>,
    /// Calls that gRPC reports as failed, whatever their HTTP status.
    pub grpc_errors: u64,
    /// Those that took more than one attempt.
    pub retried: u64,
    /// Whether any of the journeys was.
    pub uncertain: bool,
}

impl Tally {
    /// Counts a journey that was made so many `times`.
    pub fn add(&mut self, journey: &Journey, times: u64) {
        self.sent += times;
        self.uncertain |= journey.is_uncertain();
        let status = journey.answer.reply.status();
        count(&mut self.statuses, &status, times);
        if let Reply::Response(response) = &journey.answer.reply {
            self.grpc_errors += times * u64::from(response.grpc_error().is_some());
        }
        if let Some(arrival) = &journey.arrival {
            count(&mut self.apps, &arrival.address, times);
        }
        let Some(log) = journey.hops.first().map(|hop| &hop.handled.log) else {
            return;
        };
        self.retried += times * u64::from(log.attempts > 1);
        if !log.flags.is_empty() {
            count(&mut self.flags, &log.flags, times);
        }
        if let Some(wanted) = log.cluster.as_ref().or(log.missing_cluster.as_ref()) {
            count(&mut self.destinations, wanted, times);
            if status >= 500 || (status == 0 && !log.flags.is_empty()) {
                count(&mut self.failures, wanted, times);
            }
        }
        if let Some(cluster) = &log.cluster {
            count(&mut self.clusters, cluster, times);
            if let Some(endpoint) = &log.endpoint {
                count(
                    self.endpoints.entry(cluster.clone()).or_default(),
                    endpoint,
                    times,
                );
            }
        }
    }
}

fn count<K: Ord + Clone>(counts: &mut BTreeMap<K, u64>, key: &K, times: u64) {
    match counts.get_mut(key) {
        Some(count) => *count += times,
        None => drop(counts.insert(key.clone(), times)),
    }
}
