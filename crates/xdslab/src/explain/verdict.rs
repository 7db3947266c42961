//! A request's story as a whole: the verdict, what it rests on, and the hops.

use engine::{Event, Reply, Step};
use sim::Arrival;

use super::dead_ends::{dead_end, not_http};
use super::sentence::{app_title, sentence};
use super::{Atlas, Mark, Row, Stage, Story, access, causes, caveats, culprit, stages, tls_faults};
use crate::{Lab, LabError, Outcome};

impl Story {
    /// For a burst, the story of its first request.
    pub fn of(outcome: &Outcome, lab: &Lab) -> Story {
        let journey = &outcome.journey;
        let atlases: Vec<_> = journey
            .hops
            .iter()
            .map(|hop| Atlas::of_envoy(lab, &hop.envoy))
            .collect();
        let traces = || {
            journey
                .hops
                .iter()
                .map(|hop| &*hop.handled.trace)
                .zip(&atlases)
        };
        let mut hops: Vec<_> = (journey.hops.iter().zip(&atlases))
            .map(|(hop, atlas)| stages::hop(hop, atlas))
            .collect();
        if let Some(last) = hops.last_mut() {
            last.stages
                .extend(journey.arrival.as_ref().and_then(received));
        }
        for (hop, passed) in hops.iter_mut().zip(&journey.hops) {
            hop.stages.extend(access::log_stage(&passed.handled));
        }
        let crossings = super::ends::crossings(outcome);
        for crossing in &crossings {
            crossing.tell(&mut hops, lab);
        }
        let (status, failed) = status(&journey.answer.reply);
        let culprit = failed.then(|| culprit::of(journey)).flatten();
        if let Some(hop) = culprit.and_then(|index| hops.get_mut(index)) {
            hop.failed = true;
        }
        // An app's own failure is told from the first hop, whose chain has the app as an endpoint.
        let in_a_proxy = || {
            let (hop, atlas) = journey
                .hops
                .iter()
                .zip(&atlases)
                .nth(culprit.unwrap_or(0))?;
            not_http(hop, &outcome.errand, atlas)
                .or_else(|| super::gateway::diagnose(hop, &outcome.errand, atlas, lab))
                .or_else(|| causes::diagnose(&hop.handled.trace, atlas))
        };
        let diagnosis = || {
            journey
                .dead_end
                .as_ref()
                .and_then(|end| dead_end(end, lab))
                .or_else(in_a_proxy)
        };
        let over_tls = || {
            let mismatch = crossings.iter().find(|it| it.is_mismatch());
            (tls_faults::missing_secret(journey, &atlases))
                .or_else(|| Some(tls_faults::mismatch(mismatch?, &atlases, lab)))
        };
        let mut warnings = caveats::warnings(outcome, lab);
        warnings.extend(crossings.iter().filter_map(tls_faults::warning));
        Story {
            status,
            failed,
            verdict: sentence(
                journey,
                &atlases,
                culprit,
                failed && crossings.iter().any(|it| it.is_mismatch()),
            ),
            assumption: caveats::assumption(outcome, lab),
            warnings,
            diagnosis: failed.then(|| over_tls().or_else(diagnosis)).flatten(),
            hops,
            app: journey.arrival.as_ref().map(|it| app_title(&it.app)),
            by_chance: traces().any(|(steps, _)| steps.iter().any(is_chance)),
            reached_a_rule: traces()
                .any(|(steps, atlas)| steps.iter().any(|step| is_written(step, atlas))),
        }
    }

    /// The story of a request that could not be sent.
    pub fn of_error(error: &LabError) -> Story {
        Story {
            status: "Not sent:".to_owned(),
            failed: true,
            verdict: error.to_string(),
            ..Story::default()
        }
    }
}

/// In brief, and whether it is a failure.
pub(crate) fn status(reply: &Reply) -> (String, bool) {
    let word = match reply {
        Reply::Response(response) => {
            &(response.grpc_error()).map_or_else(|| response.status.to_string(), grpc_status)
        }
        Reply::Accepted => "Connected",
        Reply::Closed => "Closed",
        Reply::Refused => "No connection",
        Reply::HandshakeFailed => "TLS failed",
        Reply::TimedOut => "Timed out",
    };
    (word.to_owned(), reply.is_failure())
}

fn grpc_status(code: u32) -> String {
    let name = match code {
        2 => " UNKNOWN",
        4 => " DEADLINE_EXCEEDED",
        7 => " PERMISSION_DENIED",
        8 => " RESOURCE_EXHAUSTED",
        12 => " UNIMPLEMENTED",
        13 => " INTERNAL",
        14 => " UNAVAILABLE",
        16 => " UNAUTHENTICATED",
        _ => "",
    };
    format!("gRPC {code}{name}")
}

fn received(arrival: &Arrival) -> Option<Stage> {
    let request = arrival.request.as_ref()?;
    let line = format!(
        "{} {}, for host {}",
        request.method, request.path, request.authority
    );
    let header = |(name, value)| Row::new(Mark::Plain, "header", format!("{name}: {value}"));
    Some(Stage {
        head: Row::new(Mark::Plain, "App received", line),
        rows: request.headers.iter().map(header).collect(),
        open: false,
    })
}

fn is_chance(step: &Step) -> bool {
    match step.event {
        Event::Fault { chance, .. } | Event::Mirror { chance, .. } => chance < 1.0,
        Event::Split { .. } => true,
        _ => false,
    }
}

fn is_written(step: &Step, atlas: &Atlas) -> bool {
    let Event::VirtualHost {
        table,
        matched: Some(found),
        ..
    } = &step.event
    else {
        return false;
    };
    atlas
        .hosts(table)
        .get(found.index)
        .is_some_and(|host| atlas.is_written_host(table, host))
}
