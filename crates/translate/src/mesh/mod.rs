//! The cluster as istiod knows it: Services, pods and rules, indexed.

mod addresses;
mod config;
mod destination_rules;
mod destinations;
mod injection;
mod label_index;
mod pod;
mod protocol;
mod service;
mod targets;
mod workloads;

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::rc::Rc;

use manifest::{DestinationRule, Kind, Resource, VirtualService};
use smol_str::SmolStr;
use source::Diagnostic;

pub(crate) use self::config::{Config, exports, span_of};
pub(crate) use self::destination_rules::DestinationRules;
pub(crate) use self::destinations::{Traffic, destinations};
pub(crate) use self::pod::{CANONICAL_NAME, CANONICAL_REVISION};
pub use self::pod::{Pod, Role};
pub use self::protocol::Protocol;
pub use self::service::{Endpoint, Port, Service};
pub(crate) use self::targets::Target;
use crate::{Settings, check};

#[derive(Debug)]
pub struct Mesh {
    settings: Settings,
    /// Oldest first, which is the order in which conflicts are settled.
    resources: Vec<Rc<Resource>>,
    services: BTreeMap<SmolStr, Rc<Service>>,
    services_by_ip: HashMap<IpAddr, Rc<Service>>,
    /// By namespace, then name.
    pods: Vec<Rc<Pod>>,
    pods_by_ip: HashMap<IpAddr, Rc<Pod>>,
    diagnostics: Vec<Diagnostic>,
}

impl Mesh {
    pub fn new(resources: &[Rc<Resource>]) -> Mesh {
        let settings = Settings::of(resources);
        let mut diagnostics = Vec::new();
        let resources = config::in_force(resources, &mut diagnostics);
        let pods = workloads::pods(&resources, &mut diagnostics);
        let services = service::services(&resources, &pods, &settings);
        let mut mesh = Mesh {
            services_by_ip: (services.iter())
                .filter_map(|service| Some((service.cluster_ip?, service.clone())))
                .collect(),
            services: (services.into_iter())
                .map(|service| (service.host.clone(), service))
                .collect(),
            pods_by_ip: pods.iter().map(|pod| (pod.ip, pod.clone())).collect(),
            settings,
            resources,
            pods,
            diagnostics,
        };
        mesh.diagnostics.extend(check::all(&mesh));
        mesh
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What is wrong between resources, each of which a cluster accepts.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// In the order of their hosts.
    pub fn services(&self) -> impl Iterator<Item = &Rc<Service>> {
        self.services.values()
    }

    /// `host` is in full, as in `reviews.default.svc.cluster.local`.
    pub fn service(&self, host: &str) -> Option<&Rc<Service>> {
        self.services.get(host)
    }

    pub fn service_at(&self, cluster_ip: IpAddr) -> Option<&Rc<Service>> {
        self.services_by_ip.get(&cluster_ip)
    }

    /// By namespace, then name.
    pub fn pods(&self) -> &[Rc<Pod>] {
        &self.pods
    }

    pub fn pod(&self, namespace: &str, name: &str) -> Option<&Rc<Pod>> {
        let order = |pod: &Rc<Pod>| pod.key().cmp(&(namespace, name));
        self.pods.get(self.pods.binary_search_by(order).ok()?)
    }

    pub fn pod_at(&self, ip: IpAddr) -> Option<&Rc<Pod>> {
        self.pods_by_ip.get(&ip)
    }

    pub(crate) fn virtual_services(&self) -> impl Iterator<Item = Config<'_, VirtualService>> {
        self.resources.iter().filter_map(|one| match &one.kind {
            Kind::VirtualService(spec) => Some(Config::new(one, spec)),
            _ => None,
        })
    }

    pub(crate) fn destination_rules(&self) -> impl Iterator<Item = Config<'_, DestinationRule>> {
        self.resources.iter().filter_map(|one| match &one.kind {
            Kind::DestinationRule(spec) => Some(Config::new(one, spec)),
            _ => None,
        })
    }
}
