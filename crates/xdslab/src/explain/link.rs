//! How the YAML, the graph, the JSON and the trace refer to one another.

use serde::{Deserialize, Serialize};

/// Whole lines of one file, counted from 1. The assumed file comes after the scenario's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    pub file: usize,
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn contains(self, other: Lines) -> bool {
        self.file == other.file && self.first <= other.first && other.last <= self.last
    }

    pub fn count(self) -> u32 {
        self.last.saturating_sub(self.first) + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Layer {
    Listener,
    Route,
    Cluster,
    Endpoint,
    Secret,
}

impl Layer {
    /// Secrets have no column in the chain: they stand on what uses them.
    pub const WITH_SECRETS: [Layer; 5] = [
        Layer::Listener,
        Layer::Route,
        Layer::Cluster,
        Layer::Endpoint,
        Layer::Secret,
    ];

    pub const ALL: [Layer; 4] = [
        Layer::Listener,
        Layer::Route,
        Layer::Cluster,
        Layer::Endpoint,
    ];

    /// What the layer holds, and the discovery service that sends it.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Layer::Listener => ("Listener", "LDS"),
            Layer::Route => ("Route", "RDS"),
            Layer::Cluster => ("Cluster", "CDS"),
            Layer::Endpoint => ("Endpoint", "EDS"),
            Layer::Secret => ("Secret", "SDS"),
        }
    }
}

impl From<Layer> for xds::Layer {
    fn from(layer: Layer) -> Self {
        match layer {
            Layer::Listener => xds::Layer::Listener,
            Layer::Route => xds::Layer::Route,
            Layer::Cluster => xds::Layer::Cluster,
            Layer::Endpoint => xds::Layer::Endpoint,
            Layer::Secret => xds::Layer::Secret,
        }
    }
}

/// An xDS resource or a part of one. It is made of names, so it outlives edits elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId {
    pub layer: Layer,
    pub resource: String,
    /// From the outside in: a virtual host and a route's place in it, or an endpoint's address.
    pub parts: Vec<String>,
}

impl NodeId {
    pub fn new(layer: Layer, resource: &str) -> Self {
        NodeId {
            layer,
            resource: resource.to_owned(),
            parts: Vec::new(),
        }
    }

    /// A listener's filter chain; without an index, its default one.
    pub(crate) fn chain(listener: &str, index: Option<usize>) -> Self {
        let place = index.map_or("default".to_owned(), |index| index.to_string());
        NodeId::new(Layer::Listener, listener).part(place)
    }

    /// The gap where a cluster's endpoints should be.
    pub(crate) fn no_endpoint(cluster: &str) -> Self {
        NodeId::new(Layer::Endpoint, cluster).part("none")
    }

    #[must_use]
    pub(crate) fn part(&self, part: impl ToString) -> Self {
        let mut inner = self.clone();
        inner.parts.push(part.to_string());
        inner
    }

    /// The resource that this is a part of.
    #[must_use]
    pub fn whole(&self) -> Self {
        NodeId::new(self.layer, &self.resource)
    }

    /// Whether `other` is this or a part of it.
    pub fn holds(&self, other: &NodeId) -> bool {
        self.layer == other.layer
            && self.resource == other.resource
            && other.parts.starts_with(&self.parts)
    }
}

/// A piece of xDS and the text that caused it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub node: Option<NodeId>,
    pub lines: Option<Lines>,
}

impl From<Lines> for Link {
    fn from(lines: Lines) -> Link {
        Link {
            node: None,
            lines: Some(lines),
        }
    }
}
