//! Turns an example into a request that can be sent, and confirms it in both versions.

use std::net::IpAddr;

use analyze::proof::Budget;
use engine::trace::{Event, Verdict};
use smol_str::SmolStr;
use translate::ClusterName;
use xds::Node;

use super::Change;
use super::doors::Door;
use super::overlap::covers;
use super::side::{Side, each_text};
use crate::explain::{Lines, Story};
use crate::reach::Way;
use crate::{Lab, Outcome, Request};

pub(super) const OUT_OF_STEPS: &str =
    "The search reached its limit of steps, so some routes were not compared.";

/// A class of request that the configuration says should change.
pub(super) struct Class {
    /// The same for the same change in another proxy.
    pub key: String,
    pub title: String,
    pub differences: Vec<String>,
    /// Ways to send one, the plainest first.
    pub requests: Vec<Request>,
    pub stops: [Stop; 2],
    pub lines: Option<Lines>,
    /// The size of the proxy, which starts afresh for each request.
    pub cost: usize,
}

/// Where a request must come to, in the first proxy.
pub(super) enum Stop {
    /// A table, a virtual host in it, and its route or none.
    Route(SmolStr, usize, Option<usize>),
    /// A listener and its filter chain.
    Chain(SmolStr, Option<usize>),
    Elsewhere,
}

impl Class {
    /// Or else why the class stays undecided.
    pub fn confirm(self, labs: &mut [Lab; 2], budget: &mut Budget) -> Result<Change, String> {
        for witness in self.requests {
            budget.spend(20_000 + 200 * self.cost).ok_or(OUT_OF_STEPS)?;
            let mut send = |at: usize| {
                labs[at].restart();
                labs[at]
                    .send(&witness)
                    .ok()
                    .filter(|it| self.stops[at].is_reached(it))
            };
            if let (Some(before), Some(after)) = (send(0), send(1)) {
                return Ok(Change {
                    stories: [Story::of(&before, &labs[0]), Story::of(&after, &labs[1])],
                    class: self.title,
                    differences: self.differences,
                    lines: self.lines,
                    witness,
                    before,
                    after,
                });
            }
        }
        let (title, differences) = (self.title, self.differences.join("; "));
        Err(format!(
            "{title} may change ({differences}), but no request was found that shows it."
        ))
    }
}

impl Stop {
    fn is_reached(&self, outcome: &Outcome) -> bool {
        let steps = outcome
            .journey
            .hops
            .first()
            .map_or(&[][..], |hop| &hop.handled.trace);
        let events = || steps.iter().map(|step| &step.event);
        match self {
            Stop::Route(name, host, route) => {
                let taken = events().find_map(|event| match event {
                    Event::Route { id, verdict: Verdict::Matched, .. } => Some(id.route),
                    _ => None,
                });
                taken == *route && events().any(|event| {
                    matches!(event, Event::VirtualHost { table, matched: Some(it), .. } if table == name && it.index == *host)
                })
            }
            Stop::Chain(name, index) => events().any(|event| {
                matches!(event, Event::FilterChain { listener, chosen: Some(it), .. } if listener == name && it.index == *index)
            }),
            Stop::Elsewhere => true,
        }
    }
}

/// The name that a person would type.
pub(super) fn plainest(names: &[SmolStr]) -> &str {
    let oddness = |name: &&SmolStr| {
        (
            name.starts_with(|it: char| !it.is_ascii_alphabetic()),
            name.contains(':'),
            name.ends_with('.'),
            usize::MAX - name.len(),
        )
    };
    names.iter().min_by_key(oddness).map_or("", |name| name)
}

/// Ways to send `example` in by `door`: to its own host, or to another with a `host` header.
pub(super) fn requests(
    example: &engine::Request,
    door: &Door,
    side: &Side,
    hosts: &[Option<&Node>; 2],
) -> Vec<Request> {
    let port = side.atlas.outer_port(door.address.port());
    let own = sim::split_authority(&example.authority).map(|(host, _)| host.to_string());
    let domains = hosts
        .iter()
        .flatten()
        .flat_map(|it| it.each("domains").first()?.as_text());
    let names = own
        .into_iter()
        .chain(domains.map(|it| it.replace('*', "any")))
        .chain(door_hosts(door, side));
    let mut requests = Vec::new();
    for name in names {
        let way = way(door, &name, port, side);
        if name == example.authority {
            requests.push(way.request(example, &name));
        }
        requests.push(way.request(example, ""));
    }
    requests
}

/// Ways to open a connection by `door`.
pub(super) fn connections(door: &Door, side: &Side) -> Vec<Request> {
    let port = side.atlas.outer_port(door.address.port());
    let bare = engine::Request::new("GET", "", "/", Default::default());
    let dial = |name: String| match door.has_tls() || door.is_http() {
        true => way(door, &name, port, side).request(&bare, ""),
        false => Request::get(format!("tcp://{name}:{port}")),
    };
    door_hosts(door, side).into_iter().map(dial).collect()
}

fn way(door: &Door, host: &str, port: u16, side: &Side) -> Way {
    let (scheme, usual) = if door.has_tls() {
        ("https", 443)
    } else {
        ("http", 80)
    };
    // Without a port, a standalone proxy would choose the listener itself.
    let address = match port == usual && side.atlas.standalone.is_none() {
        true => host.to_owned(),
        false => format!("{host}:{port}"),
    };
    let demand = door
        .chain
        .flag("transport_socket.typed_config.require_client_certificate");
    Way {
        sni: door
            .server_name
            .filter(|own| !covers(own, host))
            .map(|it| it.replace('*', "any")),
        needs_certificate: demand == Some(true),
        ..Way::to(scheme, address)
    }
}

/// Host names and addresses that may lead to `door`.
fn door_hosts(door: &Door, side: &Side) -> Vec<String> {
    let ranges = door.chain.each("filter_chain_match.prefix_ranges").iter();
    let ranged = ranges.filter_map(|it| it.text("address_prefix")?.parse::<IpAddr>().ok());
    let mut hosts: Vec<_> = door
        .server_name
        .map(|it| it.replace('*', "any"))
        .into_iter()
        .collect();
    for ip in ranged
        .take(1)
        .chain(Some(door.address.ip()).filter(|it| !it.is_unspecified()))
    {
        let ip = side.original(ip);
        hosts.extend(side.atlas.mesh.service_at(ip).map(|it| it.host.to_string()));
        hosts.push(if ip.is_ipv6() {
            format!("[{ip}]")
        } else {
            ip.to_string()
        });
    }
    if let Some(terminal) = door.terminal.filter(|_| !side.atlas.is_gateway()) {
        each_text(terminal, &mut |_, text| {
            let host = ClusterName::parse(text).map(|it| it.host.replace('*', "any"));
            hosts.extend(host.filter(|host| !hosts.contains(host)));
        });
    }
    hosts.push("example.com".to_owned());
    hosts
}
