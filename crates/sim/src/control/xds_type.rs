//! The kinds of update, and which of them a change calls for.

use manifest::Kind;
use translate::Pod;
use xds::{Layer, Node, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XdsType {
    Cds,
    Eds,
    Lds,
    Rds,
    Sds,
    Ecds,
}

use XdsType::{Cds, Ecds, Eds, Lds, Rds, Sds};

impl XdsType {
    /// The order of every push, whether it adds or removes.
    pub const ORDER: [XdsType; 6] = [Cds, Eds, Lds, Rds, Sds, Ecds];

    pub fn name(self) -> &'static str {
        match self {
            Cds => "CDS",
            Eds => "EDS",
            Lds => "LDS",
            Rds => "RDS",
            Sds => "SDS",
            Ecds => "ECDS",
        }
    }

    /// What it carries, in a newcomer's words.
    pub fn noun(self) -> &'static str {
        match self {
            Cds => "clusters",
            Eds => "endpoints",
            Lds => "listeners",
            Rds => "routes",
            Sds => "secrets",
            Ecds => "filter settings",
        }
    }

    /// `None` for filter settings, which the engine does not run.
    pub fn layer(self) -> Option<Layer> {
        match self {
            Cds => Some(Layer::Cluster),
            Eds => Some(Layer::Endpoint),
            Lds => Some(Layer::Listener),
            Rds => Some(Layer::Route),
            Sds => Some(Layer::Secret),
            Ecds => None,
        }
    }

    /// Whether an update lists all resources, and not only those that the proxy has named.
    pub(super) fn is_whole(self) -> bool {
        matches!(self, Cds | Lds)
    }

    pub(super) fn of(self, snapshot: &Snapshot) -> &[Node] {
        self.layer()
            .map_or(&snapshot.extensions, |layer| snapshot.layer(layer))
    }

    pub(super) fn name_of(self, resource: &Node) -> &str {
        self.layer().unwrap_or(Layer::Secret).name_of(resource)
    }

    /// What istiod sends after a change to a resource of this kind, even if it comes out the same.
    pub(super) fn touched_by(kind: &str, proxy: &Pod) -> &'static [XdsType] {
        match kind {
            "Gateway" | Kind::KUBERNETES_GATEWAY if !proxy.is_gateway() => &[],
            "Sidecar" if proxy.is_gateway() => &[],
            "VirtualService" | "HTTPRoute" | "GRPCRoute" | "Sidecar" => &[Cds, Lds, Rds],
            "Gateway" | Kind::KUBERNETES_GATEWAY => &[Cds, Lds, Rds],
            "DestinationRule" | "Service" | "ServiceEntry" | "ConfigMap" => &[Cds, Eds, Lds, Rds],
            "EnvoyFilter" => &[Cds, Eds, Lds, Rds, Ecds],
            "PeerAuthentication" => &[Cds, Eds, Lds],
            "AuthorizationPolicy" | "RequestAuthentication" => &[Lds],
            "WasmPlugin" => &[Lds, Ecds],
            _ => &[],
        }
    }
}
