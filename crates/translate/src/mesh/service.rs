//! A host that istiod knows, from a Kubernetes Service or a ServiceEntry.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::rc::Rc;

use manifest::{PortRef, Text};
use smol_str::SmolStr;
use source::{Span, Spanned};

use super::{Dialect, Endpoint, Pod, Protocol, ProtocolSource};
use crate::ResourceId;

/// A ServiceEntry makes one for each of its hosts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Service {
    /// For a ServiceEntry's, its host.
    pub name: SmolStr,
    pub namespace: SmolStr,
    /// As in `reviews.default.svc.cluster.local`. A ServiceEntry's may be a wildcard.
    pub host: SmolStr,
    /// The Service or ServiceEntry.
    pub id: ResourceId,
    /// `None` if it is headless, an ExternalName or a ServiceEntry's.
    pub cluster_ip: Option<IpAddr>,
    /// The ClusterIP, or a ServiceEntry's `addresses`.
    pub addresses: Vec<Spanned<Subnet>>,
    pub resolution: Resolution,
    /// A ServiceEntry whose `location` is MESH_EXTERNAL, as it is by default.
    pub mesh_external: bool,
    pub subject_alt_names: Vec<Text>,
    /// The ExternalName Services that lead here.
    pub aliases: Vec<Rc<Service>>,
    pub traffic_distribution: Option<Spanned<TrafficDistribution>>,
    /// Its place in the order of creation: the oldest has the lowest.
    pub age: usize,
    pub ports: Vec<Port>,
    /// All that its selector picks, ready or not.
    pub pods: Vec<Rc<Pod>>,
    pub span: Span,
    /// Without one, its endpoints come from elsewhere.
    pub(crate) has_selector: bool,
    pub(crate) export_to: Vec<Text>,
}

/// How a proxy finds a service's endpoints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// istiod sends them: a Service with a ClusterIP, or STATIC.
    Static,
    /// It goes where the app dialled: a headless Service, or NONE.
    Passthrough,
    Dns,
    DnsRoundRobin,
    /// Envoy looks up the host that each request names.
    DynamicDns,
    /// An ExternalName Service. It has no cluster, and stands for this host.
    Alias(SmolStr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrafficDistribution {
    /// `PreferSameZone`, or its older name `PreferClose`.
    SameZone,
    SameNode,
}

/// An address is a subnet with the longest prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subnet {
    pub ip: IpAddr,
    pub prefix_len: u8,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    pub number: u16,
    /// Empty if it has none.
    pub name: SmolStr,
    pub protocol: Protocol,
    /// What decided the protocol, and where that is written.
    pub protocol_source: Spanned<ProtocolSource>,
    pub(crate) dialect: Dialect,
    pub target: PortRef,
    /// Where `targetPort` is written.
    pub target_span: Option<Span>,
    pub span: Span,
    pub(super) members: Vec<Endpoint>,
}

impl Subnet {
    /// Reads `IP` or `IP/LENGTH`.
    pub fn parse(text: &str) -> Option<Subnet> {
        let Some((ip, length)) = text.split_once('/') else {
            return text.parse().ok().map(Subnet::of);
        };
        let (whole, prefix_len) = (Subnet::of(ip.parse().ok()?), length.parse().ok()?);
        (prefix_len <= whole.prefix_len).then_some(Subnet {
            prefix_len,
            ..whole
        })
    }

    pub(crate) fn written(text: &Text) -> Option<Spanned<Subnet>> {
        let (value, span) = (Subnet::parse(text)?, text.span);
        Some(Spanned { value, span })
    }

    /// With the bits beyond the prefix cleared, so that equal ranges compare as equal.
    pub(crate) fn masked(self) -> Subnet {
        let kept = u32::from(self.prefix_len);
        let ip = match self.ip {
            IpAddr::V4(ip) => {
                Ipv4Addr::from_bits(ip.to_bits() & !u32::MAX.unbounded_shr(kept)).into()
            }
            IpAddr::V6(ip) => {
                Ipv6Addr::from_bits(ip.to_bits() & !u128::MAX.unbounded_shr(kept)).into()
            }
        };
        Subnet { ip, ..self }
    }

    pub fn of(ip: IpAddr) -> Subnet {
        let prefix_len = if ip.is_ipv4() { 32 } else { 128 };
        Subnet { ip, prefix_len }
    }

    /// Its address, if it has only one.
    pub fn single(self) -> Option<IpAddr> {
        (self == Subnet::of(self.ip)).then_some(self.ip)
    }
}

impl Service {
    /// Whether it is a Kubernetes Service rather than a ServiceEntry's.
    pub fn is_kubernetes(&self) -> bool {
        self.id.kind == "Service"
    }

    /// The TCP port of this number.
    pub fn port(&self, number: u16) -> Option<&Port> {
        self.captured_ports().find(|port| port.number == number)
    }

    /// Where traffic to `port` can go: those that are ready.
    pub fn endpoints<'a>(&'a self, port: &'a Port) -> impl Iterator<Item = &'a Endpoint> {
        self.members(port).filter(|endpoint| endpoint.ready)
    }

    /// Those that Kubernetes itself sends to, and answers with in DNS. It knows no Istio resources.
    pub fn kubernetes_endpoints<'a>(
        &'a self,
        port: &'a Port,
    ) -> impl Iterator<Item = &'a Endpoint> {
        self.endpoints(port).filter(|endpoint| !endpoint.from_entry)
    }

    /// Like `endpoints`, with those that are not ready.
    pub(crate) fn members<'a>(&'a self, port: &'a Port) -> impl Iterator<Item = &'a Endpoint> {
        port.members.iter()
    }

    pub(crate) fn captured_ports(&self) -> impl Iterator<Item = &Port> {
        (self.ports.iter()).filter(|port| port.protocol != Protocol::Udp)
    }
}
