//! A cluster for each service port and subset, and how it finds its endpoints.

mod http_version;
mod locality;
mod topology;
mod transport;
mod verdicts;

use std::rc::Rc;

use manifest::{Algorithm, LoadBalancer, PortRef, Subset};
use smol_str::SmolStr;
use source::Span;

pub(crate) use self::http_version::HttpVersion;
pub(crate) use self::locality::Group;
use self::locality::Preference;
use self::topology::Topology;
pub(super) use self::transport::refusal;
pub(crate) use self::transport::{Caller, Marking, Transport};
use self::verdicts::Verdicts;
use crate::mesh::{MergedRule, Policy, Resolution};
use crate::scope::Scope;
use crate::{ClusterName, Endpoint, Fate, Port, Protocol, Reason, Service};

pub(crate) struct Cluster<'a> {
    pub name: ClusterName,
    /// `name` as Envoy has it, which the cluster and its endpoints share.
    pub spelt: SmolStr,
    /// The subset, or else the service.
    pub origin: Span,
    pub service: &'a Service,
    pub port: &'a Port,
    pub rule: Option<&'a MergedRule<'a>>,
    pub policy: Policy<'a>,
    /// Who may answer. They are the whole service's, even for a subset.
    pub identities: Rc<[SmolStr]>,
    pub discovery: Discovery<'a>,
    pub http_version: HttpVersion,
    pub transport: Transport<'a>,
    pub marking: Marking<'a>,
    /// Why Envoy is to heed the localities' weights, if it is.
    pub weighs_localities: Option<xds::Origin>,
}

pub(crate) enum Discovery<'a> {
    /// istiod sends the endpoints separately.
    Endpoints(Vec<Group<'a>>),
    /// Envoy looks up the names that the cluster lists.
    Dns(Vec<Group<'a>>),
    /// The app has picked an address, perhaps to be called on another port.
    Dialled { port: Option<u16> },
    /// Envoy looks up the host of each request.
    Requested,
}

/// A service, as one proxy is to call it.
struct Callee<'a> {
    scope: &'a Scope<'a>,
    service: &'a Service,
    rule: Option<&'a MergedRule<'a>>,
    identities: Rc<[SmolStr]>,
}

pub(super) fn plan<'a>(scope: &'a Scope, fates: &mut Vec<Fate>) -> Vec<Cluster<'a>> {
    let mut clusters = Vec::new();
    let mut verdicts = Verdicts::new(scope);
    for service in scope.services.iter().chain(&scope.brought_in) {
        if matches!(service.resolution, Resolution::Alias(_)) {
            verdicts.without_clusters(service);
            continue;
        }
        let callee = Callee {
            scope,
            service,
            rule: scope.destination_rules.for_client(service, scope.proxy),
            identities: transport::identities(service, scope.settings),
        };
        verdicts.judge(service, callee.rule);
        for port in scope.ports(service) {
            callee.add_clusters(port, &mut clusters, &mut verdicts);
        }
    }
    verdicts.finish(fates);
    super::peer_fates::judge(scope, fates);
    clusters
}

impl<'a> Callee<'a> {
    fn add_clusters(&self, port: &'a Port, all: &mut Vec<Cluster<'a>>, verdicts: &mut Verdicts) {
        let Some(whole) = self.cluster(port, None) else {
            return;
        };
        verdicts.check_credential(&whole);
        all.push(whole);
        let Some(rule) = self.rule else { return };
        for &subset in &rule.subsets {
            match self.cluster(port, Some(subset)) {
                Some(cluster) => {
                    verdicts.check_credential(&cluster);
                    verdicts.subset(rule, subset, None);
                    all.push(cluster);
                }
                None => verdicts.subset(rule, subset, Some(Reason::NothingToLookUp)),
            }
        }
    }

    fn policy(&self, port: &Port, subset: Option<&'a Subset>) -> Policy<'a> {
        let policy = self
            .rule
            .map(|rule| rule.cluster_policy(subset, port.number));
        policy.unwrap_or_default()
    }

    fn cluster(&self, port: &'a Port, subset: Option<&'a Subset>) -> Option<Cluster<'a>> {
        let (service, settings) = (self.service, self.scope.settings);
        let policy = self.policy(port, subset);
        let preference = Preference::of(&policy, service, settings);
        let caller = Caller {
            proxy: self.scope.proxy,
            settings,
            peers: self.scope.peers,
            service,
            rule: self.rule,
        };
        let name = ClusterName {
            subset: subset.map(|one| one.name.value.clone()).unwrap_or_default(),
            ..ClusterName::whole(&service.host, port.number)
        };
        Some(Cluster {
            spelt: name.text(),
            name,
            origin: subset.map_or(service.span, |subset| subset.span),
            service,
            port,
            rule: self.rule,
            policy,
            identities: self.identities.clone(),
            discovery: self.discovery(port, subset, &policy, &preference)?,
            http_version: HttpVersion::outbound(port, policy.connection_pool, self.scope),
            transport: caller.transport(port, subset, &policy),
            marking: caller.marking(port, subset),
            weighs_localities: preference.weighs_localities(),
        })
    }

    /// `None` where istiod makes no cluster.
    fn discovery(
        &self,
        port: &'a Port,
        subset: Option<&'a Subset>,
        policy: &Policy,
        preference: &Preference,
    ) -> Option<Discovery<'a>> {
        let by_name = match self.service.resolution {
            // No app has picked an address for a gateway, so it is sent the endpoints.
            Resolution::Passthrough if !self.scope.proxy.is_gateway() => {
                let port = self.port_override(port);
                return Some(Discovery::Dialled { port });
            }
            Resolution::DynamicDns => {
                let is_named = !matches!(port.protocol, Protocol::Tcp | Protocol::Sniffed);
                return (is_named && subset.is_none()).then_some(Discovery::Requested);
            }
            Resolution::Dns | Resolution::DnsRoundRobin => true,
            _ => false,
        };
        // A subset keeps the type of the service's cluster, even if it names another balancer.
        if passes_through(policy.load_balancer)
            || passes_through(self.policy(port, None).load_balancer)
        {
            return Some(Discovery::Dialled { port: None });
        }
        let endpoints = self.endpoints(port, subset);
        let client = Topology::of(self.scope.proxy, self.scope.settings);
        if !by_name {
            return Some(Discovery::Endpoints(
                preference.arrange(endpoints, &client, true),
            ));
        }
        // istiod does not rank a DNS subset's endpoints by label.
        let groups = preference.arrange(endpoints, &client, subset.is_none());
        (!groups.is_empty()).then_some(Discovery::Dns(groups))
    }

    fn port_override(&self, port: &Port) -> Option<u16> {
        match (&port.target, port.target_span) {
            (PortRef::Number(target), Some(_)) if !self.service.is_kubernetes() => Some(*target),
            _ => None,
        }
    }

    fn endpoints(&self, port: &'a Port, subset: Option<&Subset>) -> Vec<&'a Endpoint> {
        // To tell when a zone is short of pods, Envoy must know those that are not ready.
        let with_unready = self.service.traffic_distribution.is_some();
        let wanted = |endpoint: &&Endpoint| {
            (endpoint.ready || with_unready)
                && subset.is_none_or(|it| it.labels.selects(&endpoint.labels))
        };
        self.service.members(port).filter(wanted).collect()
    }
}

fn passes_through(balancer: Option<&LoadBalancer>) -> bool {
    balancer.is_some_and(|it| it.simple.as_deref() == Some(&Algorithm::Passthrough))
}
