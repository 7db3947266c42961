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

use manifest::{DestinationRule, Kind, Meta, Resource, VirtualService};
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
use crate::excerpt::{Omissible, rule_hosts};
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
    rules_by_host: Rc<RulesByHost>,
    sidecars: Vec<Rc<Resource>>,
    access_policies: access::AccessPolicies,
    secrets: secrets::Secrets,
    pub(crate) peers: peers::PeerPolicies,
    pub(crate) gateway_api: GatewayApi,
    extensions: Vec<Rc<Resource>>,
    /// Found while it was indexed, and then with those of the checks.
    noticed: Vec<Diagnostic>,
    diagnostics: OnceCell<Vec<Diagnostic>>,
}

/// Where the routing rules for each host are among the resources.
#[derive(Debug)]
struct RulesByHost {
    destination_rules: destination_rules::Places,
    omissible: OnceCell<Omissible>,
}

impl RulesByHost {
    fn outlast((old, new): config::Edit) -> bool {
        let hosts = |rule| Some(Vec::from_iter(rule_hosts(rule)?.iter().map(|it| &it.value)));
        matches!(new.kind, Kind::Pod(_))
            || new.kind.workload().is_some()
            || hosts(new).is_some() && hosts(old) == hosts(new)
    }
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
        Mesh::index(resources, written, settings, population, None, replaced)
    }

    /// As [`Mesh::new`], but keeps what it can of this mesh when only a resource or two were edited.
    #[must_use]
    pub fn edited(&self, resources: &[Rc<Resource>]) -> Mesh {
        let Some((written, edited)) = config::with_edits(&self.written, &self.applied, resources)
        else {
            return Mesh::new(resources);
        };
        let settings = Settings::of(resources);
        let population = if edited.iter().all(|it| Population::ignores(&it.1.kind)) {
            self.population.clone()
        } else if let [only] = edited[..]
            && let Some(population) = self.population.edited(&written, only, &settings)
        {
            Rc::new(population)
        } else {
            Rc::new(Population::new(&written, &settings, &mut ()))
        };
        let keep_hosts = edited.iter().all(|it| RulesByHost::outlast(*it));
        let rules = keep_hosts.then(|| self.rules_by_host.clone());
        Mesh::index(resources, written, settings, population, rules, Vec::new())
    }

    fn index(
        applied: &[Rc<Resource>],
        written: Vec<Rc<Resource>>,
        settings: Settings,
        population: Rc<Population>,
        rules_by_host: Option<Rc<RulesByHost>>,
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
        let only = |wanted: fn(&Kind) -> bool| {
            let kept = resources.iter().filter(|one| wanted(&one.kind));
            kept.cloned().collect()
        };
        Mesh {
            gateway_api,
            extensions: only(|it| matches!(it, Kind::EnvoyFilter(_) | Kind::WasmPlugin(_))),
            sidecars: only(|it| matches!(it, Kind::Sidecar(_))),
            access_policies: access::index(&resources),
            rules_by_host: rules_by_host.unwrap_or_else(|| {
                Rc::new(RulesByHost {
                    destination_rules: destination_rules::places(&resources, &settings),
                    omissible: OnceCell::new(),
                })
            }),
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
        self.population.by_host.iter()
    }

    /// `host` is in full, as in `reviews.default.svc.cluster.local`.
    pub fn service(&self, host: &str) -> Option<&Rc<Service>> {
        self.services_named(host).first()
    }

    /// All that have this host: a Kubernetes Service first, then the oldest.
    pub fn services_named(&self, host: &str) -> &[Rc<Service>] {
        self.population.services_named(host)
    }

    pub fn service_at(&self, cluster_ip: IpAddr) -> Option<&Rc<Service>> {
        self.population.service_at(cluster_ip)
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
        self.population.pod_at(ip)
    }

    /// In the order of their hosts, each group as `services_named` has it.
    pub(crate) fn services_by_host(&self) -> impl Iterator<Item = &[Rc<Service>]> {
        (self.population.by_host).chunk_by(|one, next| one.host == next.host)
    }

    /// Oldest first.
    pub fn in_force(&self) -> &[Rc<Resource>] {
        &self.resources
    }

    pub(crate) fn omissible(&self) -> &Omissible {
        (self.rules_by_host.omissible).get_or_init(|| Omissible::new(self))
    }

    pub(crate) fn sidecars(&self) -> impl Iterator<Item = Config<'_, manifest::Sidecar>> {
        self.sidecars.iter().filter_map(|one| match &one.kind {
            Kind::Sidecar(spec) => Some(Config::new(one, &**spec)),
            _ => None,
        })
    }

    pub(crate) fn virtual_services(&self) -> impl Iterator<Item = Config<'_, VirtualService>> {
        self.virtual_services_where(|meta, _| meta.made_from.is_none())
    }

    /// With those that istiod makes from HTTPRoutes and GRPCRoutes.
    pub(crate) fn virtual_services_where(
        &self,
        is_wanted: impl Fn(&Meta, &VirtualService) -> bool,
    ) -> impl Iterator<Item = Config<'_, VirtualService>> {
        self.resources
            .iter()
            .filter_map(move |one| match &one.kind {
                Kind::VirtualService(spec) if is_wanted(&one.meta, spec) => {
                    Some(Config::new(one, spec))
                }
                _ => None,
            })
    }

    pub(crate) fn destination_rules(&self) -> impl Iterator<Item = Config<'_, DestinationRule>> {
        self.destination_rules_where(|_| true)
    }

    fn destination_rules_where(
        &self,
        is_wanted: impl Fn(&Meta) -> bool,
    ) -> impl Iterator<Item = Config<'_, DestinationRule>> {
        self.resources
            .iter()
            .filter_map(move |one| match &one.kind {
                Kind::DestinationRule(spec) if is_wanted(&one.meta) => Some(Config::new(one, spec)),
                _ => None,
            })
    }
}
