//! What became of a run's requests: its windows of failure, and a strip for each outcome.

use std::time::Duration;

use super::clock;
use super::view::{FailureWindow, Strip, Timeline};
use crate::explain::words::counted;
use crate::explain::{flag_words, thousands};
use crate::rollout::{Run, Sent};

/// An app that fails now and then has hundreds. The strips still show each failure.
const MOST_WINDOWS: usize = 6;
/// The share of the axis that a request needs for a mark of its own.
const NARROWEST_MARK: f64 = 0.006;

/// As in `503 NC: no such cluster`.
fn words(sent: &Sent) -> String {
    let status = match sent.status {
        0 if sent.failed => "No answer".to_owned(),
        0 => "Connected".to_owned(),
        200 if sent.failed => "gRPC error".to_owned(),
        status => status.to_string(),
    };
    let flags: Vec<_> = sent.flags.iter().map(flag_words).collect();
    format!("{status} {}", flags.join(", "))
        .trim_end()
        .to_owned()
}

/// From one request to the next.
fn interval(run: &Run) -> Duration {
    run.time_of(1).unwrap_or(run.until())
}

pub(super) fn add_windows(timeline: &mut Timeline, run: &Run) {
    let (sent, windows) = (run.requests(), run.windows());
    for window in windows.iter().take(MOST_WINDOWS) {
        let within = sent
            .iter()
            .skip(window.first)
            .take_while(|it| it.at <= window.to);
        let mut kinds = Vec::new();
        for kind in within.filter(|it| it.failed).map(words) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        let (from, to) = (window.from, run.until().min(window.to + interval(run)));
        let label = format!(
            "✗ {}, for {} from {}",
            kinds.join(" and "),
            clock(to - from),
            clock(from)
        );
        timeline.windows.push(FailureWindow { from, to, label });
    }
    let all = counted(sent.len() as u64, "request");
    timeline.verdict = match windows.iter().map(|it| it.requests).sum() {
        _ if sent.is_empty() => {
            "No request flows. Send one, and it is repeated throughout".to_owned()
        }
        0 => format!("None of {all} failed"),
        failed => format!("{} of {all} failed", thousands(failed)),
    };
    if windows.len() > MOST_WINDOWS {
        timeline.verdict += &format!(
            ", in {} stretches, of which the first are named",
            windows.len()
        );
    }
    if run.pushes().iter().any(|it| !it.rejections.is_empty()) {
        timeline.verdict += ", and an update was rejected";
    }
    timeline.verdict += match sent.iter().any(|it| it.uncertain) {
        true => ". Some met what is not modelled.",
        false => ".",
    };
}

pub(super) fn add_strips(timeline: &mut Timeline, run: &Run) {
    let (axis, strips) = (&timeline.axis, &mut timeline.strips);
    let mut kinds = Vec::new();
    for sent in run.requests() {
        let kind = (sent.status, sent.flags, sent.failed);
        let row = kinds.iter().position(|it| *it == kind).unwrap_or_else(|| {
            kinds.push(kind);
            strips.push(Strip {
                label: words(sent),
                failed: sent.failed,
                requests: 0,
                marks: Vec::new(),
            });
            strips.len() - 1
        });
        let (strip, from) = (&mut strips[row], axis.place(sent.at));
        let to = axis.place(sent.at + interval(run));
        strip.requests += 1;
        match strip.marks.last_mut() {
            Some((_, end)) if to - *end < NARROWEST_MARK => *end = to,
            _ => strip.marks.push((from, to)),
        }
    }
}
