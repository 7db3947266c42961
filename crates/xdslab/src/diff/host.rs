//! What one version does with the requests for some host names.

use analyze::proof::Destination;
use xds::{Layer, Node};

use super::doors::Door;
use super::effect::Effect;
use super::side::{Pair, Side};
use super::witness::Stop;

const UNROUTED: &str = "not routed by this proxy";
const NO_ROUTE: &str = "no route (404)";

/// What one version has for the host names of an overlap.
pub(super) struct Host<'s, 'a> {
    pub side: &'s Side<'a>,
    door: Option<&'s Door<'a>>,
    /// With its place in its table.
    node: Option<(usize, &'a Node)>,
    /// It sends plain HTTP to HTTPS, before any route is tried.
    upgrades: bool,
}

impl<'s, 'a> Host<'s, 'a> {
    pub fn new(side: &'s Side<'a>, door: Option<&'s Door<'a>>, index: Option<usize>) -> Self {
        let node =
            index.and_then(|index| Some((index, door?.table?.each("virtual_hosts").get(index)?)));
        let wants_tls =
            node.is_some_and(|(_, it)| it.text("require_tls").is_some_and(|it| it == "ALL"));
        Host {
            side,
            door,
            node,
            upgrades: wants_tls && !door.is_some_and(Door::has_tls),
        }
    }

    pub fn node(&self) -> Option<&'a Node> {
        self.node.map(|(_, node)| node)
    }

    fn table(&self) -> Option<&'a Node> {
        self.door?.table
    }

    pub fn is_plumbing(&self) -> bool {
        self.node()
            .is_none_or(|it| self.side.atlas.is_plumbing_host(it))
    }

    pub fn routes(&self) -> &'a [Node] {
        self.node()
            .filter(|_| !self.upgrades)
            .map_or(&[], |it| it.each("routes"))
    }

    /// Each route's, and last that of matching none.
    pub fn effects(&self) -> Vec<Effect> {
        let (Some(host), Some(table)) = (self.node(), self.table()) else {
            return vec![door_effect(self.door, self.side)];
        };
        let routes = self
            .routes()
            .iter()
            .map(|route| Effect::of_route(route, host, table, self.side));
        let end = if self.upgrades {
            "a redirect to HTTPS"
        } else {
            NO_ROUTE
        };
        routes.chain([Effect::only(end)]).collect()
    }

    /// Plumbing may never be reached, as when its name does not resolve.
    pub fn stop(&self, route: Destination) -> Stop {
        match (self.table(), self.node) {
            (Some(table), Some((host, _))) if !self.is_plumbing() => {
                Stop::Route(Layer::Route.name_of(table).into(), host, route)
            }
            _ => Stop::Elsewhere,
        }
    }
}

/// For traffic that comes to no virtual host.
pub(super) fn door_effect(door: Option<&Door>, side: &Side) -> Effect {
    let forwards = |it: &&Node| it.get("cluster").or(it.get("weighted_clusters")).is_some();
    match door {
        Some(door) if door.is_http() => Effect::only(NO_ROUTE),
        Some(door) => (door.terminal.filter(forwards)).map_or_else(
            || Effect::only("a filter of the proxy"),
            |it| Effect::of_sender(it, side),
        ),
        None => Effect::only(UNROUTED),
    }
}

pub(super) fn is_unchanged([old, new]: &[Host; 2], pair: &Pair) -> bool {
    let settings = |host: &Host| host.table().map(|it| it.without("virtual_hosts"));
    (old.node(), old.upgrades) == (new.node(), new.upgrades)
        && settings(old) == settings(new)
        && !new.node().is_some_and(|it| pair.names_moved_cluster(it))
}
