//! Patches to route configurations, virtual hosts and routes.

use manifest::{ApplyTo, PatchContext, PatchOperation};
use smol_str::{SmolStr, format_smolstr};
use xds::Node;

use super::conditions::Key;
use super::patcher::{Patcher, narrow};
use super::{label, listeners, lists, name_of, with_items};

fn for_context<'a>(patchers: &[&'a Patcher], context: PatchContext) -> Vec<&'a Patcher> {
    use ApplyTo::*;
    narrow(patchers, &|it| {
        matches!(it.kind, RouteConfiguration | VirtualHost | HttpRoute) && it.is_for(context)
    })
}

pub(super) fn patch_all(tables: &mut [Node], patchers: &[&Patcher], context: PatchContext) {
    let patchers = for_context(patchers, context);
    if patchers.is_empty() {
        return;
    }
    let identify = |table: &Node| match context {
        PatchContext::Gateway => Identity::on_gateway(name_of(table), tables),
        _ => Identity::on_sidecar(name_of(table)),
    };
    let identities: Vec<_> = tables.iter().map(identify).collect();
    for (table, identity) in tables.iter_mut().zip(identities) {
        let place = label(ApplyTo::RouteConfiguration, table, 0);
        patch(table, &identity, &patchers, &place);
    }
}

/// An inbound listener holds its routes itself.
pub(super) fn patch_inline(listener: &Node, patchers: &[&Patcher]) -> Node {
    let patchers = for_context(patchers, PatchContext::SidecarInbound);
    listeners::map_chains(listener, &mut |chain, _| {
        let mut filters = chain.each("filters").to_vec();
        for filter in &mut filters {
            let Some(config) = filter.get("typed_config") else {
                continue;
            };
            let Some(mut table) = config.get("route_config").cloned() else {
                continue;
            };
            let place = label(ApplyTo::RouteConfiguration, &table, 0);
            let identity = Identity::on_sidecar(name_of(&table));
            patch(&mut table, &identity, &patchers, &place);
            *filter = filter.with("typed_config", config.with("route_config", table));
        }
        Some(with_items(chain, "filters", filters))
    })
}

/// What istiod reads out of a route configuration's name.
struct Identity {
    ports: Vec<SmolStr>,
    /// On a gateway, the name of the server's port and the Gateway. Empty but for HTTPS.
    server: Option<(SmolStr, SmolStr)>,
}

impl Identity {
    /// The table of a port whose protocol is detected is named `HOST:PORT`, and has no port.
    fn on_sidecar(name: &str) -> Identity {
        let port = name.split('|').nth(1).unwrap_or(name);
        let ports = Vec::from_iter(port.parse::<u16>().ok().map(|_| port.into()));
        Identity {
            ports,
            server: None,
        }
    }

    /// The name has the pod's port, but a match means the servers', which name the virtual hosts.
    fn on_gateway(name: &str, tables: &[Node]) -> Identity {
        let parts: Vec<_> = name.split('.').collect();
        let server = match parts[..] {
            ["https", _, port, gateway, namespace] => {
                (port.into(), format_smolstr!("{namespace}/{gateway}"))
            }
            _ => Default::default(),
        };
        let beside = tables
            .iter()
            .filter(|it| name_of(it).split('.').nth(1) == parts.get(1).copied());
        let hosts = beside.flat_map(|it| it.each("virtual_hosts"));
        let mut ports: Vec<SmolStr> = hosts
            .filter_map(|it| Some(name_of(it).rsplit_once(':')?.1.into()))
            .collect();
        ports.dedup();
        Identity {
            ports,
            server: Some(server),
        }
    }

    fn fits(&self, patcher: &Patcher, table: &Node) -> bool {
        let serves = |(port, gateway): &(SmolStr, SmolStr)| {
            patcher.accepts(Key::PortName, port) && patcher.accepts(Key::Gateway, gateway)
        };
        patcher.accepts(Key::TableName, name_of(table))
            && self.server.as_ref().is_none_or(serves)
            && patcher.accepts_any(Key::TablePort, &|| self.ports.clone())
    }
}

fn patch(table: &mut Node, identity: &Identity, patchers: &[&Patcher], place: &str) {
    let patchers = narrow(patchers, &|it| identity.fits(it, table));
    for patcher in patchers
        .iter()
        .filter(|it| it.kind == ApplyTo::RouteConfiguration)
    {
        patcher.change(place, table, patcher.merged(table));
    }
    let mut hosts = table.each("virtual_hosts").to_vec();
    hosts.retain_mut(|host| {
        let place = format!("{place} › {}", label(ApplyTo::VirtualHost, host, 0));
        patch_host(host, &patchers, &place)
    });
    for patcher in patchers
        .iter()
        .filter(|it| it.is(ApplyTo::VirtualHost, PatchOperation::Add))
    {
        lists::edit(&mut hosts, patcher, place, None);
    }
    *table = with_items(table, "virtual_hosts", hosts);
}

/// Returns whether the virtual host stays.
fn patch_host(host: &mut Node, patchers: &[&Patcher], place: &str) -> bool {
    for patcher in patchers
        .iter()
        .filter(|it| it.reworks(ApplyTo::VirtualHost))
    {
        if matches_host(patcher, host) && !patcher.rework(place, host, &|it| patcher.merged(it)) {
            return false;
        }
    }
    let inner = narrow(patchers, &|it| {
        it.kind == ApplyTo::HttpRoute && matches_host(it, host)
    });
    if !inner.is_empty() {
        *host = with_items(host, "routes", patched_routes(host, &inner, place));
    }
    true
}

fn matches_host(patcher: &Patcher, host: &Node) -> bool {
    patcher.accepts(Key::HostName, name_of(host))
        && patcher.accepts_at(Key::Domain, host, "domains")
}

/// Merges and removals come first, so they never reach a route that a patch adds.
fn patched_routes(host: &Node, patchers: &[&Patcher], place: &str) -> Vec<Node> {
    let (mut routes, mut index) = (host.each("routes").to_vec(), 0);
    routes.retain_mut(|route| {
        let place = format!("{place} › {}", label(ApplyTo::HttpRoute, route, index));
        index += 1;
        let mut reworking = patchers.iter().filter(|it| it.reworks(ApplyTo::HttpRoute));
        reworking
            .all(|it| !matches_route(it, route) || it.rework(&place, route, &|old| it.merged(old)))
    });
    for patcher in patchers.iter().filter(|it| !it.reworks(ApplyTo::HttpRoute)) {
        let named: &dyn Fn(&Node) -> bool = &|route| matches_route(patcher, route);
        let anchor = patcher.conditions.names_route.then_some(named);
        // Unlike a filter, a route goes first only where the one that the match names exists.
        if patcher.operation != PatchOperation::InsertFirst
            || anchor.is_none()
            || routes.iter().any(named)
        {
            lists::edit(&mut routes, patcher, place, anchor);
        }
    }
    routes
}

fn matches_route(patcher: &Patcher, route: &Node) -> bool {
    let actions = [
        ("route", "ROUTE"),
        ("redirect", "REDIRECT"),
        ("direct_response", "DIRECT_RESPONSE"),
    ];
    let action = actions.iter().find(|(field, _)| route.get(field).is_some());
    patcher.accepts(Key::RouteName, name_of(route))
        && action.is_none_or(|(_, name)| patcher.accepts(Key::Action, name))
}
