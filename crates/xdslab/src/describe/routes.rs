//! The VirtualServices that are for a Service or send to it, and what each route means for the pod.

use foldhash::HashSet;
use manifest::Resource;
use source::Span;
use translate::{ClusterName, Outcome, Part, Service, Translation};
use xds::Node;

use super::{Sheet, title};
use crate::config::{credit, route_path, text};
use crate::explain::percentage;

const KIND: &str = "VirtualService";

/// An HTTP route or a TCP filter chain.
struct Route<'a> {
    node: &'a Node,
    /// What names its clusters.
    action: Option<&'a Node>,
    /// The host whose requests it takes. Empty if its listener does not tell.
    host: &'a str,
}

pub(super) fn describe(
    sheet: &mut Sheet,
    service: &Service,
    own_subsets: &[&str],
    seen: &Translation,
) {
    let mut found: Vec<(&Resource, Option<Span>, String)> = Vec::new();
    // A route is repeated for each port of its host.
    let mut told = HashSet::default();
    for route in routes(service, seen) {
        if let Some(effect) = effect(&route, service, own_subsets)
            && let Some(owner) = sheet.credited(KIND, route.node)
            && told.insert((route.node.origin.span(), effect.clone()))
        {
            found.push((
                owner,
                route.node.origin.span(),
                format!("{} {effect}", label(route.node)),
            ));
        }
    }
    if found.is_empty() {
        sheet.say(
            1,
            None,
            "No VirtualService routes it, so its requests go to any of its ready pods".to_owned(),
        );
    }
    let mut applied = Vec::new();
    while let Some(&(owner, ..)) = found.first() {
        applied.push(owner.meta.name.span);
        sheet.say(1, Some(owner.meta.name.span), title(owner));
        for (_, span, text) in found.extract_if(.., |(other, ..)| other.span == owner.span) {
            sheet.say(2, span, text);
        }
    }
    for fate in &seen.fates {
        if let (Part::Host(host), Outcome::LeftOut(reason)) = (&fate.part, &fate.outcome)
            && *host == service.host
            && told.insert((Some(fate.span), String::new()))
        {
            let partly = if applied.contains(&fate.resource.span) {
                "partly "
            } else {
                ""
            };
            sheet.say(
                1,
                Some(fate.span),
                format!("{} is {partly}left out: {reason}", fate.resource),
            );
        }
    }
}

fn routes<'a>(service: &'a Service, seen: &'a Translation) -> Vec<Route<'a>> {
    let mut routes = Vec::new();
    for table in &seen.snapshot.routes {
        for host in table.each("virtual_hosts") {
            let named = text(host, "name").rsplit_once(':');
            let (name, port) = named.unwrap_or_default();
            // istiod copies a VirtualService to port 80 even if its Service has no such port.
            if name == service.host && port.parse().is_ok_and(|it| service.port(it).is_none()) {
                continue;
            }
            for node in host.each("routes") {
                routes.push(Route {
                    node,
                    action: node.get("route"),
                    host: name,
                });
            }
        }
    }
    for listener in &seen.snapshot.listeners {
        let dialled = xds::listener_address(listener).map(|address| address.ip());
        let is_own = dialled.is_some() && dialled == service.cluster_ip;
        let host = if is_own { &service.host } else { "" };
        for (_, node) in xds::filter_chains(listener) {
            let action = xds::terminal(node);
            routes.push(Route { node, action, host });
        }
    }
    routes.retain(|route| credit(route.node).is_some());
    routes
}

fn label(route: &Node) -> String {
    match (text(route, "name"), route.get("match")) {
        (_, None) => "A TCP or TLS route".to_owned(),
        ("", _) => format!("The route for {}", route_path(route)),
        (name, _) => format!("Route \"{name}\""),
    }
}

/// `None` if the route has nothing to do with the Service.
fn effect(route: &Route, service: &Service, own_subsets: &[&str]) -> Option<String> {
    let is_for_service = route.host == service.host;
    let Some(action) = route.action else {
        return is_for_service.then(|| "answers by itself, and reaches no pod".to_owned());
    };
    let mut targets = Vec::from_iter(action.text("cluster").map(|name| (name.as_str(), 1)));
    for target in action.each("weighted_clusters.clusters") {
        targets.push((text(target, "name"), target.int("weight").unwrap_or(0)));
    }
    let total: i64 = targets.iter().map(|(_, weight)| weight).sum();
    let (mut parts, mut is_relevant) = (Vec::new(), is_for_service);
    for (name, weight) in targets {
        let cluster = ClusterName::parse(name)?;
        is_relevant |= cluster.host == service.host;
        let whither = match cluster.subset.as_str() {
            _ if cluster.host != service.host => cluster.host.to_string(),
            "" => "the whole Service (with this pod)".to_owned(),
            subset if own_subsets.contains(&subset) => format!("subset {subset} (with this pod)"),
            subset => format!("subset {subset}"),
        };
        parts.push(format!(
            "{} to {whither}",
            percentage(weight as f64 / total.max(1) as f64)
        ));
    }
    let whose = match route.host {
        host if is_for_service || host.is_empty() => String::new(),
        host => format!("takes requests for {host}, and "),
    };
    is_relevant.then(|| format!("{whose}sends {}", parts.join(", ")))
}
