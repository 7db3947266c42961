//! What a scenario's requests ask of the mesh, which decides some of what is assumed.

use std::collections::BTreeSet;

use sim::Url;
use smol_str::SmolStr;
use translate::Settings;
use translate::assume::{CLIENT, ServiceName, Usage};

use crate::{Lab, Request, Scenario};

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

/// The Services that a request may mean.
fn calls(request: &Request, namespace: &str, settings: &Settings) -> Vec<(ServiceName, u16)> {
    let Ok(url) = request.url.parse::<Url>() else {
        return Vec::new();
    };
    hosts(request, &url, namespace, settings)
        .into_iter()
        .filter(|full| full.contains('.'))
        .filter_map(|full| Some((ServiceName::of_host(&full, namespace, settings)?, url.port)))
        .collect()
}

/// What DNS may complete the URL's host, or a `host` header, to.
fn hosts(request: &Request, url: &Url, namespace: &str, settings: &Settings) -> Vec<SmolStr> {
    let headers = request.headers.iter();
    let overrides = headers
        .filter(|(name, _)| name.eq_ignore_ascii_case("host"))
        .filter_map(|(_, value)| Some(sim::split_authority(value.trim()).ok()?.0));
    overrides
        .chain([url.host.clone()])
        .flat_map(|host| sim::service_hosts(&host, namespace, settings))
        .collect()
}

impl Lab {
    /// The service that a request's URL names, as the sender's DNS would complete it.
    pub(crate) fn service_dialled(&self, request: &Request) -> Option<SmolStr> {
        let mut bare = Request::get(request.url.as_str());
        bare.from.clone_from(&request.from);
        self.services_called(&bare).into_iter().next()
    }

    /// The hosts of the services that a request names, by name or by address.
    pub(crate) fn services_called(&self, request: &Request) -> Vec<SmolStr> {
        let (Ok(url), Ok(sender)) = (request.url.parse(), self.pod(request.from.as_deref())) else {
            return Vec::new();
        };
        let mesh = self.network.mesh();
        let service = |host: &SmolStr| {
            mesh.service(host)
                .or_else(|| mesh.service_at(host.parse().ok()?))
        };
        let hosts = hosts(request, &url, &sender.namespace, mesh.settings());
        hosts
            .iter()
            .filter_map(|it| Some(service(it)?.host.clone()))
            .collect()
    }
}
