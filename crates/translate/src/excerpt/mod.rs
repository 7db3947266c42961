//! The part of a large mesh that decides what a proxy gets for a few of its services.
//!
//! Only ordinary services are left out, with the rules that are for them alone: each has a host
//! and an address of its own, and shares a listener only as an older one that is kept does.

mod needs;

use foldhash::{HashMap, HashSet};
use manifest::{Kind, Resource, Text};
use smol_str::{SmolStr, StrExt};
use source::Span;

use crate::mesh::destinations;
use crate::scope::routing::{export_list, is_public, only_gateways};
use crate::{Mesh, Pod, Port, Resolution, Service};

/// By default, all of the mesh.
#[derive(Default)]
pub(crate) struct Excerpt<'a> {
    omissible: Option<&'a Omissible>,
    /// Those of the omissible hosts that are kept.
    hosts: HashSet<SmolStr>,
    /// The VirtualServices and DestinationRules that are kept, by the span of their names.
    rules: HashSet<Span>,
}

/// What an excerpt may leave out. Rules stand by their places among the mesh's resources.
#[derive(Debug)]
pub(crate) struct Omissible {
    /// The host of each ordinary service, with its rules.
    hosts: HashMap<SmolStr, Vec<usize>>,
    /// The rules that are for more than ordinary services.
    always_kept: Vec<usize>,
}

impl Omissible {
    pub fn new(mesh: &Mesh) -> Omissible {
        let ordinary = omissible_hosts(mesh).into_iter();
        let mut hosts: HashMap<_, _> = ordinary.map(|it| (it.clone(), Vec::new())).collect();
        let mut always_kept = Vec::new();
        for (place, resource) in mesh.in_force().iter().enumerate() {
            let Some(own) = rule_hosts(resource) else {
                continue;
            };
            for host in own {
                let rules = hosts.get_mut(&full(host, resource, mesh));
                rules.unwrap_or(&mut always_kept).push(place);
            }
            if own.is_empty() || resource.meta.made_from.is_some() {
                always_kept.push(place);
            }
        }
        Omissible { hosts, always_kept }
    }
}

impl<'a> Excerpt<'a> {
    pub fn around(mesh: &'a Mesh, proxy: &Pod, wanted: &[SmolStr]) -> Self {
        let mut excerpt = Excerpt::default();
        let Some(mut hosts) = needs::of(mesh, proxy) else {
            return excerpt;
        };
        hosts.extend_from_slice(wanted);
        let omissible = *excerpt.omissible.insert(mesh.omissible());
        let (mut due, mut seen) = (omissible.always_kept.clone(), HashSet::default());
        // A service that is kept brings its rules, and those the services that they name.
        loop {
            for host in hosts.drain(..) {
                let rules = omissible.hosts.get(&host);
                due.extend(
                    rules
                        .filter(|_| excerpt.hosts.insert(host))
                        .into_iter()
                        .flatten(),
                );
            }
            let Some(place) = due.pop() else {
                return excerpt;
            };
            if let Some(rule) = mesh.in_force().get(place).filter(|_| seen.insert(place)) {
                excerpt.rules.insert(rule.meta.name.span);
                hosts = named(rule, mesh);
            }
        }
    }

    pub fn has_host(&self, host: &str) -> bool {
        let is_omissible = self.omissible.is_some_and(|it| it.hosts.contains_key(host));
        !is_omissible || self.hosts.contains(host)
    }

    /// `name` is the span of the resource's name.
    pub fn has_rules(&self, name: Span) -> bool {
        self.omissible.is_none() || self.rules.contains(&name)
    }
}

/// The hosts that a VirtualService or a DestinationRule is for.
pub(crate) fn rule_hosts(resource: &Resource) -> Option<&[Text]> {
    match &resource.kind {
        Kind::VirtualService(spec) => Some(&spec.hosts),
        Kind::DestinationRule(spec) => Some(std::slice::from_ref(&spec.host)),
        _ => None,
    }
}

/// Those, and the hosts to which it leads a sidecar, in full.
fn named(rule: &Resource, mesh: &Mesh) -> Vec<SmolStr> {
    let mut hosts = Vec::from_iter(rule_hosts(rule).unwrap_or_default());
    if let Kind::VirtualService(spec) = &rule.kind
        && only_gateways(&spec.gateways).is_none()
    {
        hosts.extend(destinations(spec).map(|(to, _)| &to.host));
    }
    hosts.iter().map(|it| full(it, rule, mesh)).collect()
}

fn full(host: &str, resource: &Resource, mesh: &Mesh) -> SmolStr {
    let host = mesh.settings().full_host(host, &resource.meta.namespace);
    match host.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => host.to_ascii_lowercase_smolstr(),
        false => host,
    }
}

fn is_ordinary(service: &Service, mesh: &Mesh) -> bool {
    let default = &mesh.settings().service_export_to;
    service.is_kubernetes()
        && service.resolution == Resolution::Static
        && service.aliases.is_empty()
        && is_public(export_list(&service.export_to, default))
        && mesh.services_named(&service.host).len() == 1
        && (service.cluster_ip.and_then(|ip| mesh.service_at(ip)))
            .is_some_and(|it| it.age == service.age)
}

fn omissible_hosts(mesh: &Mesh) -> Vec<&SmolStr> {
    let all = mesh.services().map(|it| &**it);
    let mut services: Vec<_> = all.filter(|it| is_ordinary(it, mesh)).collect();
    let first: HashSet<_> = first_on_a_port(&services).into_iter().collect();
    services.retain(|it| !first.contains(&it.host));
    services.into_iter().map(|it| &it.host).collect()
}

/// Whichever comes first on a port makes its listener, and meets any rival for it.
fn first_on_a_port(services: &[&Service]) -> Vec<SmolStr> {
    let kind = |port: &Port| (port.number, port.protocol as u8, port.dialect as u8);
    let mut oldest = HashMap::default();
    for service in services {
        for port in &service.ports {
            let age = oldest.entry(kind(port)).or_insert(service.age);
            *age = service.age.min(*age);
        }
    }
    let is_first = |it: &&&Service| it.ports.iter().any(|port| oldest[&kind(port)] == it.age);
    (services.iter().filter(is_first).map(|it| it.host.clone())).collect()
}
