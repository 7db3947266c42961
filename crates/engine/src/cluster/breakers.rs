//! Circuit breakers. Requests never overlap, so only a limit of zero is ever reached.

use xds::Origin;

use crate::compile::Config;
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::{Event, Flag};

/// A limit that lets nothing through.
#[derive(Clone, Copy)]
pub(crate) struct Breaker {
    pub origin: Origin,
    field: &'static str,
    counter: Counter,
}

impl Breaker {
    pub fn trip(self, stats: &Scope, run: &mut Run<'_>) {
        stats.count(self.counter);
        run.log.flags.raise(Flag::Overflow);
        run.note(self.origin, || Event::Overflow { limit: self.field });
    }
}

/// Those of one routing priority.
#[derive(Default)]
pub(crate) struct Breakers {
    pub requests: Option<Breaker>,
    pub retries: Option<Breaker>,
    /// For TCP proxies: HTTP may always open one connection to an endpoint.
    pub connections: Option<Breaker>,
}

impl Breakers {
    /// Only the first thresholds for a priority count.
    pub(super) fn compile(cluster: Config<'_>, high: bool) -> Breakers {
        let mut all = cluster.children("circuit_breakers.thresholds");
        let Some(limits) = all.find(|it| (it.word("priority") == "HIGH") == high) else {
            return Breakers::default();
        };
        let zero = |field, counter| {
            let origin = limits.origin_of(field);
            (limits.int(field) == Some(0)).then_some(Breaker {
                origin,
                field,
                counter,
            })
        };
        // A budget replaces `max_retries`.
        let retries = match limits.child("retry_budget") {
            Some(budget) if budget.float("budget_percent.value") >= Some(100.0) => None,
            Some(_) => zero(
                "retry_budget.min_retry_concurrency",
                Counter::RetryOverflows,
            ),
            None => zero("max_retries", Counter::RetryOverflows),
        };
        Breakers {
            requests: zero("max_pending_requests", Counter::PendingOverflows)
                .or(zero("max_requests", Counter::ActiveOverflows)),
            retries,
            connections: zero("max_connections", Counter::ConnectionOverflows),
        }
    }
}
