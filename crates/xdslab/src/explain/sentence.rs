//! The verdict: a request's way, and where it failed, in one sentence.

use engine::trace::Verdict;
use engine::{Address, Event, Step};
use sim::{App, Hop, Journey, Side};

use super::filter_chains::server_names;
use super::words::{counted, duration};
use super::{Atlas, flag_words};

/// `culprit` is the hop that made it fail.
pub(super) fn sentence(
    journey: &Journey,
    atlases: &[Atlas],
    culprit: Option<usize>,
    is_tls_mismatch: bool,
) -> String {
    let app = journey.arrival.as_ref().map(|it| app_title(&it.app));
    let Some((first, atlas)) = journey.hops.first().zip(atlases.first()) else {
        return match app {
            Some(app) => format!("straight from {app}, with no proxy on the way"),
            None => "before any proxy saw the request".to_owned(),
        };
    };
    // A ClusterIP that the first proxy dialled led to a pod, even if its app never heard of it.
    let server = journey.hops.last().filter(|hop| hop.side == Side::Server);
    let server = server.and_then(|hop| Some(hop.envoy.pod.as_ref()?.name.to_string()));
    let trail = trail(first, atlas, app.or(server));
    let mut sentence = match (trail.is_empty(), atlas.pod) {
        (true, None) => "from Envoy itself".to_owned(),
        (true, Some(pod)) if pod.is_gateway() => format!("from the gateway {}", pod.name),
        (true, Some(pod)) => format!("from the sidecar of {}", pod.name),
        (false, _) => format!("via {}", trail.join(" → ")),
    };
    let log = &first.handled.log;
    if log.attempts > 1 {
        sentence += &format!(", after {}", counted(log.attempts.into(), "attempt"));
    }
    let took = journey.answer.ended.saturating_sub(journey.started);
    if took.as_millis() >= 100 {
        sentence += &format!(", in {}", duration(took));
    }
    let blamed = culprit.and_then(|index| journey.hops.get(index));
    let is_named = trail.is_empty() && culprit == Some(0);
    if let Some(hop) = blamed.filter(|_| atlas.pod.is_some() && !is_named) {
        sentence += match hop.side {
            Side::Client => ", failed by the client's sidecar",
            Side::Server => ", failed by the server's sidecar",
            Side::Gateway => ", failed by the gateway",
        };
    }
    let steps = &blamed.unwrap_or(first).handled.trace;
    if let Some(refusal) = steps.iter().find_map(super::access::refusal) {
        sentence += &format!(": {refusal}");
    }
    if is_tls_mismatch {
        sentence += ": the two ends disagree about TLS";
    }
    // The server logs a mismatch as "no route", while the client's flag is what people see.
    let flags = blamed
        .filter(|_| !is_tls_mismatch)
        .unwrap_or(first)
        .handled
        .log
        .flags;
    if !flags.is_empty() {
        let flags: Vec<_> = flags.iter().map(flag_words).collect();
        sentence += &format!(" ({})", flags.join("; "));
    }
    sentence
}

/// The choices that the first proxy made, and where they led.
fn trail(first: &Hop, atlas: &Atlas, app: Option<String>) -> Vec<String> {
    let (log, steps) = (&first.handled.log, &first.handled.trace);
    let mut trail: Vec<String> = match first.side {
        // A server's one route is no choice.
        Side::Server => vec!["the server's sidecar alone".to_owned()],
        Side::Client | Side::Gateway => steps.iter().filter_map(|it| waypoint(it, atlas)).collect(),
    };
    // The address behind a name is made up, so the name says more.
    let app =
        app.filter(|_| atlas.pod.is_some() || !matches!(log.endpoint, Some(Address::Name(..))));
    trail.dedup();
    trail.extend(app.or_else(|| log.endpoint.as_ref().map(|it| atlas.endpoint_title(it))));
    trail
}

fn waypoint(step: &Step, atlas: &Atlas) -> Option<String> {
    match &step.event {
        Event::FilterChain {
            listener,
            chosen: Some(chain),
            ..
        } => {
            let names = server_names(atlas.filter_chain(listener, chain.index)?)?;
            Some(format!("server name {names}"))
        }
        Event::Route {
            id,
            name,
            verdict: Verdict::Matched,
            ..
        } => Some(match name {
            Some(name) if name == translate::BLOCK_ALL && atlas.pod.is_some() => {
                "REGISTRY_ONLY, which blocks unknown hosts".to_owned()
            }
            Some(name) if !name.is_empty() => format!("route \"{name}\""),
            _ => format!("route {}", id.route + 1),
        }),
        Event::Cluster { name, .. }
        | Event::ClusterMissing { name }
        | Event::ClusterEmpty { name } => Some(atlas.cluster_title(name)),
        Event::Redirect { location, .. } => Some(format!("redirect to {location}")),
        Event::DirectResponse { .. } => Some("the proxy's own answer".to_owned()),
        _ => None,
    }
}

pub(super) fn app_title(app: &App) -> String {
    match app {
        App::Pod(pod) => pod.name.to_string(),
        App::Outside(address) => address.to_string(),
    }
}
