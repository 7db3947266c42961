//! Retry policies: Istio's default, and what a rule makes of it.

use manifest::{HttpRetry, Text};
use xds::{Message, Node, Origin};

use crate::emit::proto::{any, extension, filled, only};

const DEFAULT: Origin = Origin::Default(&"Istio's default retry policy");
const BY_STATUS: &str = "retriable-status-codes";

pub(super) struct Retries<'a> {
    for_mesh: Option<&'a HttpRetry>,
    default: Option<Node>,
    conditions: Node,
    other_hosts: Node,
}

impl<'a> Retries<'a> {
    /// The mesh's policy stands in for a missing `retries` as a whole, and fills no gaps in one.
    pub(super) fn new(for_mesh: Option<&'a HttpRetry>) -> Self {
        let conditions =
            format!("connect-failure,refused-stream,unavailable,cancelled,{BY_STATUS}");
        let conditions = Node::from(conditions).because(DEFAULT);
        let previous = any!("envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate");
        let previous = extension("envoy.retry_host_predicates.previous_hosts", previous);
        let other_hosts = Node::list([previous]).because(DEFAULT);
        let default = base(conditions.clone(), 2.into(), Some(other_hosts.clone()));
        let mut retries = Retries {
            for_mesh,
            default: Some(default.because(DEFAULT)),
            conditions,
            other_hosts,
        };
        retries.default = retries.policy(for_mesh);
        retries
    }

    /// `None` turns retries off, as does any `retries` that has no `attempts`.
    pub(super) fn policy(&self, written: Option<&HttpRetry>) -> Option<Node> {
        match written {
            Some(written) => self.written(written, Some(self.other_hosts.clone())),
            None => self.default.clone(),
        }
    }

    /// Like `policy`, for a route that hashes: unless told otherwise, a retry keeps its endpoint.
    pub(super) fn sticky(&self, written: Option<&HttpRetry>) -> Option<Node> {
        match written.or(self.for_mesh) {
            Some(written) => self.written(written, None),
            None => Some(base(self.conditions.clone(), 2.into(), None).because(DEFAULT)),
        }
    }

    fn written(&self, written: &HttpRetry, other_hosts: Option<Node>) -> Option<Node> {
        let attempts = written.attempts.as_ref().filter(|count| count.value > 0)?;
        let (conditions, statuses) = match filled(&written.retry_on) {
            Some(list) => split_statuses(list),
            None => (self.conditions.clone(), None),
        };
        let other_hosts = match &written.retry_ignore_previous_hosts {
            Some(on) => on.then(|| self.other_hosts.clone().because(on.span)),
            None => other_hosts,
        };
        let remote = (written.retry_remote_localities.as_ref())
            .and_then(|on| on.then(|| other_localities().because(on.span)));
        let back_off = (written.backoff.as_ref())
            .map(|interval| only("base_interval", interval).because(interval.span));
        let policy = base(conditions, attempts.into(), other_hosts)
            .set_some("per_try_timeout", written.per_try_timeout.as_ref())
            .set_some("retry_priority", remote)
            .set_some("retriable_status_codes", statuses)
            .set_some("retry_back_off", back_off);
        Some(policy.because(written.span))
    }
}

fn base(conditions: Node, retries: Node, host_predicates: Option<Node>) -> Message {
    let picks = Node::from(5).because(DEFAULT);
    only("retry_on", conditions)
        .set("num_retries", retries)
        .set_some("retry_host_predicate", host_predicates)
        .set("host_selection_retry_max_attempts", picks)
}

/// `retryOn` mixes conditions and statuses, which Envoy takes in separate fields.
fn split_statuses(list: &Text) -> (Node, Option<Node>) {
    let mut names = Vec::new();
    let mut statuses = Vec::new();
    for entry in list.split(',').map(str::trim).filter(|one| !one.is_empty()) {
        match entry.parse::<u16>() {
            Ok(status) => statuses.push(status),
            Err(_) => names.push(entry),
        }
    }
    let mut conditions = names.join(",");
    if !statuses.is_empty() && !names.contains(&BY_STATUS) {
        // istiod writes the comma even when nothing stands before it.
        conditions = format!("{conditions},{BY_STATUS}");
    }
    let statuses = (!statuses.is_empty()).then(|| Node::list(statuses).because(list.span));
    (Node::from(conditions).because(list.span), statuses)
}

fn other_localities() -> Message {
    let config =
        any!("envoy.extensions.retry.priority.previous_priorities.v3.PreviousPrioritiesConfig")
            .set("update_frequency", 2);
    extension("envoy.retry_priorities.previous_priorities", config)
}
