//! The chain's first column, and the ways from it into the second.

use std::collections::HashMap;

use xds::{Node, Origin, filter_chains};

use super::Drawing;
use crate::explain::{Atlas, Layer, NodeId, words::listed};
use crate::page::{Edge, Group};

/// A virtual host, or a filter chain that proxies TCP: what the second column has a box for.
pub(super) struct Entrance<'a> {
    pub id: NodeId,
    pub node: &'a Node,
    /// Set for a TCP chain.
    tcp_proxy: Option<&'a Node>,
    listeners: Vec<&'a Node>,
    /// The user's routing rules are in it, or were meant to be.
    pub written: bool,
    pub plumbing: bool,
}

pub(super) fn entrances<'a>(atlas: &Atlas<'a>) -> Vec<Entrance<'a>> {
    let mut served: HashMap<&str, Vec<&Node>> = HashMap::new();
    let mut tcp = Vec::new();
    for listener in &atlas.snapshot.listeners {
        let name = xds::Layer::Listener.name_of(listener);
        for (index, chain) in filter_chains(listener) {
            let Some(last) = chain
                .each("filters")
                .last()
                .and_then(|it| it.get("typed_config"))
            else {
                continue;
            };
            if let Some(table) = xds::table_of(last) {
                served.entry(table).or_default().push(listener);
            } else if last
                .get("cluster")
                .or(last.get("weighted_clusters"))
                .is_some()
            {
                let plumbing = atlas.is_plumbing_chain(name, last);
                tcp.push(Entrance {
                    id: NodeId::chain(name, index),
                    node: chain,
                    tcp_proxy: Some(last),
                    listeners: vec![listener],
                    written: atlas.is_plain(),
                    plumbing,
                });
            }
        }
    }
    let hosts = atlas.table_names().flat_map(|table| {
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
                    tcp_proxy: None,
                    listeners: listeners.clone(),
                    written: !plumbing && atlas.is_written_host(table, node),
                    plumbing,
                }
            })
    });
    hosts.chain(tcp).collect()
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
        let group = match entrance.tcp_proxy {
            Some(proxy) => self.tcp_chain(entrance, proxy),
            None => self.virtual_host(entrance, path),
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

    fn tcp_chain(&mut self, entrance: &Entrance, proxy: &Node) -> Group {
        let names = entrance.node.each("filter_chain_match.server_names");
        let names: Vec<_> = names.iter().filter_map(Node::as_text).collect();
        let (title, detail) = match names.is_empty() {
            true => (
                "TCP".to_owned(),
                "passes bytes on; no HTTP routes".to_owned(),
            ),
            false => (
                format!("TLS {}", listed(&names)),
                "by server name (SNI)".to_owned(),
            ),
        };
        self.connect_clusters(&entrance.id, proxy);
        Group {
            head: self.card(entrance.id.clone(), entrance.node.origin, title, detail),
            members: Vec::new(),
        }
    }
}
