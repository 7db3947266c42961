//! The kinds that xdslab knows, and what it does with each.

use source::Node;

use crate::schema::Type;
use crate::schema::decode::{Decode, field};
use crate::{DestinationRule, Kind, Pod, PodSpec, Service, VirtualService, Workload, gateway_api};

const SECURITY: &str = "security.istio.io";

/// A kind that is read into a [`Kind`].
pub(crate) struct KindInfo {
    pub name: &'static str,
    /// Empty for Kubernetes' core kinds.
    pub group: &'static str,
    /// The versions that a cluster serves, the preferred one first.
    pub versions: &'static [&'static str],
    pub spec: Type,
    /// It has no `spec`: those fields stand beside `metadata`.
    pub flat: bool,
    /// Takes the whole resource.
    pub(crate) decode: fn(&Node) -> Kind,
}

impl KindInfo {
    const fn new<Spec: Decode>(
        name: &'static str,
        group: &'static str,
        decode: fn(&Node) -> Kind,
    ) -> Self {
        KindInfo {
            name,
            group,
            versions: &["v1"],
            spec: Spec::TYPE,
            flat: false,

            decode,
        }
    }

    const fn flat<Fields: Decode>(
        name: &'static str,
        group: &'static str,
        decode: fn(&Node) -> Kind,
    ) -> Self {
        KindInfo {
            flat: true,
            ..Self::new::<Fields>(name, group, decode)
        }
    }

    const fn networking<Spec: Decode>(name: &'static str, decode: fn(&Node) -> Kind) -> Self {
        KindInfo {
            versions: &["v1", "v1beta1", "v1alpha3"],
            ..Self::new::<Spec>(name, "networking.istio.io", decode)
        }
    }

    const fn gateway_api<Spec: Decode>(name: &'static str, decode: fn(&Node) -> Kind) -> Self {
        KindInfo {
            versions: &["v1", "v1beta1"],
            ..Self::new::<Spec>(name, gateway_api::GROUP, decode)
        }
    }

    const fn security<Spec: Decode>(name: &'static str, decode: fn(&Node) -> Kind) -> Self {
        KindInfo {
            versions: &["v1", "v1beta1"],
            ..Self::new::<Spec>(name, SECURITY, decode)
        }
    }

    /// An empty security policy has a meaning, so a cluster takes one without a `spec`.
    pub(crate) fn needs_spec(&self) -> bool {
        self.group != SECURITY
    }

    /// The preferred `apiVersion`.
    pub(crate) fn api_version(&self) -> String {
        match self.group {
            "" => self.versions[0].to_owned(),
            group => format!("{group}/{}", self.versions[0]),
        }
    }

    pub(crate) fn is_istio(&self) -> bool {
        self.group.ends_with(".istio.io")
    }
}

pub(crate) static KINDS: &[KindInfo] = &[
    KindInfo::new::<crate::Opaque>("Namespace", "", |_| Kind::Namespace),
    KindInfo::new::<Service>("Service", "", |node| Kind::Service(spec(node))),
    KindInfo::new::<PodSpec>("Pod", "", |node| {
        Kind::Pod(Pod::decode(&node.value, node.span))
    }),
    KindInfo::new::<Workload>("Deployment", "apps", |node| Kind::Deployment(spec(node))),
    KindInfo::new::<Workload>("StatefulSet", "apps", |node| Kind::StatefulSet(spec(node))),
    KindInfo::new::<Workload>("DaemonSet", "apps", |node| Kind::DaemonSet(spec(node))),
    KindInfo::new::<Workload>("ReplicaSet", "apps", |node| Kind::ReplicaSet(spec(node))),
    KindInfo::new::<Workload>("ReplicationController", "", |node| {
        Kind::ReplicationController(spec(node))
    }),
    KindInfo::new::<Workload>("Job", "batch", |node| Kind::Job(spec(node))),
    KindInfo::new::<crate::Opaque>("Node", "", |_| Kind::Node),
    KindInfo::flat::<crate::Secret>("Secret", "", |node| Kind::Secret(whole(node))),
    KindInfo::flat::<crate::Endpoints>("Endpoints", "", |node| Kind::Endpoints(whole(node))),
    KindInfo::flat::<crate::EndpointSlice>("EndpointSlice", "discovery.k8s.io", |node| {
        Kind::EndpointSlice(whole(node))
    }),
    KindInfo::networking::<crate::ServiceEntry>("ServiceEntry", |node| {
        Kind::ServiceEntry(spec(node))
    }),
    KindInfo::networking::<crate::WorkloadEntry>("WorkloadEntry", |node| {
        Kind::WorkloadEntry(spec(node))
    }),
    KindInfo::networking::<DestinationRule>("DestinationRule", |node| {
        Kind::DestinationRule(spec(node))
    }),
    KindInfo::networking::<crate::Sidecar>("Sidecar", |node| Kind::Sidecar(spec(node))),
    KindInfo {
        versions: &["v1alpha3"],
        ..KindInfo::networking::<crate::EnvoyFilter>("EnvoyFilter", |node| {
            Kind::EnvoyFilter(spec(node))
        })
    },
    KindInfo {
        versions: &["v1alpha1"],
        ..KindInfo::new::<crate::WasmPlugin>("WasmPlugin", "extensions.istio.io", |node| {
            Kind::WasmPlugin(spec(node))
        })
    },
    KindInfo::networking::<VirtualService>("VirtualService", |node| {
        Kind::VirtualService(spec(node))
    }),
    KindInfo::networking::<crate::Gateway>("Gateway", |node| Kind::Gateway(spec(node))),
    KindInfo::security::<crate::PeerAuthentication>("PeerAuthentication", |node| {
        Kind::PeerAuthentication(spec(node))
    }),
    KindInfo::security::<crate::AuthorizationPolicy>("AuthorizationPolicy", |node| {
        Kind::AuthorizationPolicy(spec(node))
    }),
    KindInfo::security::<crate::RequestAuthentication>("RequestAuthentication", |node| {
        Kind::RequestAuthentication(spec(node))
    }),
    KindInfo::gateway_api::<gateway_api::Gateway>("Gateway", |node| {
        Kind::KubernetesGateway(spec(node))
    }),
    KindInfo::gateway_api::<gateway_api::GatewayClass>("GatewayClass", |node| {
        Kind::GatewayClass(spec(node))
    }),
    KindInfo::gateway_api::<gateway_api::HttpRoute>("HTTPRoute", |node| {
        Kind::HttpRoute(spec(node))
    }),
    KindInfo::gateway_api::<gateway_api::ReferenceGrant>("ReferenceGrant", |node| {
        Kind::ReferenceGrant(spec(node))
    }),
    KindInfo::new::<gateway_api::GrpcRoute>("GRPCRoute", gateway_api::GROUP, |node| {
        Kind::GrpcRoute(spec(node))
    }),
];

fn whole<T: Decode>(resource: &Node) -> T {
    T::decode(&resource.value, resource.span)
}

fn spec<T: Decode>(resource: &Node) -> T {
    field(&resource.value, "spec", resource.span)
}

/// Kinds that can change an outcome but are not read, by API group. All other kinds are inert.
pub(crate) static UNMODELLED_KINDS: &[(&str, &[&str])] = &[
    ("networking.k8s.io", &["Ingress", "NetworkPolicy"]),
    ("networking.istio.io", &["WorkloadGroup", "ProxyConfig"]),
    ("extensions.istio.io", &["TrafficExtension"]),
    ("telemetry.istio.io", &["Telemetry"]),
    ("multicluster.x-k8s.io", &["ServiceExport", "ServiceImport"]),
    ("install.istio.io", &["IstioOperator"]),
    (
        "gateway.networking.k8s.io",
        &["TCPRoute", "TLSRoute", "BackendTLSPolicy", "ListenerSet"],
    ),
];
