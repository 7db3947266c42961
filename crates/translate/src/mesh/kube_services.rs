//! Turns Kubernetes Services into services.

use std::net::IpAddr;
use std::rc::Rc;

use manifest::{Kind, Meta, PortRef, Resource, ServicePort, ServiceType, Text};
use source::Spanned;

use super::addresses::{AddressPool, FIRST_CLUSTER_IP};
use super::label_index::LabelIndex;
use super::{Config, Endpoint, Pod, Port, Protocol, Resolution, Service, Subnet};
use crate::Settings;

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
    let services = written.enumerate().map(|(age, (resource, spec))| {
        let Meta {
            name, namespace, ..
        } = &resource.meta;
        let cluster_ip = written_ip(spec).or_else(|| has_address(spec).then(|| addresses.take()));
        let pods = index.select(namespace, &spec.selector);
        Rc::new(Service {
            id: Config::new(resource, spec).id,
            addresses: Vec::from_iter(cluster_ip.map(|ip| Spanned {
                value: Subnet::of(ip),
                span: resource.span,
            })),
            resolution: if cluster_ip.is_some() {
                Resolution::Static
            } else {
                Resolution::Passthrough
            },
            mesh_external: false,
            subject_alt_names: Vec::new(),
            aliases: Vec::new(),
            traffic_distribution: None,
            age,
            name: name.value.clone(),
            namespace: namespace.clone(),
            host: settings.full_host(name, namespace),
            cluster_ip,
            ports: spec
                .ports
                .iter()
                .map(|one| port(one, &pods, settings))
                .collect(),
            pods,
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

fn port(written: &ServicePort, pods: &[Rc<Pod>], settings: &Settings) -> Port {
    let number = written.port.value;
    let (protocol, protocol_source) = Protocol::of(written);
    let target = written.target_port.as_deref().cloned();
    let target = target.unwrap_or(PortRef::Number(number));
    let members = pods.iter().filter_map(|pod| {
        let port = match &target {
            PortRef::Number(number) => *number,
            PortRef::Name(name) => named_port(pod, name)?,
        };
        Some(Endpoint::of_pod(pod, port, settings))
    });
    Port {
        members: members.collect(),
        name: written.name.as_deref().cloned().unwrap_or_default(),
        number,
        protocol,
        protocol_source,
        target,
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
