//! A result's fields. Their names and meanings are a contract with scenarios' `expect`.

use std::collections::BTreeMap;

use engine::{Headers, Log, Reply, Request};
use serde_json::{Map, Value};
use sim::{App, Arrival, Errand, Hop, Journey, Scheme, Tally};
use smol_str::SmolStr;
use translate::Mesh;

use crate::lab::proxy_name;

type Fields = Map<String, Value>;

fn fields<const N: usize>(named: [(&str, Value); N]) -> Fields {
    let named = named.into_iter();
    named
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

pub(super) fn single(errand: &Errand, journey: &Journey) -> Fields {
    let Journey { answer, hops, .. } = journey;
    let mut all = fields([("status", answer.reply.status().into())]);
    if let Some(first) = hops.first() {
        all.extend(logged(&first.handled.log));
    }
    if errand.url.scheme != Scheme::Tcp && (!hops.is_empty() || journey.arrival.is_some()) {
        all.extend(exchange(journey));
    }
    let app = journey.arrival.as_ref().map(|it| it.app.to_string());
    let hops = hops.iter().map(hop).collect();
    all.extend(fields([("app", app.into()), ("hops", hops)]));
    all
}

fn logged(log: &Log) -> Fields {
    let endpoint = log.endpoint.as_ref().map(ToString::to_string);
    fields([
        ("flags", log.flags.to_string().into()),
        ("details", details(log)),
        ("virtualHost", name(&log.virtual_host)),
        ("route", name(&log.route)),
        ("cluster", name(&log.cluster)),
        ("endpoint", endpoint.into()),
        ("attempts", log.attempts.into()),
    ])
}

/// What the apps and the client saw of HTTP.
fn exchange(journey: &Journey) -> Fields {
    let response = match &journey.answer.reply {
        Reply::Response(response) => Some(response),
        _ => None,
    };
    let received = journey.arrival.as_ref().and_then(|it| it.request.as_ref());
    let answered = response.map(|response| headers(&response.headers));
    let mut all = fields([
        ("upstream", received.map(request).into()),
        (
            "mirrors",
            journey.mirrors.iter().filter_map(mirror).collect(),
        ),
        ("responseHeaders", answered.unwrap_or_default().into()),
    ]);
    if let Some(body) = response.and_then(|response| response.body.as_deref()) {
        all.insert("body".to_owned(), body.into());
    }
    all
}

fn hop(hop: &Hop) -> Fields {
    let log = &hop.handled.log;
    fields([
        ("proxy", proxy_name(hop.envoy.pod.as_deref()).into()),
        ("status", log.status.into()),
        ("flags", log.flags.to_string().into()),
        ("details", details(log)),
        ("cluster", name(&log.cluster)),
    ])
}

fn mirror(copy: &Arrival) -> Option<Fields> {
    let request = copy.request.as_ref()?;
    Some(fields([
        ("endpoint", copy.address.to_string().into()),
        ("authority", request.authority.as_str().into()),
        ("path", request.path.as_str().into()),
    ]))
}

fn request(request: &Request) -> Fields {
    fields([
        ("method", request.method.as_str().into()),
        ("authority", request.authority.as_str().into()),
        ("path", request.path.as_str().into()),
        ("headers", headers(&request.headers).into()),
    ])
}

/// Repeats are joined with commas.
fn headers(headers: &Headers) -> Fields {
    let names = headers.iter().map(|(name, _)| name);
    let joined = names.map(|name| (name.to_string(), headers.get(name).into()));
    joined.collect()
}

/// What Envoy adds in braces varies, and is left out.
fn details(log: &Log) -> Value {
    let details = log.details.as_deref().unwrap_or("-");
    details.split('{').next().into()
}

fn name(name: &Option<SmolStr>) -> Value {
    name.as_deref().into()
}

pub(super) fn tallies(tally: &Tally, mesh: &Mesh) -> Fields {
    let endpoints = tally.endpoints.values().flatten();
    let apps = tally.apps.iter();
    let apps = apps.map(|(address, count)| (App::at(mesh, *address), count));
    fields([
        ("statuses", counts(&tally.statuses)),
        ("flags", counts(&tally.flags)),
        ("clusters", counts(&tally.clusters)),
        ("endpoints", counts(endpoints)),
        ("apps", counts(apps)),
    ])
}

/// Keys that read the same are added up.
fn counts<'a>(counted: impl IntoIterator<Item = (impl ToString, &'a u64)>) -> Value {
    let mut sums = BTreeMap::<String, u64>::new();
    for (key, count) in counted {
        *sums.entry(key.to_string()).or_default() += count;
    }
    sums.into_iter().collect()
}
