//! A request's story as a whole: the verdict, what it rests on, and the hops.

use engine::trace::Verdict;
use engine::{Address, Event, Reply, Step};
use sim::{App, Arrival, DeadEnd, Journey, MOST_HOPS};

use super::words::{counted, duration, listed};
use super::{
    Atlas, Diagnosis, Link, Mark, Row, Stage, Story, access, causes, caveats, flag_words, stages,
};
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
        let mut hops: Vec<_> = traces()
            .map(|(steps, atlas)| stages::hop(steps, atlas))
            .collect();
        if let Some(last) = hops.last_mut() {
            last.stages
                .extend(journey.arrival.as_ref().and_then(received));
        }
        for (hop, passed) in hops.iter_mut().zip(&journey.hops) {
            hop.stages.extend(access::log_stage(&passed.handled));
        }
        let (status, failed) = status(&journey.answer.reply);
        let in_a_proxy = || {
            traces()
                .rev()
                .find_map(|(steps, atlas)| causes::diagnose(steps, atlas))
        };
        let diagnosis = || {
            journey
                .dead_end
                .as_ref()
                .and_then(|end| dead_end(end, lab))
                .or_else(in_a_proxy)
        };
        Story {
            status,
            failed,
            verdict: sentence(journey, traces().next()),
            assumption: caveats::assumption(journey, lab),
            warnings: caveats::warnings(outcome, lab),
            diagnosis: failed.then(diagnosis).flatten(),
            hops,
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
        Reply::Response(response) => return (response.status.to_string(), response.status >= 400),
        Reply::Accepted => return ("Connected".to_owned(), false),
        Reply::Closed => "Closed",
        Reply::Refused => "No connection",
        Reply::HandshakeFailed => "TLS failed",
        Reply::TimedOut => "Timed out",
    };
    (word.to_owned(), true)
}

fn sentence(journey: &Journey, first: Option<(&[Step], &Atlas)>) -> String {
    let app = journey
        .arrival
        .as_ref()
        .map(|arrival| app_title(&arrival.app));
    let (Some((steps, atlas)), Some(hop)) = (first, journey.hops.first()) else {
        return match app {
            Some(app) => format!("straight from {app}, with no proxy on the way"),
            None => "before any proxy saw the request".to_owned(),
        };
    };
    let log = &hop.handled.log;
    let mut trail: Vec<String> = steps
        .iter()
        .filter_map(|step| waypoint(step, atlas))
        .collect();
    // The address behind a name is made up, so the name says more.
    let app =
        app.filter(|_| atlas.pod.is_some() || !matches!(log.endpoint, Some(Address::Name(..))));
    trail.dedup();
    trail.extend(app.or_else(|| log.endpoint.as_ref().map(|it| atlas.endpoint_title(it))));
    let mut sentence = match trail.is_empty() {
        true if atlas.pod.is_none() => "from Envoy itself".to_owned(),
        true => format!("from the proxy of {}", atlas.proxy_title()),
        false => format!("via {}", trail.join(" → ")),
    };
    if log.attempts > 1 {
        sentence += &format!(", after {}", counted(log.attempts.into(), "attempt"));
    }
    let took = journey.answer.ended.saturating_sub(journey.started);
    if took.as_millis() >= 100 {
        sentence += &format!(", in {}", duration(took));
    }
    if !log.flags.is_empty() {
        let flags: Vec<_> = log.flags.iter().map(flag_words).collect();
        sentence += &format!(" ({})", flags.join("; "));
    }
    sentence
}

fn waypoint(step: &Step, atlas: &Atlas) -> Option<String> {
    match &step.event {
        Event::Route {
            id,
            name,
            verdict: Verdict::Matched,
            ..
        } => Some(match name {
            Some(name) if !name.is_empty() => format!("route \"{name}\""),
            _ => format!("route {}", id.route + 1),
        }),
        Event::Cluster { name, .. }
        | Event::ClusterMissing { name }
        | Event::ClusterEmpty { name } => Some(atlas.cluster_title(name)),
        Event::Redirect { location, .. } => Some(format!("redirect to {location}")),
        Event::Access(decided) if decided.denied && !decided.shadow => {
            Some("a denial by policy".to_owned())
        }
        Event::DirectResponse { .. } => Some("the proxy's own answer".to_owned()),
        _ => None,
    }
}

fn app_title(app: &App) -> String {
    match app {
        App::Pod(pod) => pod.name.to_string(),
        App::Outside(address) => address.to_string(),
    }
}

fn dead_end(end: &DeadEnd, lab: &Lab) -> Option<Diagnosis> {
    let (cause, service) = match end {
        DeadEnd::UnknownName(name) => (
            format!("DNS knows no Service \"{name}\" from this pod's namespace."),
            None,
        ),
        DeadEnd::NoSuchPort(service, port) => {
            let ports: Vec<_> = service
                .ports
                .iter()
                .map(|port| port.number.to_string())
                .collect();
            (
                format!(
                    "The Service {} has no port {port}, only {}.",
                    service.name,
                    listed(&ports)
                ),
                Some(service),
            )
        }
        DeadEnd::NoReadyPod(service, port) => (
            format!(
                "The Service {} has no ready pod for port {port}.",
                service.name
            ),
            Some(service),
        ),
        DeadEnd::NoMeshIdentity(app) => (
            format!(
                "The proxy began the mesh's mutual TLS, but no sidecar ends it at {}.",
                app_title(app)
            ),
            None,
        ),
        DeadEnd::Loop => (
            format!(
                "The routes form a loop: the request was stopped after {MOST_HOPS} proxies, and \
                 a real mesh would go on."
            ),
            None,
        ),
        DeadEnd::Local(path) => (format!("Nothing is simulated behind {path}."), None),
        DeadEnd::Refused(_) => return None,
    };
    let link = Link {
        node: None,
        lines: service.and_then(|service| lab.lines(service.span)),
    };
    Some(Diagnosis {
        cause,
        link,
        command: None,
    })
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
