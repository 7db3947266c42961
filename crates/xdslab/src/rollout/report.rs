//! What a run has come to: tallies, and the stretches in which requests failed.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{ProxyStatus, Push, Run, Sent};
use crate::lab::{pod_name, proxy_name};

/// Failures this close are one stretch, as when only a share of the requests takes a broken route.
const SAME_STRETCH: Duration = Duration::from_millis(50);

/// A stretch of failures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// When its first and its last failed request were sent.
    pub from: Duration,
    pub to: Duration,
    /// The number of the first.
    pub first: usize,
    /// How many failed.
    pub requests: u64,
    /// How many of those had each flag, in the order in which the flags came.
    pub flags: Vec<(String, u64)>,
}

/// In milliseconds, as in `1523ms` or `2.5ms`.
pub fn spell_time(time: Duration) -> String {
    let exact = format!(
        "{}.{:06}",
        time.as_millis(),
        time.subsec_nanos() % 1_000_000
    );
    format!("{}ms", exact.trim_end_matches('0').trim_end_matches('.'))
}

impl Run {
    /// The stretches of failures so far.
    pub fn windows(&self) -> Vec<Window> {
        let mut windows: Vec<Window> = Vec::new();
        let mut follows_failure = false;
        for (number, sent) in self.requests().iter().enumerate() {
            let goes_on = |it: &Window| follows_failure || sent.at - it.to <= SAME_STRETCH;
            if sent.failed && !windows.last().is_some_and(goes_on) {
                windows.push(Window {
                    from: sent.at,
                    to: sent.at,
                    first: number,
                    requests: 0,
                    flags: Vec::new(),
                });
            }
            if let Some(window) = windows.last_mut().filter(|_| sent.failed) {
                (window.to, window.requests) = (sent.at, window.requests + 1);
                count_flags(&mut window.flags, sent);
            }
            follows_failure = sent.failed;
        }
        windows
    }

    /// What `xdslab rollout -o json` prints.
    pub fn to_json(&self) -> Value {
        let (mut statuses, mut flags) = (Vec::new(), Vec::new());
        for sent in self.requests() {
            count(&mut statuses, sent.status.to_string());
            count_flags(&mut flags, sent);
        }
        let window = |it: &Window| {
            let (from, to) = (spell_time(it.from), spell_time(it.to));
            json!({"from": from, "to": to, "flags": tally(&it.flags), "requests": it.requests})
        };
        let mut report = json!({
            "statuses": tally(&statuses),
            "flags": tally(&flags),
            "windows": Vec::from_iter(self.windows().iter().map(window)),
            "pushes": Vec::from_iter(self.pushes().iter().map(push)),
            "proxyStatus": Map::from_iter(self.proxy_status().iter().filter_map(row)),
        });
        if self.requests().iter().any(|it| it.uncertain) {
            report["uncertain"] = true.into();
        }
        report
    }
}

fn count_flags(counts: &mut Vec<(String, u64)>, sent: &Sent) {
    if !sent.flags.is_empty() {
        count(counts, sent.flags.to_string());
    }
}

fn count(counts: &mut Vec<(String, u64)>, key: String) {
    match counts.iter_mut().find(|(known, _)| *known == key) {
        Some((_, count)) => *count += 1,
        None => counts.push((key, 1)),
    }
}

fn tally(counts: &[(String, u64)]) -> Map<String, Value> {
    let entry = |(key, count): &(String, u64)| (key.clone(), Value::from(*count));
    counts.iter().map(entry).collect()
}

fn push(push: &Push) -> Value {
    let mut fields = json!({
        "at": spell_time(push.sent),
        "proxy": proxy_name(push.pod.as_deref()),
        "type": push.xds_type.name(),
        "version": push.version.as_str(),
        "accepted": push.accepted(),
        "applied": push.applied.map(spell_time),
    });
    if let Some(rejection) = push.rejections.first() {
        fields["error"] = rejection.message.as_str().into();
    }
    fields
}

fn row(status: &ProxyStatus) -> Option<(String, Value)> {
    let cells = ProxyStatus::COLUMNS.iter().zip(status.states?);
    let cells = cells.map(|(of, state)| (of.name().to_owned(), Value::from(state.name())));
    Some((pod_name(&status.pod), Map::from_iter(cells).into()))
}
