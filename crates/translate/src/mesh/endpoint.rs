//! One place that a service's port leads to, whatever kind of resource supplied it.

use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;

use manifest::{Labels, Text};
use smol_str::SmolStr;
use source::Span;

use super::pod::WORKLOAD_NAME;
use super::{Locality, Pod};
use crate::Settings;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Endpoint {
    pub host: EndpointHost,
    /// 0 for a Unix socket.
    pub port: u16,
    pub labels: Labels,
    /// At least 1.
    pub weight: u32,
    pub locality: Locality,
    /// The node that it runs on, and its `network`. Empty where they are not known.
    pub node: SmolStr,
    pub network: SmolStr,
    pub ready: bool,
    /// The SPIFFE name in its certificate, if it has a service account.
    pub identity: Option<SmolStr>,
    /// Whether istiod expects it to accept Istio's mutual TLS.
    pub has_sidecar: bool,
    /// The workload's name and namespace, for metrics. Empty where there is none.
    pub workload: SmolStr,
    pub namespace: SmolStr,
    /// It is a WorkloadEntry, or a ServiceEntry's own, so nothing reports on its health.
    pub from_entry: bool,
    pub pod: Option<Rc<Pod>>,
    /// The pod, WorkloadEntry or list item as written.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EndpointHost {
    Ip(IpAddr),
    /// Envoy looks it up in DNS.
    Name(SmolStr),
    /// The path of a Unix socket.
    Socket(SmolStr),
}

impl EndpointHost {
    pub(super) fn parse(address: &str) -> EndpointHost {
        match (address.parse(), address.strip_prefix("unix://")) {
            (Ok(ip), _) => EndpointHost::Ip(ip),
            (_, Some(path)) => EndpointHost::Socket(path.into()),
            _ => EndpointHost::Name(address.into()),
        }
    }
}

impl Endpoint {
    /// An address of which nothing more is known.
    pub(super) fn bare(host: EndpointHost, port: u16, span: Span) -> Endpoint {
        Endpoint {
            host,
            port,
            labels: Labels::default(),
            weight: 1,
            locality: Locality::default(),
            node: SmolStr::default(),
            network: SmolStr::default(),
            ready: true,
            identity: None,
            has_sidecar: false,
            workload: SmolStr::default(),
            namespace: SmolStr::default(),
            from_entry: false,
            pod: None,
            span,
        }
    }

    pub(super) fn of_pod(pod: &Rc<Pod>, settings: &Settings) -> Endpoint {
        let mut endpoint = Endpoint {
            labels: pod.labels.clone(),
            locality: pod.locality.clone(),
            node: pod.node.clone(),
            ready: pod.ready,
            identity: Some(pod.identity(settings)),
            has_sidecar: pod.has_sidecar(),
            workload: (pod.label(&[WORKLOAD_NAME])).map_or(pod.workload.clone(), Into::into),
            namespace: pod.namespace.clone(),
            pod: Some(pod.clone()),
            ..Endpoint::bare(EndpointHost::Ip(pod.ip), 0, pod.span)
        };
        endpoint.label_topology(settings);
        endpoint
    }

    /// istiod adds these labels, so that a subset can pick endpoints by where they run.
    pub(super) fn label_topology(&mut self, settings: &Settings) {
        for (key, value) in [
            ("topology.kubernetes.io/region", &self.locality.region),
            ("topology.kubernetes.io/zone", &self.locality.zone),
            ("topology.istio.io/subzone", &self.locality.subzone),
            ("topology.istio.io/cluster", &settings.cluster_id),
            ("topology.istio.io/network", &self.network),
            ("kubernetes.io/hostname", &self.node),
        ] {
            if !value.is_empty() {
                let (value, span) = (value.clone(), self.span);
                self.labels.set(key, Text { value, span });
            }
        }
    }

    /// `None` for a DNS name or a Unix socket.
    pub fn address(&self) -> Option<SocketAddr> {
        match self.host {
            EndpointHost::Ip(ip) => Some(SocketAddr::new(ip, self.port)),
            _ => None,
        }
    }

    /// The value of the first of these labels that it has.
    pub(crate) fn label(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.labels.text(name))
    }
}
