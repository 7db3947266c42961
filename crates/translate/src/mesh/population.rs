//! The pods and the services, indexed. No routing or security rule bears on them.

use std::net::IpAddr;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Resource};
use smol_str::SmolStr;
use source::{Diagnostic, Order};

use super::config::Edit;
use super::{Circumstances, Pod, Service, Subnet, kube_services, registry, workloads};
use crate::Settings;

#[derive(Debug)]
pub(super) struct Population {
    /// Kubernetes Services first, and otherwise the oldest.
    pub services: Vec<Rc<Service>>,
    /// The same, sorted by host.
    pub by_host: Vec<Rc<Service>>,
    /// By namespace, then name.
    pub pods: Vec<Rc<Pod>>,
    pub diagnostics: Vec<Diagnostic>,
    places: Rc<Places>,
}

/// Indexes into the lists. They hold for as long as no name or address changes.
#[derive(Debug, Default)]
struct Places {
    /// For each of `by_host`, its place in `services`.
    host_order: Vec<usize>,
    hosts: HashMap<SmolStr, Range<usize>>,
    cluster_ips: HashMap<IpAddr, usize>,
    pod_ips: HashMap<IpAddr, usize>,
}

impl Places {
    fn new(services: &[Rc<Service>], pods: &[Rc<Pod>]) -> Places {
        let mut places = Places {
            host_order: (0..services.len()).collect(),
            ..Places::default()
        };
        places
            .host_order
            .order_by_key(|it| services[*it].host.as_str());
        for (place, service) in places.host_order.iter().enumerate() {
            let host = services[*service].host.clone();
            places.hosts.entry(host).or_insert(place..place).end += 1;
        }
        for (place, service) in services.iter().enumerate() {
            places
                .cluster_ips
                .extend(service.cluster_ip.zip(Some(place)));
        }
        places.pod_ips.extend(pods.iter().map(|it| it.ip).zip(0..));
        places
    }

    fn by_host(&self, services: &[Rc<Service>]) -> Vec<Rc<Service>> {
        (self.host_order.iter().map(|it| services[*it].clone())).collect()
    }
}

impl Population {
    /// `resources` are oldest first.
    pub fn new(
        resources: &[Rc<Resource>],
        settings: &Settings,
        circumstances: &mut dyn Circumstances,
    ) -> Population {
        let mut diagnostics = Vec::new();
        let mut pods = workloads::pods(resources, &mut diagnostics);
        circumstances.settle_pods(&mut pods);
        let mut services = registry::services(resources, &pods, settings);
        (services.iter_mut()).for_each(|it| circumstances.settle_service(it));
        let places = Rc::new(Places::new(&services, &pods));
        Population {
            by_host: places.by_host(&services),
            services,
            pods,
            diagnostics,
            places,
        }
    }

    /// As [`Population::new`] after one edit, but makes only the edited namespace again.
    /// `None` if the edit may bear on another, or on a name or an address.
    pub fn edited(
        &self,
        resources: &[Rc<Resource>],
        (old, new): Edit,
        settings: &Settings,
    ) -> Option<Population> {
        let keeps_all =
            workloads::make_the_same_pods(old, new) || kube_services::keep_their_address(old, new);
        (keeps_all && self.diagnostics.is_empty()).then_some(())?;
        let (namespace, mut near) = (&new.meta.namespace, Vec::new());
        for resource in resources {
            match resource.kind {
                // These may list the pods of any namespace.
                Kind::Endpoints(_) | Kind::EndpointSlice(_) => return None,
                Kind::Namespace | Kind::Node => near.push(resource.clone()),
                _ if resource.meta.namespace == *namespace => near.push(resource.clone()),
                _ => {}
            }
        }
        let (mut pods, mut services) = (self.pods.clone(), self.services.clone());
        let start = pods.partition_point(|it| it.namespace < *namespace);
        let end = pods.partition_point(|it| it.namespace <= *namespace);
        let mut diagnostics = Vec::new();
        let mut own_pods = workloads::pods(&near, &mut diagnostics);
        for (pod, earlier) in own_pods.iter_mut().zip(&mut pods[start..end]) {
            Rc::make_mut(pod).ip = earlier.ip;
            *earlier = pod.clone();
        }
        let earlier = services.iter_mut().filter(|it| it.namespace == *namespace);
        for (earlier, mut service) in earlier.zip(registry::services(&near, &own_pods, settings)) {
            take_place(Rc::make_mut(&mut service), earlier);
            *earlier = service;
        }
        Some(Population {
            by_host: self.places.by_host(&services),
            services,
            pods,
            diagnostics,
            places: self.places.clone(),
        })
    }

    pub fn services_named(&self, host: &str) -> &[Rc<Service>] {
        (self.places.hosts.get(host)).map_or(&[], |it| &self.by_host[it.clone()])
    }

    pub fn service_at(&self, cluster_ip: IpAddr) -> Option<&Rc<Service>> {
        self.services
            .get(*self.places.cluster_ips.get(&cluster_ip)?)
    }

    pub fn pod_at(&self, ip: IpAddr) -> Option<&Rc<Pod>> {
        self.pods.get(*self.places.pod_ips.get(&ip)?)
    }

    /// Whether it stays as it is, whatever a resource of this kind says.
    pub fn ignores(kind: &Kind) -> bool {
        matches!(
            kind,
            Kind::VirtualService(_)
                | Kind::DestinationRule(_)
                | Kind::Gateway(_)
                | Kind::Sidecar(_)
                | Kind::EnvoyFilter(_)
                | Kind::HttpRoute(_)
                | Kind::GrpcRoute(_)
                | Kind::AuthorizationPolicy(_)
                | Kind::PeerAuthentication(_)
                | Kind::RequestAuthentication(_)
        )
    }
}

/// Carries over what the other namespaces have a say in.
fn take_place(service: &mut Service, earlier: &Service) {
    (service.age, service.cluster_ip) = (earlier.age, earlier.cluster_ip);
    service.aliases.clone_from(&earlier.aliases);
    for (address, ip) in service.addresses.iter_mut().zip(earlier.cluster_ip) {
        address.value = Subnet::of(ip);
    }
}
