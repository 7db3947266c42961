//! Counters. Each part holds its own scope, so counting never looks up a name.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

macro_rules! counters {
    ($($counter:ident $name:literal,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Counter {
            $($counter,)*
        }

        const NAMES: &[&str] = &[$($name,)*];
    };
}

counters! {
    DownstreamConnections "downstream_cx_total",
    DownstreamRequests "downstream_rq_total",
    NoFilterChain "no_filter_chain_match",
    NoRoute "no_route",
    NoCluster "no_cluster",
    Redirects "rq_redirect",
    DirectResponses "rq_direct_response",
    Aborts "fault.aborts_injected",
    Delays "fault.delays_injected",
    TcpNoRoute "downstream_cx_no_route",
    Requests "upstream_rq_total",
    Retries "upstream_rq_retry",
    RetrySuccesses "upstream_rq_retry_success",
    RetriesExhausted "upstream_rq_retry_limit_exceeded",
    Timeouts "upstream_rq_timeout",
    PerTryTimeouts "upstream_rq_per_try_timeout",
    ConnectFailures "upstream_cx_connect_fail",
    NoneHealthy "upstream_cx_none_healthy",
    Panics "lb_healthy_panic",
    ConnectionOverflows "upstream_cx_overflow",
    PendingOverflows "upstream_rq_pending_overflow",
    ActiveOverflows "upstream_rq_active_overflow",
    RetryOverflows "upstream_rq_retry_overflow",
    Ejections "outlier_detection.ejections_enforced_total",
    EjectionsCapped "outlier_detection.ejections_overflow",
    Detected5xx "outlier_detection.ejections_detected_consecutive_5xx",
    Enforced5xx "outlier_detection.ejections_enforced_consecutive_5xx",
    DetectedGateway "outlier_detection.ejections_detected_consecutive_gateway_failure",
    EnforcedGateway "outlier_detection.ejections_enforced_consecutive_gateway_failure",
    DetectedLocal "outlier_detection.ejections_detected_consecutive_local_origin_failure",
    EnforcedLocal "outlier_detection.ejections_enforced_consecutive_local_origin_failure",
}

/// The counters under one prefix.
pub(crate) struct Scope {
    counts: [Cell<u64>; NAMES.len()],
    statuses: RefCell<BTreeMap<u16, u64>>,
    step: Rc<Cell<u64>>,
}

impl Scope {
    pub fn count(&self, counter: Counter) {
        self.counts[counter as usize].update(|count| count + self.step.get());
    }

    /// Counts the status with which a request to a cluster ended.
    pub fn count_status(&self, status: u16) {
        *self.statuses.borrow_mut().entry(status).or_default() += self.step.get();
    }
}

/// A proxy's counters. A clone counts into the same ones.
#[derive(Clone, Default)]
pub struct Stats {
    scopes: Rc<RefCell<BTreeMap<String, Rc<Scope>>>>,
    /// How many requests the one that is being run stands for.
    step: Rc<Cell<u64>>,
}

impl Stats {
    /// Parts with the same name share a scope, and it outlives updates.
    pub(crate) fn scope(&self, kind: &str, name: &str) -> Rc<Scope> {
        let prefix = [kind, &name.replace(':', "_")].join(".");
        let new = || {
            Rc::new(Scope {
                counts: [const { Cell::new(0) }; NAMES.len()],
                statuses: RefCell::default(),
                step: self.step.clone(),
            })
        };
        (self.scopes.borrow_mut().entry(prefix).or_insert_with(new)).clone()
    }

    pub(crate) fn count_in_steps_of(&self, step: u64) {
        self.step.set(step);
    }

    /// These counters among `all` the others.
    pub(crate) fn list(&self, mut all: BTreeMap<String, u64>) -> Vec<(String, u64)> {
        for (prefix, scope) in self.scopes.borrow().iter() {
            let mut add = |name: &str, count| {
                *all.entry(format!("{prefix}.{name}")).or_default() += count;
            };
            let counts = NAMES.iter().zip(scope.counts.iter().map(Cell::get));
            for (name, count) in counts.filter(|(_, count)| *count > 0) {
                add(name, count);
            }
            for (status, count) in scope.statuses.borrow().iter() {
                add(&format!("upstream_rq_{status}"), *count);
                add(&format!("upstream_rq_{}xx", status / 100), *count);
            }
        }
        all.into_iter().collect()
    }

    /// Counters go with the last part that counts into them.
    pub(crate) fn drop_unused(&self) {
        self.scopes
            .borrow_mut()
            .retain(|_, scope| Rc::strong_count(scope) > 1);
    }
}
