//! What a verdict rests on, and why it may mislead.

use engine::{Event, Step};
use manifest::schema::notation::likely_meant;
use sim::{App, Journey};
use source::{Diagnostic, Level};
use translate::{ClusterName, Service};

use super::words::listed;
use crate::{Lab, Outcome};

fn steps(journey: &Journey) -> impl Iterator<Item = &Step> {
    journey.hops.iter().flat_map(|hop| &hop.handled.trace)
}

/// The Service that the request was routed to, if it is made up.
fn assumed_service<'a>(journey: &Journey, lab: &'a Lab) -> Option<&'a Service> {
    let cluster = ClusterName::parse(journey.hops.first()?.handled.log.cluster.as_ref()?)?;
    let service = lab.network.mesh().service(&cluster.host)?;
    lab.is_assumed(service.span).then_some(service)
}

pub(super) fn assumption(outcome: &Outcome, lab: &Lab) -> Option<String> {
    let both = [
        assumed_input(&outcome.journey, lab),
        outside_name(outcome, lab),
    ];
    both.into_iter()
        .flatten()
        .reduce(|first, second| format!("{first} {second}"))
}

/// A mistyped `name.namespace` looks like any name on the internet, and so gets an answer.
fn outside_name(outcome: &Outcome, lab: &Lab) -> Option<String> {
    let (host, address) = (&outcome.errand.url.host, outcome.dialled?.address.ip());
    let is_made_up = address == sim::OUTSIDE && *host != address.to_string();
    (is_made_up && lab.network.standalone().is_none()).then(|| {
        format!(
            "Assumes that DNS finds {host} outside the cluster, at the made-up address {address}."
        )
    })
}

fn assumed_input(journey: &Journey, lab: &Lab) -> Option<String> {
    let assumed = |step: &&Step| step.origin.span().is_some_and(|span| lab.is_assumed(span));
    if lab.network.standalone().is_some() {
        let parts = steps(journey).filter(assumed).filter_map(part_of_config);
        let mut parts: Vec<_> = parts.collect();
        parts.dedup();
        return (!parts.is_empty()).then(|| format!("Assumes {}.", parts.join(" and ")));
    }
    let pods = steps(journey)
        .filter(assumed)
        .any(|step| matches!(step.event, Event::Attempt { .. }));
    let what = match (assumed_service(journey, lab), pods) {
        (Some(service), true) => format!(
            "that a Service \"{}\" exists, with these pods",
            service.name
        ),
        (Some(service), false) => format!("that a Service \"{}\" exists", service.name),
        (None, true) => "that these pods exist".to_owned(),
        (None, false) => steps(journey)
            .find(assumed)
            .map(|_| "what the assumed tab shows")?
            .to_owned(),
    };
    Some(format!("Assumes {what}."))
}

fn part_of_config(step: &Step) -> Option<&'static str> {
    match step.event {
        Event::Listener { .. } => Some("the listener"),
        Event::Route { .. } => Some("the routes"),
        Event::Cluster { .. } => Some("the cluster"),
        Event::Attempt { .. } => Some("the endpoints"),
        _ => None,
    }
}

/// A URL without a port finds the listener of a standalone proxy by itself.
fn other_port(outcome: &Outcome) -> Option<String> {
    let port = outcome.dialled?.address.port();
    (port != outcome.errand.url.port)
        .then(|| format!("The URL has no port, so it went to the listener on port {port}."))
}

pub(super) fn warnings(outcome: &Outcome, lab: &Lab) -> Vec<String> {
    let journey = &outcome.journey;
    let found = &lab.input.contents.diagnostics;
    let left_out = (!lab.is_stale() && found.iter().any(|it| it.level == Level::Error))
        .then(|| "Part of your YAML has an error and is left out, as a cluster would leave it: see Problems.".to_owned());
    let is_ignored = found.iter().any(|it| it.code == Diagnostic::NOT_MODELLED);
    // An uncertain outcome has a warning that says more.
    let ignored = (is_ignored && !journey.is_uncertain()).then(|| {
        "Part of your YAML is not modelled, so a real mesh may do otherwise: see Problems."
            .to_owned()
    });
    let setting = lab.input.envoy.has_unmodelled_setting().then(|| {
        "A setting of the bootstrap is not modelled, so Envoy may do otherwise: see Problems."
            .to_owned()
    });
    [
        left_out,
        ignored,
        setting,
        other_port(outcome),
        unlikely_app(outcome, lab),
        uncertainty(journey),
        likely_typo(journey, lab),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Apps here take any port and protocol, which real ones do not.
fn unlikely_app(outcome: &Outcome, lab: &Lab) -> Option<String> {
    let arrival = outcome.journey.arrival.as_ref();
    let arrival = arrival.filter(|_| lab.network.standalone().is_none())?;
    let port = arrival.address.port();
    if port == 443 && arrival.request.is_some() && !arrival.over_tls {
        return Some(
            "This is plain HTTP to port 443, where a real server would want TLS.".to_owned(),
        );
    }
    let App::Pod(pod) = &arrival.app else {
        return None;
    };
    let declared = pod.ports.iter().any(|it| it.container_port.value == port);
    (!declared && !pod.ports.is_empty()).then(|| {
        format!(
            "{} does not declare port {port}, so a real app may refuse it.",
            pod.name
        )
    })
}

fn uncertainty(journey: &Journey) -> Option<String> {
    let mut unmodelled = Vec::new();
    for step in steps(journey) {
        if let Event::Unmodelled { what } = &step.event
            && !unmodelled.contains(&what)
        {
            unmodelled.push(what);
        }
    }
    journey.is_uncertain().then(|| match &unmodelled[..] {
        [] => "Uncertain: part of the way is not modelled.".to_owned(),
        some => format!("Uncertain, since xdslab does not model {}.", listed(some)),
    })
}

/// A misspelt host is assumed like any other, and so seems to work.
fn likely_typo(journey: &Journey, lab: &Lab) -> Option<String> {
    let name = &assumed_service(journey, lab)?.name;
    let letters = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    let others = lab
        .network
        .mesh()
        .services()
        .map(|other| other.name.as_str());
    let others: Vec<&str> = others
        .filter(|other| letters(other) != letters(name))
        .collect();
    let meant = likely_meant(name, &others)?;
    Some(format!(
        "Is \"{name}\" a misspelling of \"{meant}\"? In a cluster, an unknown host gives 503."
    ))
}
