//! The server's side: the filter chains of the inbound listener, each with its way to the app.

use translate::INBOUND_LISTENER;
use xds::Node;

use super::Drawing;
use super::listeners::Entrance;
use crate::explain::{Layer, NodeId, filter_chains};
use crate::page::Group;

pub(super) fn is_on(path: &[NodeId]) -> bool {
    path.contains(&NodeId::new(Layer::Listener, INBOUND_LISTENER))
}

impl Drawing<'_> {
    /// `terminal` is the chain's connection manager or TCP proxy.
    pub(super) fn inbound_chain(
        &mut self,
        entrance: &Entrance,
        terminal: &Node,
        path: &[NodeId],
    ) -> Group {
        let (id, chain) = (&entrance.id, entrance.node);
        let table = terminal.get("route_config");
        let protocol = if table.is_some() { "HTTP" } else { "TCP" };
        let title = match chain.int("filter_chain_match.destination_port") {
            Some(port) => format!("{protocol} on port {port}"),
            None => format!("{protocol} on any other port"),
        };
        let detail = match filter_chains::wrapping(chain) {
            Some(wrapping) => format!("filter chain for {wrapping}"),
            None => "filter chain".to_owned(),
        };
        let head = self.card(id.clone(), chain.origin, title, detail);
        let mut members = Vec::new();
        let Some(table) = table else {
            self.connect_clusters(id, terminal);
            return Group {
                head,
                members,
                hidden: 0,
            };
        };
        let name = xds::Layer::Route.name_of(table);
        for (place, host) in table.each("virtual_hosts").iter().enumerate() {
            for (index, route) in host.each("routes").iter().enumerate() {
                // A port's chains have the same routes, which only the one that was taken shows.
                if path.contains(id) {
                    let id = self.atlas.host_id(name, place).part(index);
                    members.push(self.route(id, index, route, chain.origin));
                } else if let Some(action) = route.get("route") {
                    self.connect_clusters(id, action);
                }
            }
        }
        Group {
            head,
            members,
            hidden: 0,
        }
    }
}
