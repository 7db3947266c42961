//! Finds the parts of a snapshot that refer to one another.

use std::net::SocketAddr;

use foldhash::HashSet;
use smol_str::{SmolStr, format_smolstr};

use crate::{Layer, Message, Node, Origin, Snapshot};

const MADE_UP: Origin = Origin::Default(&"A name that xdslab gave it, to tell it from others");

/// Each with its index, which the default chain lacks.
pub fn filter_chains(listener: &Node) -> impl Iterator<Item = (Option<usize>, &Node)> {
    let numbered = listener.each("filter_chains").iter().enumerate();
    let default = listener.get("default_filter_chain");
    numbered
        .map(|(index, chain)| (Some(index), chain))
        .chain(default.map(|chain| (None, chain)))
}

/// The configuration of a chain's last filter: a connection manager or a TCP proxy, as a rule.
pub fn terminal(chain: &Node) -> Option<&Node> {
    chain.each("filters").last()?.get("typed_config")
}

/// The [`terminal`] of each chain.
pub fn terminals(listener: &Node) -> impl Iterator<Item = &Node> {
    filter_chains(listener).filter_map(|(_, chain)| terminal(chain))
}

/// The name of the route configuration that a connection manager holds or discovers.
pub fn table_of(manager: &Node) -> Option<&str> {
    let inline = manager
        .get("route_config")
        .map(|it| Layer::Route.name_of(it));
    inline.or(manager.text("rds.route_config_name").map(SmolStr::as_str))
}

/// `None` unless the listener is on an IP address.
pub fn listener_address(listener: &Node) -> Option<SocketAddr> {
    let socket = listener.at("address.socket_address")?;
    let port = socket.int("port_value")?.try_into().ok()?;
    Some(SocketAddr::new(socket.text("address")?.parse().ok()?, port))
}

/// The name under which a cluster discovers its endpoints, if it does.
pub fn assignment_of(cluster: &Node) -> Option<&str> {
    cluster.text("type").filter(|kind| *kind == "EDS")?;
    let service = cluster.text("eds_cluster_config.service_name");
    let service = service.filter(|name| !name.is_empty());
    Some(service.map_or(Layer::Cluster.name_of(cluster), SmolStr::as_str))
}

impl Snapshot {
    pub fn layer_mut(&mut self, layer: Layer) -> &mut Vec<Node> {
        match layer {
            Layer::Listener => &mut self.listeners,
            Layer::Route => &mut self.routes,
            Layer::Cluster => &mut self.clusters,
            Layer::Endpoint => &mut self.endpoints,
            Layer::Secret => &mut self.secrets,
        }
    }

    /// The route configurations: those that are discovered, then those inside listeners.
    pub fn tables(&self) -> impl Iterator<Item = &Node> {
        self.routes.iter().chain(self.inline_tables())
    }

    pub fn inline_tables(&self) -> impl Iterator<Item = &Node> {
        let managers = self.listeners.iter().flat_map(terminals);
        managers.filter_map(|manager| manager.get("route_config"))
    }

    /// Gives a name of its own to each listener and inline table that lacks one. Envoy needs
    /// none, but a trace refers to them by name.
    pub fn name_everything(&mut self) {
        let discovered = self.listeners.iter().flat_map(terminals);
        let discovered = discovered.filter_map(|manager| manager.text("rds.route_config_name"));
        let given = self.routes.iter().filter_map(|table| table.text("name"));
        let mut tables = Names(discovered.chain(given).cloned().collect());
        let mut listeners = Names::default();
        for listener in &mut self.listeners {
            let address = listener_address(listener).map(|it| it.to_string());
            let named = listeners.name(listener, address.as_deref().unwrap_or("listener"));
            let fallback = format!("routes of {}", Layer::Listener.name_of(&named));
            let mut name_table = |table: &Node| tables.name(table, &fallback);
            let table = ["filters", "typed_config", "route_config"];
            *listener = ["filter_chains", "default_filter_chain"]
                .iter()
                .fold(named, |it, chains| {
                    rewrite(&it, &[&[*chains], &table[..]].concat(), &mut name_table)
                });
        }
    }
}

#[derive(Default)]
struct Names(HashSet<SmolStr>);

impl Names {
    fn name(&mut self, resource: &Node, fallback: &str) -> Node {
        let own = resource.text("name").filter(|name| !name.is_empty());
        if own.is_some_and(|name| self.0.insert(name.clone())) {
            return resource.clone();
        }
        let stem = own.map_or(fallback, SmolStr::as_str);
        let (mut name, mut number) = (SmolStr::new(stem), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format_smolstr!("{stem} ({number})");
        }
        let renamed = Message::from(resource).set("name", Node::from(name).because(MADE_UP));
        renamed.because(resource.origin)
    }
}

/// Replaces what lies at `path`, in every item of each list on the way.
fn rewrite(node: &Node, path: &[&str], change: &mut dyn FnMut(&Node) -> Node) -> Node {
    let Some((field, rest)) = path.split_first() else {
        return change(node);
    };
    if !node.items().is_empty() {
        let items = node.items().iter().map(|item| rewrite(item, path, change));
        return Node::list(items).because(node.origin);
    }
    match node.get(field) {
        Some(inner) => {
            let changed = Message::from(node).entry(*field, rewrite(inner, rest, change));
            changed.because(node.origin)
        }
        None => node.clone(),
    }
}
