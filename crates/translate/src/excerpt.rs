//! The part of a large mesh that decides what a sidecar gets for a few of its services.
//!
//! Only ordinary services are left out, with the rules that are for them alone: each has a host
//! and an address of its own, and shares a listener only as an older one that is kept does.

use foldhash::{HashMap, HashSet};
use manifest::{Kind, Resource};
use smol_str::{SmolStr, StrExt};
use source::Span;

use crate::mesh::destinations;
use crate::scope::routing::{export_list, is_public, only_gateways};
use crate::{Mesh, Pod, Resolution, Service, scope};

/// By default, all of the mesh.
#[derive(Default)]
pub(crate) struct Excerpt<'a> {
    omitted_hosts: HashSet<&'a str>,
    /// VirtualServices and DestinationRules, by the span of their names.
    omitted_rules: HashSet<Span>,
}

/// A VirtualService or DestinationRule, with the hosts that it is for, in full.
struct Rules<'a> {
    resource: &'a Resource,
    hosts: Vec<SmolStr>,
}

impl<'a> Excerpt<'a> {
    pub fn around(mesh: &'a Mesh, proxy: &Pod, wanted: &[SmolStr]) -> Self {
        let mut excerpt = Excerpt::default();
        if !has_plain_needs(mesh, proxy) {
            return excerpt;
        }
        excerpt.omitted_hosts = ordinary_hosts(mesh);
        let all: Vec<_> = (mesh.in_force().iter().filter_map(|it| Rules::of(it, mesh))).collect();
        let (mut by_host, mut due) = (HashMap::<&str, Vec<usize>>::default(), Vec::new());
        by_host.reserve(excerpt.omitted_hosts.len());
        for (place, rules) in all.iter().enumerate() {
            for host in &rules.hosts {
                match excerpt.has_host(host) {
                    true => due.push(place),
                    false => by_host.entry(host).or_default().push(place),
                }
            }
            excerpt.omitted_rules.insert(rules.resource.meta.name.span);
            due.extend(
                (rules.hosts.is_empty() || rules.resource.meta.made_from.is_some())
                    .then_some(place),
            );
        }
        // A service that is kept brings its rules, and those the services that they name.
        let mut hosts = wanted.to_vec();
        loop {
            for host in hosts.drain(..) {
                excerpt.omitted_hosts.remove(host.as_str());
                due.extend(by_host.remove(host.as_str()).into_iter().flatten());
            }
            let Some(rules) = due.pop().map(|place| &all[place]) else {
                return excerpt;
            };
            if excerpt.omitted_rules.remove(&rules.resource.meta.name.span) {
                hosts = rules.named(mesh);
            }
        }
    }

    pub fn has_host(&self, host: &str) -> bool {
        !self.omitted_hosts.contains(host)
    }

    /// `name` is the span of the resource's name.
    pub fn has_rules(&self, name: Span) -> bool {
        !self.omitted_rules.contains(&name)
    }
}

impl<'a> Rules<'a> {
    fn of(resource: &'a Resource, mesh: &Mesh) -> Option<Self> {
        let written = match &resource.kind {
            Kind::VirtualService(spec) => &spec.hosts[..],
            Kind::DestinationRule(spec) => std::slice::from_ref(&spec.host),
            _ => return None,
        };
        let hosts = written.iter().map(|it| full(it, resource, mesh)).collect();
        Some(Rules { resource, hosts })
    }

    fn named(&self, mesh: &Mesh) -> Vec<SmolStr> {
        let mut hosts = self.hosts.clone();
        if let Kind::VirtualService(spec) = &self.resource.kind
            && only_gateways(&spec.gateways).is_none()
        {
            hosts.extend(destinations(spec).map(|(to, _)| full(&to.host, self.resource, mesh)));
        }
        hosts
    }
}

fn full(host: &str, resource: &Resource, mesh: &Mesh) -> SmolStr {
    let host = mesh.settings().full_host(host, &resource.meta.namespace);
    match host.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => host.to_ascii_lowercase_smolstr(),
        false => host,
    }
}

/// A gateway, a Sidecar, a patch or an outside authorizer may need any service's cluster.
fn has_plain_needs(mesh: &Mesh, proxy: &Pod) -> bool {
    let extends = |it: &std::rc::Rc<Resource>| {
        crate::patches_pod(it, mesh, proxy) || matches!(it.kind, Kind::WasmPlugin(_))
    };
    proxy.has_sidecar()
        && scope::sidecar_of(mesh, proxy).is_none()
        && !mesh.extensions().iter().any(extends)
        && !crate::emit::access::calls_out(mesh, proxy)
        && crate::plan::first_to_connect(mesh, &proxy.namespace).is_empty()
}

fn ordinary_hosts(mesh: &Mesh) -> HashSet<&str> {
    let (mut hosts, mut oldest) = (HashSet::default(), HashMap::<_, &Service>::default());
    let default = &mesh.settings().service_export_to;
    for rivals in mesh.services_by_host() {
        let [service] = rivals else { continue };
        if service.is_kubernetes()
            && service.resolution == Resolution::Static
            && service.aliases.is_empty()
            && is_public(export_list(&service.export_to, default))
            && (service.cluster_ip.and_then(|ip| mesh.service_at(ip)))
                .is_some_and(|it| it.age == service.age)
        {
            hosts.insert(service.host.as_str());
            for port in &service.ports {
                let kind = (port.number, port.protocol as u8, port.dialect as u8);
                let first = oldest.entry(kind).or_insert(service);
                if service.age < first.age {
                    *first = service;
                }
            }
        }
    }
    // Whichever comes first on a port makes its listener, and meets any rival for it.
    for service in mesh.services() {
        let is_oldest = |port: &crate::Port| {
            let first = oldest.get(&(port.number, port.protocol as u8, port.dialect as u8));
            first.is_some_and(|it| it.age == service.age)
        };
        if service.ports.iter().any(is_oldest) {
            hosts.remove(service.host.as_str());
        }
    }
    hosts
}
