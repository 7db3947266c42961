//! Summarises one proxy's xDS as a graph, leaving out what neither the YAML nor a request touches.

mod choice;
mod clusters;
mod inbound;
mod listeners;
pub(super) mod route_summary;
mod routes;
mod secrets;

use xds::Origin;

pub(super) use self::routes::MOST_ROUTES;
use super::spotlight::Spotlight;
use super::{Card, Chain, Edge, EdgeKind, Selection, Standing};
use crate::explain::{Atlas, Layer, NodeId, percentage};

struct Drawing<'a> {
    atlas: &'a Atlas<'a>,
    selection: &'a Selection,
    spotlight: &'a Spotlight,
    chain: Chain,
}

/// `path` is the way of the shown request, which is always drawn.
pub(super) fn draw(
    atlas: &Atlas,
    path: &[NodeId],
    selection: &Selection,
    spotlight: &Spotlight,
) -> Chain {
    let mut drawing = Drawing {
        atlas,
        selection,
        spotlight,
        chain: Chain::default(),
    };
    let entrances = listeners::entrances(atlas);
    for entrance in drawing.choose(&entrances, path) {
        drawing.entrance(entrance, path);
    }
    drawing.lone_listeners(path);
    drawing.clusters(path);
    drawing.secrets();
    drawing.choose_opening(path);
    if drawing.chain.cards().next().is_none() {
        let absence = match atlas.standalone {
            _ if drawing.chain.finder.is_some() => "Nothing to draw.",
            Some(_) => "Nothing to draw yet: no listener has routes or a TCP proxy.",
            None => "Nothing to draw yet. Paste a VirtualService, or a Service.",
        };
        drawing.chain.absence = Some(absence.to_owned());
    }
    drawing.chain
}

impl Drawing<'_> {
    fn card(&self, id: NodeId, origin: Origin, title: String, detail: String) -> Card {
        let assumed = self.atlas.is_assumed(origin);
        let note = match origin {
            Origin::Default(default) => Some(format!("{default}.")),
            _ => assumed.then(|| "Assumed, since your YAML does not have it.".to_owned()),
        };
        Card {
            id,
            lines: self.atlas.lines(origin),
            title,
            detail,
            notes: note.into_iter().collect(),
            standing: Standing::Live,
            assumed,
            badge: None,
            app: None,
            secrets: Vec::new(),
        }
    }

    fn connect(&mut self, from: &NodeId, to: NodeId, origin: Origin, share: f64) -> &mut Edge {
        let index = self.chain.edges.len();
        self.chain.edges.push(Edge {
            from: from.clone(),
            to,
            lines: self.atlas.lines(origin),
            share,
            label: None,
            kind: EdgeKind::Traffic,
        });
        &mut self.chain.edges[index]
    }

    /// The edges of a route's action or a TCP proxy, which name their clusters alike.
    fn connect_clusters(&mut self, from: &NodeId, action: &xds::Node) {
        let cluster = |name: &str| NodeId::new(Layer::Cluster, name);
        if let Some((node, name)) = action.get("cluster").zip(action.text("cluster")) {
            self.connect(from, cluster(name), node.origin, 1.0);
        }
        let split = action.each("weighted_clusters.clusters");
        let weight = |share: &xds::Node| share.float("weight").unwrap_or(0.0);
        let total = split.iter().map(weight).sum::<f64>().max(1.0);
        for (node, name) in split
            .iter()
            .filter_map(|node| Some((node, node.text("name")?)))
        {
            let share = weight(node) / total;
            self.connect(from, cluster(name), node.origin, share).label = Some(percentage(share));
        }
        for mirror in action.each("request_mirror_policies") {
            if let Some(name) = mirror.text("cluster") {
                let edge = self.connect(from, cluster(name), mirror.origin, 0.0);
                (edge.kind, edge.label) = (EdgeKind::Mirror, Some("mirror".to_owned()));
            }
        }
    }
}

/// The clusters that a route's action or a TCP proxy sends to.
fn clusters_of(action: &xds::Node) -> impl Iterator<Item = &str> {
    let split = action.each("weighted_clusters.clusters").iter();
    let names = split.filter_map(|it| it.text("name"));
    names.chain(action.text("cluster")).map(|it| it.as_str())
}

/// Whether `cluster` is one of those that istiod makes for the service `host`.
fn is_of_service(cluster: &str, host: &str) -> bool {
    cluster.rsplit_once('|').is_some_and(|(_, it)| it == host)
}
