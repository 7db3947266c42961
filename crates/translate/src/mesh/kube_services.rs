//! Turns a Kubernetes Service into a service.

use std::net::IpAddr;

use manifest::{Kind, Meta, PortRef, Resource, ServicePort, ServiceType, Text};
use source::Spanned;

use super::addresses::AddressPool;
use super::backends::{self, Backend};
use super::registry::Sources;
use super::{Config, Endpoint, Port, Resolution, Service, Subnet, protocol};
use crate::Settings;

pub(super) fn service(
    resource: &Resource,
    spec: &manifest::Service,
    sources: &Sources,
    pool: &mut AddressPool,
) -> Service {
    let (meta, settings) = (&resource.meta, sources.settings);
    let resolution = resolution(spec);
    let is_alias = matches!(resolution, Resolution::Alias(_));
    let cluster_ip =
        (resolution == Resolution::Static).then(|| written_ip(spec).unwrap_or_else(|| pool.take()));
    let has_selector = !spec.selector.is_empty() && !is_alias;
    let mut picked = Vec::new();
    if has_selector {
        picked = sources.backends.select(&meta.namespace, &spec.selector);
    }
    // Kubernetes does not know the labels that istiod adds, and a headless Service takes only pods.
    picked.retain(|one| match &one.endpoint.pod {
        Some(pod) => spec.selector.selects(&pod.labels),
        None => cluster_ip.is_some() && one.endpoint.address().is_some(),
    });
    let mut ports = Vec::with_capacity(spec.ports.len());
    for written in &spec.ports {
        let mut port = port(written, spec, &picked);
        (sources.slices).complete(&mut port.members, meta, &port.name, has_selector, settings);
        ports.push(port);
    }
    Service {
        name: meta.name.value.clone(),
        namespace: meta.namespace.clone(),
        host: settings.full_host(&meta.name, &meta.namespace),
        id: Config::new(resource, spec).id,
        cluster_ip,
        addresses: Vec::from_iter(cluster_ip.map(|ip| Spanned {
            value: Subnet::of(ip),
            span: spec.cluster_ip.as_ref().map_or(resource.span, |it| it.span),
        })),
        resolution,
        mesh_external: is_alias,
        subject_alt_names: accounts(meta, settings),
        aliases: Vec::new(),
        traffic_distribution: sources
            .traffic_distribution(spec.traffic_distribution.as_ref(), meta),
        age: 0,
        ports,
        pods: backends::pods(&picked),
        span: resource.span,
        has_selector,
        export_to: annotated_list(meta, "networking.istio.io/exportTo"),
    }
}

pub(super) fn written_ip(spec: &manifest::Service) -> Option<IpAddr> {
    spec.cluster_ip.as_ref()?.parse().ok()
}

/// Whether they are two versions of a Service that is found in the same way, and is no alias.
pub(super) fn keep_their_address(old: &Resource, new: &Resource) -> bool {
    let (Kind::Service(old), Kind::Service(new)) = (&old.kind, &new.kind) else {
        return false;
    };
    (written_ip(old), resolution(old)) == (written_ip(new), resolution(new))
        && !matches!(resolution(new), Resolution::Alias(_))
}

fn resolution(spec: &manifest::Service) -> Resolution {
    match (spec.service_type.as_deref(), &spec.external_name) {
        (Some(ServiceType::ExternalName), Some(name)) => Resolution::Alias(name.value.clone()),
        _ if spec.cluster_ip.as_deref().is_some_and(|ip| ip == "None") => Resolution::Passthrough,
        _ => Resolution::Static,
    }
}

fn port(written: &ServicePort, spec: &manifest::Service, picked: &[&Backend]) -> Port {
    let number = written.port.value;
    let (protocol, dialect, protocol_source) = protocol::of_service_port(written);
    let target = (written.target_port.as_ref()).filter(|it| it.value != PortRef::Number(0));
    let mut port = Port {
        number,
        name: written.name.as_deref().cloned().unwrap_or_default(),
        protocol,
        dialect,
        protocol_source,
        target: target.map_or(PortRef::Number(number), |it| it.value.clone()),
        target_span: target.map(|it| it.span),
        span: written.span,
        members: Vec::with_capacity(picked.len()),
    };
    let publishes_all = spec
        .publish_not_ready_addresses
        .as_ref()
        .is_some_and(|it| it.value);
    for backend in picked {
        if let Some(mut member) = member(backend, &port) {
            member.ready |= publishes_all;
            port.members.push(member);
        }
    }
    port
}

fn member(backend: &Backend, port: &Port) -> Option<Endpoint> {
    let number = match &port.target {
        PortRef::Name(name) => backend.named_port(name)?,
        // A WorkloadEntry may have a number of its own under the name of the Service's port.
        PortRef::Number(number) if backend.endpoint.from_entry => {
            backend.named_port(&port.name).unwrap_or(*number)
        }
        PortRef::Number(number) => *number,
    };
    Some(backend.at(number))
}

/// The identities that annotations allow, besides those of the Service's pods.
fn accounts(meta: &Meta, settings: &Settings) -> Vec<Text> {
    let mut names = annotated_list(meta, "alpha.istio.io/canonical-serviceaccounts");
    for mut account in annotated_list(meta, "alpha.istio.io/kubernetes-serviceaccounts") {
        account.value = settings.identity(&meta.namespace, &account);
        names.push(account);
    }
    names
}

fn annotated_list(meta: &Meta, annotation: &str) -> Vec<Text> {
    let Some(list) = meta.annotations.get(annotation) else {
        return Vec::new();
    };
    let entry = |name: &str| Text {
        value: name.trim().into(),
        span: list.span,
    };
    list.split_terminator(',').map(entry).collect()
}
