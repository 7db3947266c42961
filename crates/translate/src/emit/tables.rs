//! Route configurations and their virtual hosts (RDS).

use smol_str::SmolStr;
use xds::{Message, Node};

use super::PASSTHROUGH;
use super::proto::only;
use super::route::{self, RouteParts};
use crate::plan::{Affinity, Routes, Table, VirtualHost};
use crate::plumbing::{ALLOW_ANY, BLOCK_ALL};
use crate::scope::Unknown;
use crate::{ClusterName, PASSTHROUGH_CLUSTER, Settings};

const MAX_DIRECT_RESPONSE_BYTES: u32 = 1024 * 1024;

pub(super) struct Tables<'a> {
    routes: RouteParts<'a>,
}

impl<'a> Tables<'a> {
    pub(super) fn new(affinity: &'a Affinity<'a>, settings: &'a Settings) -> Self {
        Tables {
            routes: RouteParts::new(affinity, settings),
        }
    }

    pub(super) fn table(&self, table: &Table) -> Node {
        let hosts = table.hosts.iter().map(|host| self.host(host, table));
        let unknown = table.unknown.as_ref().map(other_hosts);
        route_configuration(table.id.name(), hosts.chain(unknown).collect()).because(table.origin)
    }

    fn host(&self, host: &VirtualHost, table: &Table) -> Node {
        let routes = match &host.routes {
            Routes::Default => {
                let cluster = ClusterName::whole(&host.host, host.port);
                vec![self.routes.default_route(&cluster)]
            }
            Routes::Written(owner, routes) => {
                self.routes
                    .written(owner, host.port, routes, &table.aliases)
            }
        };
        virtual_host(host.name(), &host.domains, routes).because(host.origin)
    }
}

pub(super) fn route_configuration(name: SmolStr, hosts: Vec<Node>) -> Message {
    only("name", name)
        .set_all("virtual_hosts", hosts)
        .set("validate_clusters", false)
        .set(
            "max_direct_response_body_size_bytes",
            MAX_DIRECT_RESPONSE_BYTES,
        )
        .set("ignore_port_in_host_matching", true)
}

fn other_hosts(unknown: &Unknown) -> Node {
    let (name, route, origin) = match unknown {
        Unknown::Passed => (
            ALLOW_ANY,
            route::allow_any(PASSTHROUGH_CLUSTER.into()),
            PASSTHROUGH,
        ),
        Unknown::Relayed(cluster, span) => {
            (ALLOW_ANY, route::allow_any(cluster.into()), (*span).into())
        }
        Unknown::Blocked(span) => (BLOCK_ALL, route::block_all(), (*span).into()),
    };
    virtual_host(name.into(), &["*".into()], vec![route]).because(origin)
}

fn virtual_host(name: SmolStr, domains: &[SmolStr], routes: Vec<Node>) -> Message {
    only("name", name)
        .set_all("domains", domains.iter().cloned())
        .set_all("routes", routes)
        .set("include_request_attempt_count", true)
}
