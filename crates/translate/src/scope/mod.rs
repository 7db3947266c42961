//! The first stage: the part of the mesh that one proxy sees.

mod egress;
pub(crate) mod routing;
mod services;
mod sidecar;

use foldhash::HashMap;
use manifest::{Sidecar, Text};

pub(crate) use self::egress::Egress;
pub(crate) use self::routing::{Routing, only_gateways};
use self::services::Known;
pub(crate) use self::sidecar::Unknown;
use crate::excerpt::Excerpt;
use crate::host::HostIndex;
use crate::mesh::{Config, DestinationRules};
use crate::{Fate, Mesh, Outcome, Pod, Port, Reason, ResourceId, Service, Settings};

pub(crate) struct Scope<'a> {
    pub proxy: &'a Pod,
    pub settings: &'a Settings,
    pub peers: &'a crate::mesh::peers::PeerPolicies,
    /// What becomes of traffic for which the proxy has no service.
    pub unknown: Unknown,
    /// What gets listeners and routes. Without a Sidecar, one entry has all that is exported.
    pub egress: Vec<Egress<'a>>,
    /// What gets clusters, for its [`Scope::ports`]. In the order of their hosts; ServiceEntries
    /// of one namespace may share a host.
    pub services: Vec<&'a Service>,
    /// Services that are not imported, but that a route names. They get clusters and nothing else.
    pub brought_in: Vec<&'a Service>,
    /// In order of precedence.
    pub routings: Vec<Routing<'a>>,
    pub destination_rules: DestinationRules<'a>,
    known: Known<'a>,
    /// For each host or wildcard, the indexes of a routing and of its host that names it.
    claims: HostIndex,
}

/// A VirtualService's bid for a host.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    /// The routing's place in the order of precedence.
    pub rank: usize,
    pub routing: &'a Routing<'a>,
    pub host: &'a Text,
}

impl<'a> Scope<'a> {
    pub fn has_service(&self, host: &str) -> bool {
        let order = |service: &&Service| service.host.as_str().cmp(host);
        self.services.binary_search_by(order).is_ok()
    }

    /// The ports of `service` that get clusters. A Sidecar can import single ports.
    pub fn ports(&self, service: &'a Service) -> Vec<&'a Port> {
        self.known.ports(service)
    }

    /// The entry of `egress` that decides the routes of a port.
    pub fn egress_on(&self, port: u16) -> Option<&Egress<'a>> {
        let serves = |egress: &&Egress| egress.port().is_none_or(|own| own.port() == port);
        self.egress.iter().find(serves)
    }

    /// The claims that cover `host`: the most specific first, and then by precedence.
    pub fn claims_on(&self, host: &str) -> Vec<Claim<'_>> {
        let claims = self.claims.covering(host).into_iter().map(|(rank, index)| {
            let routing = &self.routings[rank];
            let host = &routing.hosts[index];
            Claim {
                rank,
                routing,
                host,
            }
        });
        claims.collect()
    }
}

pub(crate) fn for_proxy<'a>(mesh: &'a Mesh, proxy: &'a Pod, fates: &mut Vec<Fate>) -> Scope<'a> {
    within(mesh, proxy, &Excerpt::default(), fates)
}

pub(crate) fn within<'a>(
    mesh: &'a Mesh,
    proxy: &'a Pod,
    excerpt: &Excerpt,
    fates: &mut Vec<Fate>,
) -> Scope<'a> {
    // A gateway follows no Sidecar, and its plan works out which VirtualServices are for it.
    let is_gateway = proxy.is_gateway();
    let sidecar = (!is_gateway)
        .then(|| sidecar::choose(mesh, proxy, fates))
        .flatten();
    let spec = sidecar.as_ref().map(|sidecar| sidecar.spec);
    let mut egress = egress::listeners(spec, &proxy.namespace);
    let routings = match is_gateway {
        true => routing::within(mesh, &proxy.namespace, excerpt),
        false => routings(mesh, proxy, &egress, excerpt, fates),
    };
    let mut claims = HostIndex::default();
    for (rank, routing) in routings.iter().enumerate() {
        for (index, host) in routing.hosts.iter().enumerate() {
            claims.insert(host, (rank, index));
        }
    }
    let bringing_in = if is_gateway { &[] } else { &routings[..] };
    let known = services::import(mesh, &proxy.namespace, &mut egress, bringing_in, excerpt);
    let [services, brought_in] = known.sort_out(&egress, excerpt, fates);
    Scope {
        proxy,
        settings: mesh.settings(),
        unknown: sidecar::unknown(spec, mesh.settings()),
        peers: &mesh.peers,
        egress,
        services,
        brought_in,
        routings,
        destination_rules: DestinationRules::within(mesh, excerpt),
        known,
        claims,
    }
}

/// The Sidecar that a proxy follows, and what it then does with unknown traffic.
pub(crate) fn unknown_traffic(mesh: &Mesh, proxy: &Pod) -> (Option<ResourceId>, Unknown) {
    let sidecar = sidecar::choose(mesh, proxy, &mut Vec::new());
    let unknown = sidecar::unknown(sidecar.as_ref().map(|one| one.spec), mesh.settings());
    (sidecar.map(|one| one.id), unknown)
}

/// The one Sidecar resource that the proxy follows.
pub(crate) fn sidecar_of<'a>(mesh: &'a Mesh, proxy: &Pod) -> Option<Config<'a, Sidecar>> {
    sidecar::choose(mesh, proxy, &mut Vec::new())
}

/// The listeners of the proxy's Sidecar, before they are given their services.
pub(crate) fn egress_of<'a>(mesh: &'a Mesh, proxy: &Pod) -> Vec<Egress<'a>> {
    let sidecar = sidecar_of(mesh, proxy);
    egress::listeners(sidecar.map(|sidecar| sidecar.spec), &proxy.namespace)
}

/// Whether the service is exported to the proxy, and its Sidecar imports it.
pub(crate) fn imports(mesh: &Mesh, proxy: &Pod, service: &Service) -> bool {
    let egress = egress_of(mesh, proxy);
    let export_to = routing::export_list(&service.export_to, &mesh.settings().service_export_to);
    routing::not_exported(export_to, &service.namespace, &proxy.namespace).is_none()
        && egress.iter().any(|one| one.imports_service(service))
}

fn routings<'a>(
    mesh: &'a Mesh,
    proxy: &Pod,
    egress: &[Egress],
    excerpt: &Excerpt,
    fates: &mut Vec<Fate>,
) -> Vec<Routing<'a>> {
    let mut routings = routing::within(mesh, &proxy.namespace, excerpt);
    crate::gateway_api::keep_attached(mesh, proxy, &mut routings, fates);
    let mut roots = HashMap::default();
    for routing in &mut routings {
        let outside = || egress::bar(egress, &|one| one.imports_routing(routing));
        routing.barred = (only_gateways(&routing.spec.gateways))
            .or_else(|| routing.barred.clone())
            .or_else(outside);
        let barred = routing.barred.clone().map(Outcome::LeftOut);
        fates.extend(barred.clone().map(|outcome| routing.id.fate(outcome)));
        for delegate in routing
            .http
            .iter()
            .filter_map(|rule| rule.delegate.as_ref())
        {
            let outcome = barred
                .clone()
                .unwrap_or(Outcome::Merged(routing.id.clone()));
            if barred.is_none() || !roots.contains_key(&delegate.span) {
                roots.insert(delegate.span, outcome);
            }
        }
    }
    for delegate in
        mesh.virtual_services_where(|meta, spec| meta.made_from.is_none() && spec.hosts.is_empty())
    {
        let outcome = roots.remove(&delegate.id.span);
        fates.push((delegate.id).fate(outcome.unwrap_or(Outcome::LeftOut(Reason::NoHosts))));
    }
    routings
}
