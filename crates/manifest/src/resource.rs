//! A resource: its identity and its typed content.

use smol_str::SmolStr;
use source::Span;

use crate::{DestinationRule, Labels, Pod, Service, Text, VirtualService, Workload};

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub meta: Meta,
    /// The whole resource.
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Meta {
    pub span: Span,
    pub name: Text,
    /// As written, else kubectl's `-n`, else `default`. Empty for a Namespace.
    pub namespace: SmolStr,
    pub labels: Labels,
    pub annotations: Labels,
    /// RFC 3339 in UTC, so that the order of the texts is the order in time.
    pub creation_time: Option<Text>,
}

/// A resource's `spec`; for a Pod, its `spec` and `status`.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Namespace,
    /// The ConfigMap `istio`.
    MeshConfig(Box<crate::MeshConfig>),
    Service(Service),
    Pod(Pod),
    Deployment(Workload),
    StatefulSet(Workload),
    DaemonSet(Workload),
    DestinationRule(DestinationRule),
    VirtualService(VirtualService),
    Gateway(crate::Gateway),
    PeerAuthentication(crate::PeerAuthentication),
    AuthorizationPolicy(crate::AuthorizationPolicy),
}

impl Kind {
    /// As written after `kind:`.
    pub fn name(&self) -> &'static str {
        match self {
            Kind::Namespace => "Namespace",
            Kind::MeshConfig(_) => "ConfigMap",
            Kind::Service(_) => "Service",
            Kind::Pod(_) => "Pod",
            Kind::Deployment(_) => "Deployment",
            Kind::StatefulSet(_) => "StatefulSet",
            Kind::DaemonSet(_) => "DaemonSet",
            Kind::DestinationRule(_) => "DestinationRule",
            Kind::VirtualService(_) => "VirtualService",
            Kind::Gateway(_) => "Gateway",
            Kind::PeerAuthentication(_) => "PeerAuthentication",
            Kind::AuthorizationPolicy(_) => "AuthorizationPolicy",
        }
    }
}
