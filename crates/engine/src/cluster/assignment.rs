//! A cluster's endpoints.

use std::net::SocketAddr;
use std::rc::Rc;

use smol_str::SmolStr;
use xds::{Node, Origin};

use crate::Address;
use crate::compile::{Compiler, Config, Gap};

pub(crate) struct Endpoint {
    pub origin: Origin,
    pub address: Address,
    pub hostname: Option<SmolStr>,
    pub weight: u32,
    /// What the cluster's transport socket matches are compared with.
    pub socket_labels: Option<Node>,
}

impl Endpoint {
    pub fn at(address: Address, origin: Origin) -> Endpoint {
        Endpoint {
            origin,
            address,
            hostname: None,
            weight: 1,
            socket_labels: None,
        }
    }

    fn compile(config: Config<'_>) -> Endpoint {
        let address = address(config.child("endpoint.address").unwrap_or(config));
        let resolved_name = match &address {
            Address::Name(name, _) => Some(name.clone()),
            _ => None,
        };
        let metadata = config.at("metadata.filter_metadata");
        Endpoint {
            hostname: config.string("endpoint.hostname").or(resolved_name),
            weight: config.number("load_balancing_weight").unwrap_or(1).max(1),
            socket_labels: metadata
                .and_then(|all| all.get("envoy.transport_socket_match"))
                .cloned(),
            ..Endpoint::at(address, config.origin)
        }
    }
}

/// Reads an `Address` message.
pub(crate) fn address(config: Config<'_>) -> Address {
    let Some(socket) = config.child("socket_address") else {
        let internal = config.string("envoy_internal_address.server_listener_name");
        return Address::Local(internal.unwrap_or(config.word("pipe.path").into()));
    };
    let (host, port) = (
        socket.word("address"),
        socket.number("port_value").unwrap_or(0),
    );
    match host.parse() {
        Ok(ip) => Address::Ip(SocketAddr::new(ip, port)),
        Err(_) => Address::Name(host.into(), port),
    }
}

/// A `ClusterLoadAssignment`.
#[derive(Default)]
pub(crate) struct Assignment {
    pub all: Vec<Rc<Endpoint>>,
    /// The healthy endpoints of the first priority that has any.
    pub healthy: Vec<Rc<Endpoint>>,
    /// How many endpoints that priority has.
    pub priority_size: usize,
    pub localities: usize,
    pub overprovisioning: u32,
    pub gaps: Vec<Gap>,
}

impl Assignment {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Assignment {
        let mark = cx.mark();
        let mut members = Vec::new();
        for group in config.children("endpoints") {
            let priority: u32 = group.number("priority").unwrap_or(0);
            for entry in group.children("lb_endpoints") {
                let health = entry.word("health_status");
                if health == "DEGRADED" {
                    cx.gap(entry.origin, "a degraded endpoint");
                }
                let healthy = matches!(health, "" | "UNKNOWN" | "HEALTHY");
                members.push((priority, healthy, Rc::new(Endpoint::compile(entry))));
            }
        }
        let serving = members.iter().filter(|(_, healthy, _)| *healthy);
        let first = serving.clone().map(|(priority, ..)| *priority).min();
        let in_first = |priority: &u32| first.is_none_or(|first| first == *priority);
        if members.iter().any(|(priority, ..)| !in_first(priority)) {
            cx.gap(config.origin, "failover between priorities");
        }
        if let Some(drops) = config.child("policy.drop_overloads") {
            cx.gap(drops.origin, "drop_overloads");
        }
        let serving = serving.filter(|(priority, ..)| in_first(priority));
        Assignment {
            all: members
                .iter()
                .map(|(.., endpoint)| endpoint.clone())
                .collect(),
            healthy: serving.map(|(.., endpoint)| endpoint.clone()).collect(),
            priority_size: members
                .iter()
                .filter(|(priority, ..)| in_first(priority))
                .count(),
            localities: config.each("endpoints").len(),
            overprovisioning: config
                .number("policy.overprovisioning_factor")
                .unwrap_or(140),
            gaps: cx.gaps_since(mark),
        }
    }
}
