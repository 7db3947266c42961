//! What a scenario's requests ask of the mesh, which decides some of what is assumed.

use std::collections::BTreeSet;

use sim::Url;
use translate::Settings;
use translate::assume::{CLIENT, ServiceName, Usage};

use crate::{Request, Scenario};

/// `home` is the namespace of a sender that is named without one.
pub(super) fn usage(scenario: &Scenario, home: &str, settings: &Settings) -> Usage {
    let mut usage = Usage::default();
    let own_senders = scenario.requests.iter().flat_map(|request| &request.from);
    for sender in scenario.from.iter().chain(own_senders) {
        if let (namespace, CLIENT) = split(sender, home) {
            usage.clients.push(namespace.into());
        }
    }
    for request in &scenario.requests {
        let sender = request.from.as_ref().or(scenario.from.as_ref());
        let namespace = sender.map_or(home, |sender| split(sender, home).0);
        usage.calls.extend(calls(request, namespace, settings));
    }
    usage
}

/// The ports that requests go to.
pub(super) fn ports(scenario: &Scenario) -> BTreeSet<u16> {
    let urls = scenario.requests.iter().map(|it| it.url.parse::<Url>());
    urls.filter_map(|url| Some(url.ok()?.port)).collect()
}

fn split<'a>(sender: &'a str, home: &'a str) -> (&'a str, &'a str) {
    sender.split_once('/').unwrap_or((home, sender))
}

/// The Services that the URL, or a `host` header, may mean.
fn calls(request: &Request, namespace: &str, settings: &Settings) -> Vec<(ServiceName, u16)> {
    let Ok(url) = request.url.parse::<Url>() else {
        return Vec::new();
    };
    let headers = request.headers.iter();
    let overrides = headers
        .filter(|(name, _)| name.eq_ignore_ascii_case("host"))
        .filter_map(|(_, value)| Some(sim::split_authority(value.trim()).ok()?.0));
    overrides
        .chain([url.host])
        .flat_map(|host| sim::service_hosts(&host, namespace, settings))
        .filter(|full| full.contains('.'))
        .filter_map(|full| Some((ServiceName::of_host(&full, namespace, settings)?, url.port)))
        .collect()
}
