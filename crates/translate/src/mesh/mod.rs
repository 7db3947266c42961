//! The cluster as istiod knows it: Services, pods and rules, indexed.

mod access;
mod addresses;
mod backends;
mod config;
mod destination_rules;
mod destinations;
mod endpoint;
mod gateways;
mod ingress;
mod injection;
mod kube_services;
mod locality;
pub(crate) mod peers;
mod pod;
mod policy;
mod population;
pub(crate) mod protocol;
mod registry;
pub(crate) mod secrets;
mod service;
mod service_entries;
mod slices;
mod targets;
mod workloads;

use std::cell::OnceCell;
use std::net::IpAddr;
use std::rc::Rc;

use manifest::{DestinationRule, Kind, Resource, VirtualService};
use source::Diagnostic;

pub(crate) use self::config::{Config, age, exports, identify, span_of};
pub(crate) use self::destination_rules::{DestinationRules, MergedRule, Rule};
pub use self::destinations::{Traffic, destinations, http_destinations, stream_destinations};
pub use self::endpoint::{Endpoint, EndpointHost};
pub(crate) use self::gateways::GATEWAY_SERVICES;
pub use self::locality::Locality;
pub(crate) use self::pod::{CANONICAL_NAME, CANONICAL_REVISION};
pub use self::pod::{Pod, Role};
pub(crate) use self::policy::Policy;
use self::population::Population;
pub(crate) use self::protocol::Dialect;
pub use self::protocol::{Protocol, ProtocolSource};
pub use self::service::{Port, Resolution, Service, Subnet, TrafficDistribution};
pub(crate) use self::targets::Target;
pub(crate) use self::workloads::MAX_REPLICAS;
use crate::gateway_api::{self, GatewayApi, RouteStatus};
use crate::{Settings, check};

#[derive(Debug)]
pub struct Mesh {
    settings: Settings,
    /// Oldest first, which is the order in which conflicts are settled.
    resources: Vec<Rc<Resource>>,
    /// As they were given, and as `resources` without what istiod makes of the Gateway API's.
    applied: Vec<Rc<Resource>>,
    written: Vec<Rc<Resource>>,
    population: Rc<Population>,
    rule_places: destination_rules::Places,
    access_policies: access::AccessPolicies,
    secrets: secrets::Secrets,
    pub(crate) peers: peers::PeerPolicies,
    pub(crate) gateway_api: GatewayApi,
    extensions: Vec<Rc<Resource>>,
    /// Found while it was indexed, and then with those of the checks.
    noticed: Vec<Diagnostic>,
    diagnostics: OnceCell<Vec<Diagnostic>>,
}

/// What a cluster with a past knows beyond its resources: who has which address, and is ready.
pub trait Circumstances {
    /// Leaves them in the order of their namespaces, then names.
    fn settle_pods(&mut self, _pods: &mut Vec<Rc<Pod>>) {}
    fn settle_service(&mut self, _service: &mut Rc<Service>) {}
}

impl Circumstances for () {}

impl Mesh {
    pub fn new(resources: &[Rc<Resource>]) -> Mesh {
        Mesh::under(resources, &mut ())
    }

    pub fn under(resources: &[Rc<Resource>], circumstances: &mut dyn Circumstances) -> Mesh {
        let mut replaced = Vec::new();
        let written = config::in_force(resources, &mut replaced);
        let settings = Settings::of(resources);
        let population = Rc::new(Population::new(&written, &settings, circumstances));
        Mesh::index(resources, written, settings, population, replaced)
    }

    /// As [`Mesh::new`], but keeps what it can of this mesh when only a resource or two were edited.
    #[must_use]
    pub fn edited(&self, resources: &[Rc<Resource>]) -> Mesh {
        let Some((written, edited)) = config::with_edits(&self.written, &self.applied, resources)
        else {
            return Mesh::new(resources);
        };
        let settings = Settings::of(resources);
        let population = match edited.iter().all(|it| Population::ignores(&it.kind)) {
            true => self.population.clone(),
            false => Rc::new(Population::new(&written, &settings, &mut ())),
        };
        Mesh::index(resources, written, settings, population, Vec::new())
    }

    fn index(
        applied: &[Rc<Resource>],
        written: Vec<Rc<Resource>>,
        settings: Settings,
        population: Rc<Population>,
        mut diagnostics: Vec<Diagnostic>,
    ) -> Mesh {
        let mut resources = written.clone();
        diagnostics.extend_from_slice(&population.diagnostics);
        let gateway_api = gateway_api::lower(
            &mut resources,
            &population.services,
            &settings,
            &mut diagnostics,
        );
        Mesh {
            gateway_api,
            extensions: (resources.iter())
                .filter(|one| matches!(one.kind, Kind::EnvoyFilter(_) | Kind::WasmPlugin(_)))
                .cloned()
                .collect(),
            access_policies: access::index(&resources),
            rule_places: destination_rules::places(&resources, &settings),
            secrets: secrets::Secrets::new(&resources),
            peers: peers::PeerPolicies::new(&resources, &settings),
            settings,
            resources,
            applied: applied.to_vec(),
            written,
            population,
            noticed: diagnostics,
            diagnostics: OnceCell::new(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// EnvoyFilters and WasmPlugins, oldest first.
    pub fn extensions(&self) -> &[Rc<Resource>] {
        &self.extensions
    }

    /// What is wrong between resources, each of which a cluster accepts.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        (self.diagnostics).get_or_init(|| [self.noticed.clone(), check::all(self)].concat())
    }

    /// Of every HTTPRoute and GRPCRoute, oldest first.
    pub fn route_statuses(&self) -> &[RouteStatus] {
        &self.gateway_api.statuses
    }

    /// In the order of their hosts. Several may have one host.
    pub fn services(&self) -> impl Iterator<Item = &Rc<Service>> {
        self.population.services_by_host.values().flatten()
    }

    /// `host` is in full, as in `reviews.default.svc.cluster.local`.
    pub fn service(&self, host: &str) -> Option<&Rc<Service>> {
        self.population.services_by_host.get(host)?.first()
    }

    /// All that have this host: a Kubernetes Service first, then the oldest.
    pub fn services_named(&self, host: &str) -> &[Rc<Service>] {
        self.population
            .services_by_host
            .get(host)
            .map_or(&[], Vec::as_slice)
    }

    pub fn service_at(&self, cluster_ip: IpAddr) -> Option<&Rc<Service>> {
        self.population.services_by_ip.get(&cluster_ip)
    }

    /// By namespace, then name.
    pub fn pods(&self) -> &[Rc<Pod>] {
        &self.population.pods
    }

    pub fn pod(&self, namespace: &str, name: &str) -> Option<&Rc<Pod>> {
        let order = |pod: &Rc<Pod>| pod.key().cmp(&(namespace, name));
        self.pods().get(self.pods().binary_search_by(order).ok()?)
    }

    pub fn pod_at(&self, ip: IpAddr) -> Option<&Rc<Pod>> {
        self.population.pods_by_ip.get(&ip)
    }

    /// In the order of their hosts, each group as `services_named` has it.
    pub(crate) fn services_by_host(&self) -> impl Iterator<Item = &[Rc<Service>]> {
        self.population.services_by_host.values().map(Vec::as_slice)
    }

    /// Oldest first.
    pub fn in_force(&self) -> &[Rc<Resource>] {
        &self.resources
    }

    pub(crate) fn sidecars(&self) -> impl Iterator<Item = Config<'_, manifest::Sidecar>> {
        self.resources.iter().filter_map(|one| match &one.kind {
            Kind::Sidecar(spec) => Some(Config::new(one, &**spec)),
            _ => None,
        })
    }

    pub(crate) fn virtual_services(&self) -> impl Iterator<Item = Config<'_, VirtualService>> {
        self.all_virtual_services()
            .filter(|one| one.id.lowered_as.is_none())
    }

    /// With those that istiod makes from HTTPRoutes and GRPCRoutes.
    pub(crate) fn all_virtual_services(&self) -> impl Iterator<Item = Config<'_, VirtualService>> {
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
