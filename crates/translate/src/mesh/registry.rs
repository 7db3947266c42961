//! Gathers the services of all sources, and settles what holds between them.

use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Meta, Resource, Text};
use smol_str::SmolStr;
use source::{Order, Spanned};

use super::addresses::{AddressPool, FIRST_CLUSTER_IP};
use super::backends::Backends;
use super::slices::Slices;
use super::{
    Pod, Resolution, Service, TrafficDistribution, config, kube_services, service_entries,
};
use crate::Settings;

/// Kubernetes' own resolver gives up on longer chains of aliases too.
const LONGEST_ALIAS_CHAIN: usize = 16;

/// What a service is made from, besides its own resource.
pub(super) struct Sources<'a> {
    pub settings: &'a Settings,
    pub backends: Backends<'a>,
    pub slices: Slices<'a>,
    namespaces: HashMap<&'a str, &'a Meta>,
}

/// Kubernetes Services first, and otherwise the oldest.
pub(super) fn services(
    resources: &[Rc<Resource>],
    pods: &[Rc<Pod>],
    settings: &Settings,
) -> Vec<Rc<Service>> {
    let mut sources = Sources {
        settings,
        backends: Backends::new(resources, pods, settings),
        slices: Slices::new(resources, pods),
        namespaces: HashMap::default(),
    };
    let mut written_ips = foldhash::HashSet::default();
    for resource in resources {
        match &resource.kind {
            Kind::Namespace => drop(
                sources
                    .namespaces
                    .insert(&resource.meta.name, &resource.meta),
            ),
            Kind::Service(spec) => written_ips.extend(kube_services::written_ip(spec)),
            _ => {}
        }
    }
    let mut pool = AddressPool::new(FIRST_CLUSTER_IP, written_ips);
    let mut services = Vec::new();
    let (mut epoch, mut time) = (0, None);
    for resource in resources {
        let created = Some(config::age(resource));
        epoch += usize::from(created != time);
        time = created;
        let known = services.len();
        match &resource.kind {
            Kind::Service(spec) => {
                services.push(kube_services::service(resource, spec, &sources, &mut pool))
            }
            Kind::ServiceEntry(spec) => {
                services.extend(service_entries::services(resource, spec, &sources))
            }
            _ => {}
        }
        services[known..].iter_mut().for_each(|new| new.age = epoch);
    }
    // Among those of one age a ServiceEntry's go by their hosts, not by its name.
    services.order_by(|a, b| (a.age, &a.name, &a.namespace).cmp(&(b.age, &b.name, &b.namespace)));
    for (age, service) in services.iter_mut().enumerate() {
        service.age = age;
    }
    pool_endpoints(&mut services);
    attach_aliases(&mut services);
    services.order_by_key(|service| !service.is_kubernetes());
    services.into_iter().map(Rc::new).collect()
}

/// istiod keeps endpoints by namespace, host and port name, so services that share those share them.
fn pool_endpoints(services: &mut [Service]) {
    let key = |service: &Service, port: &SmolStr| {
        [
            service.namespace.clone(),
            service.host.clone(),
            port.clone(),
        ]
    };
    let mut pools = HashMap::<_, Vec<_>>::default();
    for service in services.iter().filter(|one| !one.is_kubernetes()) {
        for port in &service.ports {
            let pool = pools.entry(key(service, &port.name)).or_default();
            if service.resolution != Resolution::DnsRoundRobin {
                // Each address makes a service of its own there, which adds the endpoints again.
                for _ in 0..service.addresses.len().max(1) {
                    pool.extend_from_slice(&port.members);
                }
            } else if pool.is_empty() {
                // Envoy takes only one endpoint for such a cluster.
                pool.extend(port.members.first().cloned());
            }
        }
    }
    for service in services.iter_mut().filter(|_| !pools.is_empty()) {
        for index in 0..service.ports.len() {
            let Some(pool) = pools.get(&key(service, &service.ports[index].name)) else {
                continue;
            };
            if !service.is_kubernetes() {
                service.ports[index].members.clear();
            }
            service.ports[index].members.extend_from_slice(pool);
        }
    }
}

/// Tells each service which ExternalName Services lead to it, directly or through others.
fn attach_aliases(services: &mut [Service]) {
    let mut aliases = Vec::new();
    let mut targets = HashMap::default();
    for service in services.iter() {
        if let Resolution::Alias(target) = &service.resolution {
            targets.insert(service.host.clone(), target.clone());
            aliases.push(Rc::new(service.clone()));
        }
    }
    aliases.order_by(|a, b| (&a.namespace, &a.host).cmp(&(&b.namespace, &b.host)));
    let mut by_target = HashMap::<_, Vec<_>>::default();
    for alias in aliases {
        let chain = std::iter::successors(targets.get(&alias.host), |host| targets.get(*host));
        let end = chain
            .take(LONGEST_ALIAS_CHAIN)
            .find(|host| !targets.contains_key(*host));
        if let Some(end) = end {
            by_target.entry(end.clone()).or_default().push(alias);
        }
    }
    for service in services {
        service.aliases = by_target.get(&service.host).cloned().unwrap_or_default();
    }
}

impl Sources<'_> {
    /// The field outranks the resource's annotation, and that its Namespace's.
    pub fn traffic_distribution(
        &self,
        field: Option<&Text>,
        meta: &Meta,
    ) -> Option<Spanned<TrafficDistribution>> {
        const ANNOTATION: &str = "networking.istio.io/traffic-distribution";
        let read = |text: &Text| {
            let value = match text.to_ascii_lowercase().as_str() {
                "preferclose" | "prefersamezone" => TrafficDistribution::SameZone,
                "prefersamenode" => TrafficDistribution::SameNode,
                _ => return None,
            };
            Some(Spanned {
                value,
                span: text.span,
            })
        };
        let inherited = || {
            self.namespaces
                .get(&*meta.namespace)?
                .annotations
                .get(ANNOTATION)
        };
        let annotation = meta.annotations.get(ANNOTATION).filter(|it| !it.is_empty());
        field
            .and_then(read)
            .or_else(|| read(annotation.or_else(inherited)?))
    }
}
