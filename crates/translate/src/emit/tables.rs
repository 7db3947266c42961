//! Route configurations and their virtual hosts (RDS).

use smol_str::SmolStr;
use xds::{Message, Node};

use super::PASSTHROUGH;
use super::proto::only;
use super::route::{self, RouteParts};
use crate::plan::{Routes, Table, VirtualHost};
use crate::plumbing::ALLOW_ANY;
use crate::{ClusterName, Settings};

const MAX_DIRECT_RESPONSE_BYTES: u32 = 1024 * 1024;

pub(super) struct Tables<'a> {
    routes: RouteParts<'a>,
    allow_any: Node,
}

impl<'a> Tables<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        let passthrough = vec![route::passthrough()];
        Tables {
            routes: RouteParts::new(settings),
            allow_any: virtual_host(ALLOW_ANY.into(), &["*".into()], passthrough)
                .because(PASSTHROUGH),
        }
    }

    pub(super) fn table(&self, table: &Table) -> Node {
        let hosts = table.hosts.iter().map(|host| self.host(host));
        let unknown = table.id.host.is_none().then(|| self.allow_any.clone());
        only("name", table.id.name())
            .set_all("virtual_hosts", hosts.chain(unknown))
            .set("validate_clusters", false)
            .set(
                "max_direct_response_body_size_bytes",
                MAX_DIRECT_RESPONSE_BYTES,
            )
            .set("ignore_port_in_host_matching", true)
            .because(table.origin)
    }

    fn host(&self, host: &VirtualHost) -> Node {
        let routes = match &host.routes {
            Routes::Default => {
                let cluster = ClusterName::whole(&host.host, host.port);
                vec![self.routes.default_route(&cluster)]
            }
            Routes::Written(owner, routes) => self.routes.written(owner, host.port, routes),
        };
        virtual_host(host.name(), &host.domains, routes).because(host.origin)
    }
}

fn virtual_host(name: SmolStr, domains: &[SmolStr], routes: Vec<Node>) -> Message {
    only("name", name)
        .set_all("domains", domains.iter().cloned())
        .set_all("routes", routes)
        .set("include_request_attempt_count", true)
}
