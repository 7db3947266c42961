//! A cluster's endpoints.

use std::net::SocketAddr;
use std::rc::Rc;

use smol_str::SmolStr;
use xds::{Node, Origin};

use super::Labels;
use crate::Address;
use crate::compile::{Compiler, Config, Gap};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Health {
    Healthy,
    Degraded,
    Unhealthy,
}

#[derive(Default)]
pub(super) struct Locality {
    /// Region, zone and sub-zone.
    pub name: [SmolStr; 3],
    pub weight: u32,
}

pub(crate) struct Endpoint {
    pub origin: Origin,
    pub address: Address,
    pub hostname: Option<SmolStr>,
    /// What the cluster's transport socket matches are compared with.
    pub(super) socket_labels: Option<Node>,
    pub(super) labels: Labels,
    pub(super) weight: u32,
    pub(super) health: Health,
    pub(super) priority: u32,
    pub(super) locality: Rc<Locality>,
    /// Its place in the assignment, under which outlier detection keeps its record.
    pub(super) index: usize,
}

impl Endpoint {
    pub(super) fn at(address: Address, origin: Origin, locality: Rc<Locality>) -> Endpoint {
        Endpoint {
            origin,
            address,
            hostname: None,
            socket_labels: None,
            labels: Labels::default(),
            weight: 1,
            health: Health::Healthy,
            priority: 0,
            locality,
            index: 0,
        }
    }

    fn compile(config: Config<'_>, locality: Rc<Locality>) -> Endpoint {
        let address = address(config.child("endpoint.address").unwrap_or(config));
        let resolved_name = match &address {
            Address::Name(name, _) => Some(name.clone()),
            _ => None,
        };
        let metadata = config.at("metadata.filter_metadata");
        Endpoint {
            hostname: config.string("endpoint.hostname").or(resolved_name),
            socket_labels: metadata
                .and_then(|all| all.get("envoy.transport_socket_match"))
                .cloned(),
            labels: Labels::compile(config, "metadata"),
            weight: config.number("load_balancing_weight").unwrap_or(1).max(1),
            health: match config.word("health_status") {
                "" | "UNKNOWN" | "HEALTHY" => Health::Healthy,
                "DEGRADED" => Health::Degraded,
                _ => Health::Unhealthy,
            },
            ..Endpoint::at(address, config.origin, locality)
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
    pub(super) all: Vec<Rc<Endpoint>>,
    /// A percentage, by which the healthy share of a priority or locality is multiplied.
    pub(super) overprovisioning: u32,
    /// A priority's healthy share goes by its endpoints' weights, not by their number.
    pub(super) weighs_health: bool,
    pub(super) gaps: Vec<Gap>,
}

impl Assignment {
    /// Only a cluster that `resolves` names may have them for addresses.
    pub fn compile(config: Config<'_>, resolves: bool, cx: &mut Compiler<'_>) -> Assignment {
        let mark = cx.mark();
        let mut all = Vec::new();
        for group in config.children("endpoints") {
            let weight = group.number("load_balancing_weight");
            let locality = Rc::new(Locality {
                name: ["locality.region", "locality.zone", "locality.sub_zone"]
                    .map(|part| group.word(part).into()),
                weight: weight.filter(|_| group.has("locality")).unwrap_or(0),
            });
            for entry in group.children("lb_endpoints") {
                let endpoint = Endpoint {
                    priority: group.number("priority").unwrap_or(0),
                    index: all.len(),
                    ..Endpoint::compile(entry, locality.clone())
                };
                if let Address::Name(name, _) = &endpoint.address
                    && !resolves
                    && !entry.has("endpoint.address.socket_address.resolver_name")
                {
                    let problem = "is not an IP address, and only a DNS cluster looks up names";
                    let origin = entry.origin_of("endpoint.address.socket_address.address");
                    cx.reject(origin, format!("\"{name}\" {problem}"));
                }
                all.push(Rc::new(endpoint));
            }
        }
        if let Some(drops) = config.child("policy.drop_overloads") {
            cx.gap(drops.origin, "drop_overloads");
        }
        Assignment {
            all,
            overprovisioning: config
                .number("policy.overprovisioning_factor")
                .unwrap_or(140),
            weighs_health: config.is_on("policy.weighted_priority_health"),
            gaps: cx.gaps_since(mark),
        }
    }
}
