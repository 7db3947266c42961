//! A Service, its ports and the pods behind it.

use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;

use manifest::{Kind, Meta, PortRef, Resource, ServicePort, ServiceType, Text, Transport};
use smol_str::SmolStr;
use source::Span;

use super::addresses::{AddressPool, FIRST_CLUSTER_IP};
use super::label_index::LabelIndex;
use super::{Pod, Protocol};
use crate::Settings;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Service {
    pub name: SmolStr,
    pub namespace: SmolStr,
    /// As in `reviews.default.svc.cluster.local`.
    pub host: SmolStr,
    /// `None` if it is headless or an ExternalName.
    pub cluster_ip: Option<IpAddr>,
    pub ports: Vec<Port>,
    /// All that its selector picks, ready or not.
    pub pods: Vec<Rc<Pod>>,
    pub span: Span,
    /// Without one, its endpoints come from elsewhere.
    pub(crate) has_selector: bool,
    pub(crate) export_to: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    pub number: u16,
    pub protocol: Protocol,
    pub target: PortRef,
    pub span: Span,
}

/// A pod's port that a Service port leads to.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint<'a> {
    pub pod: &'a Rc<Pod>,
    pub port: u16,
}

impl Endpoint<'_> {
    pub fn address(&self) -> SocketAddr {
        SocketAddr::new(self.pod.ip, self.port)
    }
}

impl Service {
    /// The TCP port of this number.
    pub fn port(&self, number: u16) -> Option<&Port> {
        self.captured_ports().find(|port| port.number == number)
    }

    /// Where traffic to `port` can go: the ready pods that have its target port.
    pub fn endpoints<'a>(&'a self, port: &'a Port) -> impl Iterator<Item = Endpoint<'a>> {
        self.members(port).filter(|endpoint| endpoint.pod.ready)
    }

    /// Like `endpoints`, with the pods that are not ready.
    pub(crate) fn members<'a>(&'a self, port: &'a Port) -> impl Iterator<Item = Endpoint<'a>> {
        self.pods.iter().filter_map(|pod| {
            let port = match &port.target {
                PortRef::Number(number) => *number,
                PortRef::Name(name) => named_port(pod, name)?,
            };
            Some(Endpoint { pod, port })
        })
    }

    pub(crate) fn captured_ports(&self) -> impl Iterator<Item = &Port> {
        (self.ports.iter()).filter(|port| port.protocol != Protocol::Udp)
    }
}

fn named_port(pod: &Pod, wanted: &str) -> Option<u16> {
    let mut ports = pod.ports.iter();
    let port = ports.find(|port| port.name.as_ref().is_some_and(|name| name.value == wanted))?;
    Some(port.container_port.value)
}

pub(super) fn services(
    resources: &[Rc<Resource>],
    pods: &[Rc<Pod>],
    settings: &Settings,
) -> Vec<Rc<Service>> {
    let written = resources.iter().filter_map(|one| match &one.kind {
        Kind::Service(spec) => Some((one, spec)),
        _ => None,
    });
    let taken = written.clone().filter_map(|(_, spec)| written_ip(spec));
    let mut addresses = AddressPool::new(FIRST_CLUSTER_IP, taken.collect());
    let index = LabelIndex::new(pods);
    let services = written.map(|(resource, spec)| {
        let Meta {
            name, namespace, ..
        } = &resource.meta;
        Rc::new(Service {
            name: name.value.clone(),
            namespace: namespace.clone(),
            host: settings.full_host(name, namespace),
            cluster_ip: written_ip(spec).or_else(|| has_address(spec).then(|| addresses.take())),
            ports: spec.ports.iter().map(port).collect(),
            pods: index.select(namespace, &spec.selector),
            span: resource.span,
            has_selector: !spec.selector.is_empty(),
            export_to: export_to(&resource.meta),
        })
    });
    services.collect()
}

fn written_ip(spec: &manifest::Service) -> Option<IpAddr> {
    spec.cluster_ip.as_ref()?.parse().ok()
}

fn has_address(spec: &manifest::Service) -> bool {
    spec.cluster_ip.as_deref().is_none_or(|ip| ip != "None")
        && spec.service_type.as_deref() != Some(&ServiceType::ExternalName)
}

fn port(written: &ServicePort) -> Port {
    let number = written.port.value;
    let hint = written.app_protocol.as_ref().or(written.name.as_ref());
    let target = written.target_port.as_deref().cloned();
    Port {
        number,
        protocol: match written.protocol.as_deref() {
            Some(Transport::Udp) => Protocol::Udp,
            _ => Protocol::of(number, hint.map_or("", |hint| hint)),
        },
        target: target.unwrap_or(PortRef::Number(number)),
        span: written.span,
    }
}

fn export_to(meta: &Meta) -> Vec<Text> {
    let Some(list) = meta.annotations.get("networking.istio.io/exportTo") else {
        return Vec::new();
    };
    let entry = |name: &str| Text {
        value: name.trim().into(),
        span: list.span,
    };
    list.split_terminator(',').map(entry).collect()
}
