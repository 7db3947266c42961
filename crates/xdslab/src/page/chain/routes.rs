//! The chain's second column: a virtual host, its routes in order, and the rules that it lacks.

use source::Order;
use translate::{Fate, Outcome, Part};
use xds::{Node, Origin};

use super::listeners::Entrance;
use super::{Drawing, clusters_of, is_of_service, route_summary};
use crate::explain::words::listed;
use crate::explain::{NodeId, route_title};
use crate::page::browsing::Search;
use crate::page::{Card, Group, Standing};

/// Of a longer table, only the first routes and those of the cursor, the search or the request are drawn.
pub(in crate::page) const MOST_ROUTES: usize = 60;
const MOST_SOUGHT: usize = 8;

impl Drawing<'_> {
    pub(super) fn virtual_host(&mut self, entrance: &Entrance, path: &[NodeId]) -> Group {
        let (id, host) = (&entrance.id, entrance.node);
        let name = host.text("name").map_or("", |name| name);
        let mut head = self.card(
            id.clone(),
            host.origin,
            self.atlas.host_title(host),
            name.to_owned(),
        );
        let domains: Vec<_> = host
            .each("domains")
            .iter()
            .filter_map(Node::as_text)
            .collect();
        head.notes.insert(
            0,
            format!("A virtual host, for the hosts {}.", listed(&domains)),
        );

        let routes = host.each("routes");
        let mut ghosts = self.ghosts(id, name).into_iter().peekable();
        let most = self.selection.browsing.most_members(id, MOST_ROUTES);
        let (mut members, mut hidden, mut room) = (Vec::new(), 0, MOST_SOUGHT);
        for (index, route) in routes.iter().enumerate() {
            while let Some((_, ghost)) = ghosts.next_if(|(position, _)| *position <= index) {
                members.push(ghost);
            }
            let id = id.part(index);
            let is_beyond = index >= most && most > 0;
            let is_sought = is_beyond && room > 0 && self.is_sought(entrance, route);
            room -= usize::from(is_sought);
            let is_pointed = is_beyond && self.is_under_cursor(route);
            if index < most || is_sought || is_pointed || path.contains(&id) {
                members.push(self.route(id, index, route, host.origin));
            } else {
                hidden += 1;
            }
        }
        members.extend(ghosts.map(|(_, ghost)| ghost));
        Group {
            head,
            members,
            hidden,
        }
    }

    /// Whether it leads to another service that the cursor touches, or that the search finds.
    fn is_sought(&self, entrance: &Entrance, route: &Node) -> bool {
        let clusters: Vec<_> = route
            .get("route")
            .into_iter()
            .flat_map(clusters_of)
            .collect();
        let mut pointed = self
            .spotlight
            .pointed
            .iter()
            .filter(|it| !entrance.is_for(it));
        let search = Search::new(&self.selection.browsing.search);
        let own = entrance.node.text("name").map_or("", |it| it);
        pointed.any(|host| clusters.iter().any(|it| is_of_service(it, host)))
            || search.finds(&clusters) && !search.finds(&[own])
    }

    pub(super) fn route(
        &mut self,
        id: NodeId,
        index: usize,
        route: &Node,
        enclosing: Origin,
    ) -> Card {
        if let Some(action) = route.get("route") {
            self.connect_clusters(&id, action);
        }
        let title = route_title(index, route.text("name").map(|name| name.as_str()));
        self.card(
            id,
            route.origin.or(enclosing),
            title,
            route_summary::summary(route),
        )
    }

    /// The rules that istiod left out of this host, each with the number of routes before it.
    fn ghosts(&self, host: &NodeId, name: &str) -> Vec<(usize, Card)> {
        let ghost = |(number, fate): (usize, &Fate)| {
            let (Part::Rule { index, name }, Outcome::LeftOut(reason)) =
                (&fate.part, &fate.outcome)
            else {
                return None;
            };
            let title = name
                .as_ref()
                .map_or_else(|| format!("rule {}", index + 1), |name| name.to_string());
            let id = host.part(format!("dropped {number}"));
            let mut card = self.card(
                id,
                fate.span.into(),
                title,
                format!("not sent to Envoy: {reason}").replace('`', ""),
            );
            card.standing = Standing::Dropped;
            Some((fate.place.as_ref()?.position, card))
        };
        let fates = self.atlas.dropped_from(&host.resource, name);
        let mut ghosts: Vec<_> = fates
            .iter()
            .copied()
            .enumerate()
            .filter_map(ghost)
            .collect();
        ghosts.order_by_key(|(position, _)| *position);
        ghosts
    }
}
