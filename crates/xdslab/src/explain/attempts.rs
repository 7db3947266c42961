//! The stage that tries endpoints: each attempt and retry, on a time axis.

use std::time::Duration;

use engine::trace::{AttemptResult, RetryDecision};
use engine::{Event, Step};

use super::words::{counted, duration};
use super::{Atlas, Mark, Row, Stage, balancing};

pub(super) fn stage(steps: &[Step], atlas: &Atlas) -> Option<Stage> {
    let times: Vec<(Duration, Duration)> = (steps.iter())
        .filter_map(|step| match step.event {
            Event::Attempt { start, end, .. } => Some((start, end)),
            _ => None,
        })
        .collect();
    let whole = times
        .first()
        .zip(times.last())
        .map(|(first, last)| (first.0, last.1));
    let (begin, finish) = whole.unwrap_or_default();
    let mut rows: Vec<Row> = Vec::new();
    for step in steps {
        rows.extend(row(step, (begin, finish), atlas));
    }
    let last = rows
        .iter()
        .rfind(|row| row.link.node.is_some())
        .or(rows.last())?;
    let mut head = Row {
        label: "Endpoint".to_owned(),
        during: None,
        ..last.clone()
    };
    if times.len() > 1 {
        let (count, took) = (times.len() as u64, duration(finish.saturating_sub(begin)));
        head.text = format!(
            "{} in {took}; at the last, {}",
            counted(count, "attempt"),
            head.text
        );
    } else if rows.len() == 1 {
        rows.clear();
    }
    Some(Stage {
        head,
        rows,
        open: true,
    })
}

fn row(step: &Step, (begin, finish): (Duration, Duration), atlas: &Atlas) -> Option<Row> {
    let line = atlas.line_link(step.origin);
    Some(match &step.event {
        Event::Attempt {
            number,
            cluster,
            endpoint,
            start,
            end,
            result,
            ..
        } => {
            let (mark, outcome) = outcome(*result);
            let took = match end.saturating_sub(*start) {
                took if took < Duration::from_millis(10) => String::new(),
                took => format!(" after {}", duration(took)),
            };
            let text = format!("{} {outcome}{took}", atlas.endpoint_title(endpoint));
            let whole = finish.saturating_sub(begin);
            let along = |time: &Duration| time.saturating_sub(begin).div_duration_f64(whole);
            Row {
                during: (!whole.is_zero()).then(|| (along(start), along(end))),
                link: atlas.link(atlas.endpoint_id(cluster, endpoint), step.origin),
                ..Row::new(mark, format!("Attempt {number}"), text)
            }
        }
        Event::Retry { decision } => retry_row(decision).linked(line),
        Event::Timeout { limit, per_try } => {
            let whose = if *per_try {
                "each attempt's"
            } else {
                "the request's"
            };
            let text = format!("{whose} limit of {} ran out", duration(*limit));
            Row::new(Mark::Failed, "Timeout", text).linked(line)
        }
        event => balancing::row(event, atlas)?.linked(line),
    })
}

fn outcome(result: AttemptResult) -> (Mark, String) {
    let failure = match result {
        AttemptResult::Status(status @ 500..) => {
            return (Mark::Failed, format!("answered {status}"));
        }
        AttemptResult::Status(status) => return (Mark::Taken, format!("answered {status}")),
        AttemptResult::Connected => return (Mark::Taken, "took the connection".to_owned()),
        AttemptResult::Refused => "refused the connection",
        AttemptResult::HandshakeFailed => "did not finish the TLS handshake",
        AttemptResult::Reset => "closed the connection without an answer",
        AttemptResult::PerTryTimeout | AttemptResult::Timeout => "had not answered",
        AttemptResult::Abandoned => "had not answered when the client hung up",
    };
    (Mark::Failed, failure.to_owned())
}

fn retry_row(decision: &RetryDecision) -> Row {
    let reason = match decision {
        RetryDecision::Retry {
            condition,
            retry,
            limit,
            back_off,
        } => {
            let text = format!(
                "on {condition}, after a back-off of {}",
                duration(*back_off)
            );
            return Row::new(Mark::Plain, format!("Retry {retry} of {limit}"), text);
        }
        RetryDecision::NoPolicy => "the route has no retry policy".to_owned(),
        RetryDecision::NotCovered { retry_on } => {
            format!("the route retries only on {}", retry_on.replace(',', ", "))
        }
        RetryDecision::Exhausted { limit } => {
            format!(
                "the limit of {} is reached",
                counted((*limit).into(), "retry")
            )
        }
    };
    Row::new(Mark::NotTried, "No retry", reason)
}
