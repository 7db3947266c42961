//! Turns a ServiceEntry into a service for each of its hosts.

use manifest::{
    EntryLocation, EntryPort, EntryResolution, Meta, PortRef, Resource, ServiceEntry, Text,
};
use source::Spanned;

use super::backends::{self, Backend};
use super::registry::Sources;
use super::{Config, Endpoint, EndpointHost, Port, Resolution, Service, Subnet, protocol};

pub(super) fn services(
    resource: &Resource,
    spec: &ServiceEntry,
    sources: &Sources,
) -> Vec<Service> {
    let meta = &resource.meta;
    let resolution = match spec.resolved_by() {
        EntryResolution::None => Resolution::Passthrough,
        EntryResolution::Static => Resolution::Static,
        EntryResolution::Dns => Resolution::Dns,
        EntryResolution::DnsRoundRobin => Resolution::DnsRoundRobin,
        EntryResolution::DynamicDns => Resolution::DynamicDns,
    };
    let uses_dns = matches!(resolution, Resolution::Dns | Resolution::DnsRoundRobin);
    let listed = listed(spec, meta, sources);
    let mut picked = match &spec.workload_selector {
        Some(selector) => sources.backends.select(&meta.namespace, &selector.labels),
        None => listed.iter().collect(),
    };
    if spec.workload_selector.is_some() {
        picked.retain(|one| one.endpoint.ready && (uses_dns || one.endpoint.address().is_some()));
    }
    let looks_up_hosts = uses_dns && spec.workload_selector.is_none() && spec.endpoints.is_empty();
    let service = |host: &Text| Service {
        name: host.value.clone(),
        namespace: meta.namespace.clone(),
        host: host.value.clone(),
        id: Config::new(resource, spec).id,
        cluster_ip: None,
        addresses: spec.addresses.iter().filter_map(Subnet::written).collect(),
        resolution: resolution.clone(),
        mesh_external: spec.location.as_deref() != Some(&EntryLocation::Internal),
        subject_alt_names: spec.subject_alt_names.clone(),
        aliases: Vec::new(),
        traffic_distribution: sources.traffic_distribution(None, meta),
        age: 0,
        ports: (spec.ports.iter())
            .map(|written| port(written, &picked, looks_up_hosts.then_some(host), meta))
            .collect(),
        pods: backends::pods(&picked),
        span: resource.span,
        has_selector: spec.workload_selector.is_some(),
        export_to: spec.export_to.clone(),
    };
    spec.hosts.iter().map(service).collect()
}

fn listed<'a>(spec: &'a ServiceEntry, meta: &Meta, sources: &Sources) -> Vec<Backend<'a>> {
    let mut listed = Vec::new();
    for (index, entry) in spec.endpoints.iter().enumerate() {
        let workload = format!("{}-{index}", meta.name.value);
        let (labels, names) = (entry.labels.clone(), [&*meta.namespace, &workload]);
        listed.extend(Backend::of_entry(
            entry,
            labels,
            names,
            entry.span,
            sources.settings,
        ));
    }
    listed
}

/// `looked_up` is the host, if that is its own endpoint.
fn port(written: &EntryPort, picked: &[&Backend], looked_up: Option<&Text>, meta: &Meta) -> Port {
    let narrow = |number: &Spanned<u32>| u16::try_from(number.value).unwrap_or_default();
    let target = narrow(written.target_port.as_ref().unwrap_or(&written.number));
    let (protocol, dialect, protocol_source) = protocol::of_entry_port(written);
    let members =
        (picked.iter()).map(|one| one.at(one.named_port(&written.name).unwrap_or(target)));
    let itself = looked_up.map(|host| Endpoint {
        workload: meta.name.value.clone(),
        namespace: meta.namespace.clone(),
        from_entry: true,
        ..Endpoint::bare(EndpointHost::parse(host), target, host.span)
    });
    Port {
        number: narrow(&written.number),
        name: written.name.value.clone(),
        protocol,
        dialect,
        protocol_source,
        target: PortRef::Number(target),
        target_span: written.target_port.as_ref().map(|it| it.span),
        span: written.span,
        members: members.chain(itself).collect(),
    }
}
