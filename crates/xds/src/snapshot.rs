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
    /// The full name of the message that its resources are.
    pub fn message(self) -> &'static str {
        match self {
            Layer::Listener => "envoy.config.listener.v3.Listener",
            Layer::Route => "envoy.config.route.v3.RouteConfiguration",
            Layer::Cluster => "envoy.config.cluster.v3.Cluster",
            Layer::Endpoint => "envoy.config.endpoint.v3.ClusterLoadAssignment",
            Layer::Secret => "envoy.extensions.transport_sockets.tls.v3.Secret",
        }
    }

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
    /// The settings of filters that get them apart from their listeners (ECDS).
    pub extensions: Vec<Node>,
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
