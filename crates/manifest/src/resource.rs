//! A resource: its identity and its typed content.

use smol_str::SmolStr;
use source::Span;

use crate::{DestinationRule, Labels, Pod, Service, Text, VirtualService, Workload, gateway_api};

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
    /// The resource that made this one.
    pub controller: Option<Box<crate::OwnerReference>>,
    /// The kind and name of the Gateway API resource that istiod makes this one from.
    pub made_from: Option<(&'static str, SmolStr)>,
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
    ReplicaSet(Workload),
    ReplicationController(Workload),
    Job(Workload),
    Node,
    Secret(crate::Secret),
    Endpoints(crate::Endpoints),
    EndpointSlice(crate::EndpointSlice),
    ServiceEntry(crate::ServiceEntry),
    WorkloadEntry(crate::WorkloadEntry),
    DestinationRule(DestinationRule),
    Sidecar(Box<crate::Sidecar>),
    VirtualService(VirtualService),
    EnvoyFilter(crate::EnvoyFilter),
    WasmPlugin(Box<crate::WasmPlugin>),
    Gateway(crate::Gateway),
    KubernetesGateway(Box<gateway_api::Gateway>),
    GatewayClass(gateway_api::GatewayClass),
    HttpRoute(gateway_api::HttpRoute),
    GrpcRoute(gateway_api::GrpcRoute),
    ReferenceGrant(gateway_api::ReferenceGrant),
    PeerAuthentication(crate::PeerAuthentication),
    AuthorizationPolicy(crate::AuthorizationPolicy),
    RequestAuthentication(crate::RequestAuthentication),
}

impl Kind {
    pub const KUBERNETES_GATEWAY: &str = "Kubernetes Gateway";

    /// Like `name`, but it tells the Gateway API's Gateway from Istio's.
    pub fn distinct_name(&self) -> &'static str {
        match self {
            Kind::KubernetesGateway(_) => Kind::KUBERNETES_GATEWAY,
            other => other.name(),
        }
    }

    /// Its `spec`, if it makes pods from a template.
    pub fn workload(&self) -> Option<&Workload> {
        match self {
            Kind::Deployment(spec)
            | Kind::StatefulSet(spec)
            | Kind::DaemonSet(spec)
            | Kind::ReplicaSet(spec)
            | Kind::ReplicationController(spec)
            | Kind::Job(spec) => Some(spec),
            _ => None,
        }
    }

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
            Kind::Node => "Node",
            Kind::Secret(_) => "Secret",
            Kind::ReplicaSet(_) => "ReplicaSet",
            Kind::ReplicationController(_) => "ReplicationController",
            Kind::Job(_) => "Job",
            Kind::Endpoints(_) => "Endpoints",
            Kind::EndpointSlice(_) => "EndpointSlice",
            Kind::ServiceEntry(_) => "ServiceEntry",
            Kind::WorkloadEntry(_) => "WorkloadEntry",
            Kind::DestinationRule(_) => "DestinationRule",
            Kind::EnvoyFilter(_) => "EnvoyFilter",
            Kind::WasmPlugin(_) => "WasmPlugin",
            Kind::Sidecar(_) => "Sidecar",
            Kind::VirtualService(_) => "VirtualService",
            Kind::Gateway(_) | Kind::KubernetesGateway(_) => "Gateway",
            Kind::GatewayClass(_) => "GatewayClass",
            Kind::HttpRoute(_) => "HTTPRoute",
            Kind::GrpcRoute(_) => "GRPCRoute",
            Kind::ReferenceGrant(_) => "ReferenceGrant",
            Kind::PeerAuthentication(_) => "PeerAuthentication",
            Kind::AuthorizationPolicy(_) => "AuthorizationPolicy",
            Kind::RequestAuthentication(_) => "RequestAuthentication",
        }
    }
}
