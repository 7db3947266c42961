//! Summarises one proxy's xDS as a graph, leaving out what neither the YAML nor a request touches.

mod clusters;
mod inbound;
mod listeners;
pub(super) mod route_summary;
mod routes;
mod secrets;

use source::Order;
use xds::Origin;

use self::listeners::Entrance;
pub(super) use self::routes::MOST_ROUTES;
use super::{Card, Chain, Edge, EdgeKind, Standing};
use crate::explain::{Atlas, Layer, NodeId, percentage};

/// How many virtual hosts and TCP chains are drawn unasked, and when unfolded.
const MOST_HOSTS: usize = 8;
const MOST_HOSTS_UNFOLDED: usize = 100;

struct Drawing<'a> {
    atlas: &'a Atlas<'a>,
    chain: Chain,
}

/// `path` is the way of the shown request, which is always drawn.
pub(super) fn draw(atlas: &Atlas, path: &[NodeId], unfold: bool) -> Chain {
    let mut drawing = Drawing {
        atlas,
        chain: Chain::default(),
    };
    let entrances = listeners::entrances(atlas);
    let chosen = choose(&entrances, path, unfold);
    let serves = inbound::is_on(path);
    let on_this_side = entrances.iter().filter(|it| it.is_inbound() == serves);
    drawing.chain.folded = on_this_side.count().saturating_sub(chosen.len());
    for entrance in chosen {
        drawing.entrance(entrance, path);
    }
    drawing.lone_listeners(path);
    drawing.clusters(path);
    drawing.secrets();
    if drawing.chain.cards().next().is_none() {
        let absence = match atlas.standalone {
            Some(_) => "Nothing to draw yet: no listener has routes or a TCP proxy.",
            None => "Nothing to draw yet. Paste a VirtualService, or a Service.",
        };
        drawing.chain.absence = Some(absence.to_owned());
    }
    drawing.chain
}

fn choose<'a>(entrances: &'a [Entrance], path: &[NodeId], unfold: bool) -> Vec<&'a Entrance<'a>> {
    let any_written = entrances.iter().any(|entrance| entrance.written);
    let serves = inbound::is_on(path);
    let wanted = |entrance: &Entrance| match (unfold, any_written) {
        // The two sides have nothing to do with each other, so one is drawn at a time.
        _ if entrance.is_inbound() != serves => false,
        (true, _) => true,
        (false, true) => entrance.written,
        (false, false) => !entrance.plumbing,
    };
    let mut room = if unfold {
        MOST_HOSTS_UNFOLDED
    } else {
        MOST_HOSTS
    };
    let mut chosen: Vec<&Entrance> = Vec::new();
    for entrance in entrances {
        if wanted(entrance) && room > 0 {
            room -= 1;
            chosen.push(entrance);
        } else if path.contains(&entrance.id) {
            chosen.push(entrance);
        }
    }
    // What comes and goes with the request stands last, so that the rest keeps its place.
    chosen.order_by_key(|entrance| (!entrance.written, entrance.plumbing));
    chosen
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
