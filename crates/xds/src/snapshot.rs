//! All the configuration of one proxy.

use crate::Node;

/// One of the discovery services.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    Listener,
    Route,
    Cluster,
    Endpoint,
    Secret,
}

impl Layer {
    /// The name by which other resources refer to `resource`, which is of this layer.
    pub fn name_of(self, resource: &Node) -> &str {
        let field = match self {
            Layer::Endpoint => "cluster_name",
            _ => "name",
        };
        resource.text(field).map_or("", |name| name)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The node's identity and runtime flags.
    pub bootstrap: Option<Node>,
    pub listeners: Vec<Node>,
    pub routes: Vec<Node>,
    pub clusters: Vec<Node>,
    pub endpoints: Vec<Node>,
    pub secrets: Vec<Node>,
}

impl Snapshot {
    pub fn layer(&self, layer: Layer) -> &[Node] {
        match layer {
            Layer::Listener => &self.listeners,
            Layer::Route => &self.routes,
            Layer::Cluster => &self.clusters,
            Layer::Endpoint => &self.endpoints,
            Layer::Secret => &self.secrets,
        }
    }
}
