//! Why a request got no further than a gateway.

use engine::trace::Verdict;
use engine::{Event, Step};
use manifest::Kind;
use sim::{Errand, Hop};
use smol_str::SmolStr;
use translate::{Fate, Outcome, Part, Pod, Reason};
use xds::Node;

use super::words::{listed, shell_word};
use super::{Atlas, Diagnosis, Layer, Link, NodeId};
use crate::Lab;

/// `port` is the pod's.
pub(super) fn no_listener(pod: &Pod, port: u16, lab: &Lab) -> Diagnosis {
    let translation = lab.network.translation(pod);
    let atlas = Atlas::new(lab, Some(pod), &translation, None);
    let fates = || translation.fates.iter();
    let on_port = fates().find_map(|fate| match fate.part {
        Part::Server { pod_port, .. } if pod_port == port => left_out(fate),
        _ => None,
    });
    let elsewhere = fates()
        .filter_map(left_out)
        .find(|(_, reason)| matches!(reason, Reason::OtherGatewayPods { .. }));
    let listeners = translation.snapshot.listeners.iter();
    let open = listeners.filter_map(xds::listener_address);
    let open = Vec::from_iter(open.map(|at| atlas.outer_port(at.port()).to_string()));
    let missed = on_port.or(elsewhere.filter(|_| open.is_empty()));
    let why = match missed {
        Some((fate, reason)) => told(fate, reason),
        None if open.is_empty() => "No Gateway opens a port on it.".to_owned(),
        None => format!("Its Gateways open only {}.", listed(&open)),
    };
    let outer = atlas.outer_port(port);
    let inner = (outer != port).then(|| format!(" ({port} on its pod)"));
    let inner = inner.unwrap_or_default();
    Diagnosis {
        cause: format!("The gateway has no listener for port {outer}{inner}. {why}"),
        link: missed.map_or_else(Link::default, |it| to_text(it, &atlas)),
        command: Some(atlas.command(("listener", "-o short".to_owned()))),
    }
}

/// `None` where a gateway fails as any other proxy does.
pub(super) fn diagnose(hop: &Hop, errand: &Errand, atlas: &Atlas, lab: &Lab) -> Option<Diagnosis> {
    let steps = &hop.handled.trace;
    let is_settled = |step: &Step| match &step.event {
        Event::Route { verdict, .. } => matches!(verdict, Verdict::Matched),
        Event::Access(decided) => decided.denied && !decided.shadow,
        _ => false,
    };
    if hop.side != sim::Side::Gateway || steps.iter().any(is_settled) {
        return None;
    }
    steps.iter().rev().find_map(|step| match &step.event {
        Event::FilterChain {
            listener,
            chosen: None,
            ..
        } => no_filter_chain(listener, errand, atlas),
        Event::VirtualHost {
            table,
            authority,
            matched,
        } => {
            let index = matched.as_ref().map(|found| found.index);
            let found = index.and_then(|index| atlas.hosts(table).get(index));
            if found.is_some_and(|host| !host.each("routes").is_empty()) {
                return None;
            }
            let host = sim::split_authority(authority).ok()?.0;
            let (cause, mut link) = no_host(&host, table, hop, atlas, lab);
            link.node = index.map(|index| atlas.host_id(table, index));
            let view = ("route", format!("--name {}", shell_word(table)));
            let command = Some(atlas.command(view));
            Some(Diagnosis {
                cause,
                link,
                command,
            })
        }
        _ => None,
    })
}

fn no_filter_chain(listener: &str, errand: &Errand, atlas: &Atlas) -> Option<Diagnosis> {
    const LISTED: usize = 6;
    let id = NodeId::new(Layer::Listener, listener);
    let node = atlas.resource(&id)?;
    let chains = node.each("filter_chains").iter();
    let names = chains.flat_map(|chain| chain.each("filter_chain_match.server_names"));
    let mut names = Vec::from_iter(names.filter_map(Node::as_text).cloned());
    if names.len() > LISTED {
        names.truncate(LISTED - 1);
        names.push("others".into());
    }
    let sent = match (errand.url.scheme, errand.server_name()) {
        (sim::Scheme::Https, Some(name)) => format!("The client asked for \"{name}\""),
        (sim::Scheme::Https, None) => "The client named none, whatever its Host header says".into(),
        _ => "The client did not use TLS".to_owned(),
    };
    Some(Diagnosis {
        cause: format!(
            "On this port the gateway picks a server by the name in the TLS handshake (SNI). \
             {sent}, and it serves only {}.",
            listed(&names)
        ),
        link: atlas.link(id, node.origin),
        command: Some(atlas.command(("listener", "-o short".to_owned()))),
    })
}

fn no_host(host: &str, table: &str, hop: &Hop, atlas: &Atlas, lab: &Lab) -> (String, Link) {
    let serves = |name: &&str| {
        let hosts = atlas.hosts(name).iter();
        let hosts = hosts.filter(|it| !it.each("routes").is_empty());
        let mut domains = hosts
            .flat_map(|it| it.each("domains"))
            .filter_map(Node::as_text);
        domains.any(|domain| covers(domain, host))
    };
    let own = atlas.table(table).map(|it| atlas.line_link(it.origin));
    let own = own.unwrap_or_default();
    // As in `https.443.`, which the tables of one port's TLS servers start with.
    let port = table
        .match_indices('.')
        .nth(1)
        .and_then(|(at, _)| table.get(..=at));
    let is_beside = |name: &str| port.is_some_and(|port| name.starts_with(port));
    let others = Vec::from_iter(atlas.table_names().filter(serves));
    if table.starts_with("https.") && others.iter().any(|name| is_beside(name)) {
        let cause = format!(
            "The name in the TLS handshake (SNI) picked one server, and the Host \"{host}\" \
             belongs to another. Each HTTPS server has only its own hosts' routes."
        );
        return (cause, own);
    }
    if !others.is_empty() {
        let cause = format!("The gateway serves \"{host}\" only on another port.");
        return (cause, own);
    }
    let (kind, hosts, parents) = match lab.network.mesh().route_statuses().first() {
        Some(status) => (status.route.kind, "hostnames", "parentRefs"),
        None => ("VirtualService", "hosts", "gateways"),
    };
    if let Some(refused) = unaccepted_route(host, atlas, lab) {
        return refused;
    }
    let lead = format!("No {kind} gives the gateway a route for \"{host}\".");
    let missed = hop.envoy.translation.fates.iter().filter_map(left_out);
    let mut missed = missed.filter(|(fate, _)| is_about(fate, host, lab));
    match missed.next() {
        Some(it) => (format!("{lead} {}", told(it.0, it.1)), to_text(it, atlas)),
        None => (
            format!("{lead} One must have that host in `{hosts}`, and the Gateway in `{parents}`."),
            own,
        ),
    }
}

/// A Gateway API route for `host` that a parent did not take.
fn unaccepted_route(host: &str, atlas: &Atlas, lab: &Lab) -> Option<(String, Link)> {
    for status in lab.network.mesh().route_statuses() {
        let mut resources = lab.input.contents.resources.iter();
        let names = match resources
            .find(|it| it.meta.name.span == status.route.span)
            .map(|it| &it.kind)
        {
            Some(Kind::HttpRoute(route)) => &route.hostnames,
            Some(Kind::GrpcRoute(route)) => &route.hostnames,
            _ => continue,
        };
        if !names.is_empty() && !names.iter().any(|name| covers(name, host)) {
            continue;
        }
        for parent in &status.parents {
            let (span, why) = match &parent.conditions {
                Ok([accepted, _]) if accepted.holds => continue,
                Ok([accepted, _]) => (
                    accepted.span,
                    format!("{} ({})", accepted.words, accepted.reason),
                ),
                Err(why) => (parent.span, why.clone()),
            };
            let cause = format!(
                "{} is not accepted by {}: {why}.",
                status.route, parent.title
            );
            return Some((cause, atlas.line_link(span.into())));
        }
    }
    None
}

/// Whether it is the fate of a VirtualService, or of its host, that stands for `host`.
fn is_about(fate: &Fate, host: &str, lab: &Lab) -> bool {
    let id = &fate.resource;
    let hosts = || {
        let mut resources = lab.input.contents.resources.iter();
        match &resources.find(|it| it.meta.name.span == id.span)?.kind {
            Kind::VirtualService(rules) => Some(&rules.hosts),
            _ => None,
        }
    };
    match &fate.part {
        Part::Host(name) => id.kind != "ServiceEntry" && covers(name, host),
        Part::Whole if id.kind == "VirtualService" => {
            hosts().is_some_and(|hosts| hosts.iter().any(|name| covers(name, host)))
        }
        _ => false,
    }
}

fn covers(pattern: &SmolStr, host: &str) -> bool {
    match pattern.strip_prefix('*') {
        Some(suffix) => host.ends_with(suffix),
        None => pattern.eq_ignore_ascii_case(host),
    }
}

fn left_out(fate: &Fate) -> Option<(&Fate, &Reason)> {
    match &fate.outcome {
        Outcome::LeftOut(reason) => Some((fate, reason)),
        _ => None,
    }
}

fn told(fate: &Fate, reason: &Reason) -> String {
    match fate.part {
        Part::Server { index, .. } => {
            format!(
                "Server {} of {} is left out: {reason}.",
                index + 1,
                fate.resource
            )
        }
        _ => format!("{} is left out: {reason}.", fate.resource),
    }
}

fn to_text((fate, reason): (&Fate, &Reason), atlas: &Atlas) -> Link {
    atlas.line_link(reason.span().unwrap_or(fate.span).into())
}

impl Atlas<'_> {
    pub fn is_gateway(&self) -> bool {
        self.pod.is_some_and(Pod::is_gateway)
    }

    /// The port of a gateway's Service that leads to this port of its pod. Otherwise the same.
    pub fn outer_port(&self, port: u16) -> u16 {
        let gateway = self.pod.filter(|pod| pod.is_gateway());
        let entrances = gateway.map(|pod| self.mesh.entrances(pod));
        let entrance = entrances.into_iter().flatten().find(|it| it.2 == port);
        entrance.map_or(port, |(_, outer, _)| outer)
    }
}
