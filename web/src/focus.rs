//! What lights up when the user points at a line, a node, a piece of JSON or a trace step.

use xdslab::explain::{Lines, Link, NodeId};
use xdslab::page::Views;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// The first is the one most closely meant.
    pub nodes: Vec<NodeId>,
    pub lines: Option<Lines>,
}

impl Focus {
    /// A link without a node is a place in the YAML, and means all that this place caused.
    pub fn on(link: &Link, views: &Views) -> Self {
        match (&link.node, link.lines) {
            (None, Some(lines)) => Self::caused_by(lines, views),
            (node, lines) => Focus {
                nodes: node.iter().cloned().collect(),
                lines,
            },
        }
    }

    fn caused_by(place: Lines, views: &Views) -> Self {
        let cards = views.chain.cards().map(|card| (Some(&card.id), card.lines));
        let edges = views
            .chain
            .edges
            .iter()
            .map(|edge| (Some(&edge.to), edge.lines));
        let json = views.config.json.iter().map(|line| (None, line.link.lines));
        let around: Vec<(Option<&NodeId>, Lines)> = (cards.chain(edges).chain(json))
            .filter_map(|(node, lines)| Some((node, lines.filter(|lines| lines.contains(place))?)))
            .collect();
        let narrowest = around
            .iter()
            .map(|(_, lines)| *lines)
            .min_by_key(|lines| lines.count());
        Focus {
            nodes: around
                .iter()
                .filter_map(|(node, _)| node.cloned())
                .collect(),
            lines: narrowest.or(Some(place)),
        }
    }

    pub fn link(&self) -> Link {
        Link {
            node: self.nodes.first().cloned(),
            lines: self.lines,
        }
    }

    pub fn lights_node(&self, node: &NodeId) -> bool {
        self.nodes.contains(node)
    }

    pub fn lights_step(&self, link: &Link) -> bool {
        match &link.node {
            Some(node) => self.lights_node(node),
            None => self.lights_lines(link.lines),
        }
    }

    pub fn lights_json(&self, link: &Link) -> bool {
        let within = |node: &NodeId| self.nodes.iter().any(|lit| lit.holds(node));
        self.lights_lines(link.lines) && (self.nodes.is_empty() || link.node.iter().any(within))
    }

    pub fn lights_lines(&self, lines: Option<Lines>) -> bool {
        self.lines
            .zip(lines)
            .is_some_and(|(lit, lines)| lit.contains(lines))
    }
}
