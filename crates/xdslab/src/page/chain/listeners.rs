//! The chain's first column, and the ways from it into the second.

use std::collections::HashMap;

use smol_str::SmolStr;
use translate::{INBOUND_LISTENER, Mesh};
use xds::{Node, Origin, filter_chains};

use super::{Drawing, clusters_of, is_of_service};
use crate::explain::filter_chains::{addresses, server_names};
use crate::explain::{Atlas, Layer, NodeId};
use crate::page::{Edge, Group};

/// What the second column has a box for.
pub(super) struct Entrance<'a> {
    pub id: NodeId,
    pub node: &'a Node,
    kind: Kind<'a>,
    listeners: Vec<&'a Node>,
    /// The user's routing rules are in it, or were meant to be.
    pub written: bool,
    pub plumbing: bool,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    VirtualHost,
    /// A filter chain, with its TCP proxy.
    Tcp(&'a Node),
    /// A filter chain of the inbound listener, with its last filter.
    Inbound(&'a Node),
}

impl Entrance<'_> {
    pub fn is_inbound(&self) -> bool {
        matches!(self.kind, Kind::Inbound(_))
    }

    /// Whether it is the service's own virtual host.
    pub fn is_for(&self, host: &str) -> bool {
        let name = self.node.text("name").and_then(|it| it.rsplit_once(':'));
        name.is_some_and(|(it, _)| it == host)
    }

    /// The host of the service whose virtual host this is, or whose address it listens on.
    pub fn owner<'m>(&self, mesh: &'m Mesh) -> Option<&'m SmolStr> {
        let service = match self.kind {
            Kind::VirtualHost => mesh.service(self.node.text("name")?.rsplit_once(':')?.0),
            _ => mesh.service_at(xds::listener_address(self.listeners.first()?)?.ip()),
        };
        Some(&service?.host)
    }

    pub fn leads_to(&self, host: &str) -> bool {
        self.clusters().any(|it| is_of_service(it, host))
    }

    /// What a search may find it by.
    pub fn names(&self) -> Vec<&str> {
        let own = (self.node.each("domains").iter())
            .chain(self.node.each("filter_chain_match.server_names"))
            .chain(self.node.get("name"));
        let own = own.filter_map(|it| Some(it.as_text()?.as_str()));
        own.chain(self.clusters()).collect()
    }

    fn clusters(&self) -> impl Iterator<Item = &str> {
        let proxy = match self.kind {
            Kind::VirtualHost => None,
            Kind::Tcp(proxy) | Kind::Inbound(proxy) => Some(proxy),
        };
        let actions = self
            .node
            .each("routes")
            .iter()
            .filter_map(|it| it.get("route"));
        actions.chain(proxy).flat_map(clusters_of)
    }
}

pub(super) fn entrances<'a>(atlas: &Atlas<'a>) -> Vec<Entrance<'a>> {
    let mut served: HashMap<&str, Vec<&Node>> = HashMap::new();
    let mut chains = Vec::new();
    for listener in &atlas.snapshot.listeners {
        let name = xds::Layer::Listener.name_of(listener);
        for (index, chain) in filter_chains(listener) {
            let Some(last) = xds::terminal(chain) else {
                continue;
            };
            let inbound = name == INBOUND_LISTENER;
            let names_a_cluster = last.get("cluster").or(last.get("weighted_clusters"));
            let kind = match xds::table_of(last) {
                _ if inbound => Kind::Inbound(last),
                Some(table) => {
                    served.entry(table).or_default().push(listener);
                    continue;
                }
                None if names_a_cluster.is_some() => Kind::Tcp(last),
                None => continue,
            };
            let cites_a_rule = chain.at("metadata.filter_metadata.istio.config").is_some();
            chains.push(Entrance {
                id: NodeId::chain(name, index),
                node: chain,
                kind,
                listeners: vec![listener],
                written: atlas.is_plain() || atlas.is_gateway() || cites_a_rule && !inbound,
                plumbing: !cites_a_rule && atlas.is_plumbing_chain(name, last),
            });
        }
    }
    let inbound = atlas.resource(&NodeId::new(Layer::Listener, INBOUND_LISTENER));
    let managers = inbound.into_iter().flat_map(xds::terminals);
    let inbound_tables: Vec<_> = managers.filter_map(xds::table_of).collect();
    let tables = atlas
        .table_names()
        .filter(|it| !inbound_tables.contains(it));
    let hosts = tables.flat_map(|table| {
        let listeners = served.get(table).cloned().unwrap_or_default();
        atlas
            .hosts(table)
            .iter()
            .enumerate()
            .map(move |(index, node)| {
                let plumbing = atlas.is_plumbing_host(node);
                Entrance {
                    id: atlas.host_id(table, index),
                    node,
                    kind: Kind::VirtualHost,
                    listeners: listeners.clone(),
                    written: atlas.is_gateway() || !plumbing && atlas.is_written_host(table, node),
                    plumbing,
                }
            })
    });
    hosts.chain(chains).collect()
}

impl Drawing<'_> {
    pub(super) fn entrance(&mut self, entrance: &Entrance, path: &[NodeId]) {
        for listener in &entrance.listeners {
            let id = self.listener(listener);
            let joined = |edge: &Edge| edge.from == id && edge.to == entrance.id;
            if !self.chain.edges.iter().any(joined) {
                self.connect(&id, entrance.id.clone(), Origin::Parent, 0.3);
            }
        }
        let group = match entrance.kind {
            Kind::VirtualHost => self.virtual_host(entrance, path),
            Kind::Tcp(proxy) => self.tcp_chain(entrance, proxy),
            Kind::Inbound(terminal) => self.inbound_chain(entrance, terminal, path),
        };
        self.chain.hosts.push(group);
    }

    /// A listener at which the request ended has nothing after it to bring it in.
    pub(super) fn lone_listeners(&mut self, path: &[NodeId]) {
        for listener in &self.atlas.snapshot.listeners {
            if path.contains(&NodeId::new(
                Layer::Listener,
                xds::Layer::Listener.name_of(listener),
            )) {
                self.listener(listener);
            }
        }
    }

    fn listener(&mut self, listener: &Node) -> NodeId {
        let name = xds::Layer::Listener.name_of(listener);
        let id = NodeId::new(Layer::Listener, name);
        if self.chain.listeners.iter().all(|card| card.id != id) {
            let title = self.atlas.listener_title(name);
            let card = self.card(id.clone(), listener.origin, title, name.to_owned());
            self.chain.listeners.push(card);
        }
        id
    }

    /// The Service, or else the one address, that a sidecar's listener stands for.
    fn dialled(&self, entrance: &Entrance) -> Option<String> {
        let ip = xds::listener_address(entrance.listeners.first()?)?.ip();
        let name = self.atlas.mesh.service_at(ip).map(|it| it.name.to_string());
        let is_one = !ip.is_unspecified() && !self.atlas.is_plain();
        is_one.then(|| name.unwrap_or_else(|| ip.to_string()))
    }

    fn tcp_chain(&mut self, entrance: &Entrance, proxy: &Node) -> Group {
        let (title, detail) = match server_names(entrance.node) {
            Some(names) => (format!("TLS {names}"), "by server name (SNI)"),
            None => match addresses(entrance.node).or_else(|| self.dialled(entrance)) {
                Some(to) => (format!("TCP to {to}"), "by address; no HTTP routes"),
                None => ("TCP".to_owned(), "passes bytes on; no HTTP routes"),
            },
        };
        let detail = detail.to_owned();
        self.connect_clusters(&entrance.id, proxy);
        Group {
            head: self.card(entrance.id.clone(), entrance.node.origin, title, detail),
            members: Vec::new(),
            hidden: 0,
        }
    }
}
