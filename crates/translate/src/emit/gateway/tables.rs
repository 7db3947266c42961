//! A gateway's route configurations (RDS).

use xds::Node;

use crate::emit::proto::only;
use crate::emit::route::RouteParts;
use crate::emit::tables::route_configuration;
use crate::plan::{GatewayHost, GatewayPlan, GatewayTable};

pub(super) fn table(table: &GatewayTable, parts: &RouteParts, plan: &GatewayPlan) -> Node {
    let hosts = table.hosts.iter().map(|it| host(it, parts, plan));
    route_configuration(table.name.clone(), hosts.collect()).because(table.origin)
}

fn host(host: &GatewayHost, parts: &RouteParts, plan: &GatewayPlan) -> Node {
    let shares = host.shares.iter();
    let shares = Vec::from_iter(shares.map(|share| parts.on_gateway(share, &plan.services)));
    let routes = (host.order.iter()).filter_map(|&(share, route)| shares.get(share)?.get(route));
    let redirect = host.redirect.map(|span| Node::from("ALL").because(span));
    let counts_attempts = (!host.is_black_hole).then_some(true);
    only("name", host.name.clone())
        .set_all("domains", host.domains.iter().cloned())
        .set_all("routes", routes.cloned())
        .set_some("require_tls", redirect)
        .set_some("include_request_attempt_count", counts_attempts)
        .because(host.origin)
}
