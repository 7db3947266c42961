//! The first stage: the part of the mesh that one proxy sees.

use std::collections::{HashMap, HashSet};

use manifest::{Text, VirtualService};
use smol_str::{SmolStr, StrExt};
use source::Order;

use crate::mesh::{Config, DestinationRules, destinations, exports, span_of};
use crate::{Fate, Mesh, Outcome, Pod, Reason, ResourceId, Service, Settings, host};

/// The name that stands for all sidecars in a list of gateways.
const MESH_GATEWAY: &str = "mesh";

pub(crate) struct Scope<'a> {
    pub proxy: &'a Pod,
    pub settings: &'a Settings,
    /// In the order of their hosts.
    pub services: Vec<&'a Service>,
    /// Services of the proxy's namespace that are not exported to it, but that a route names.
    /// They get clusters and nothing else.
    pub brought_in: Vec<&'a Service>,
    /// In order of precedence.
    pub routings: Vec<Routing<'a>>,
    pub destination_rules: DestinationRules<'a>,
    /// For each host or wildcard, the indexes of a routing and of its host that names it.
    claims: HashMap<SmolStr, Vec<(usize, usize)>>,
}

/// A VirtualService, as one proxy sees it.
pub(crate) struct Routing<'a> {
    pub id: ResourceId,
    pub spec: &'a VirtualService,
    /// In full and in lower case.
    pub hosts: Vec<Text>,
    /// Why it is not for this proxy. It is kept so that its rules can be shown where they are missed.
    pub barred: Option<Reason>,
}

/// A VirtualService's bid for a host.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    /// The routing's place in the order of precedence.
    pub rank: usize,
    pub routing: &'a Routing<'a>,
    pub host: &'a Text,
}

impl Scope<'_> {
    pub fn has_service(&self, host: &str) -> bool {
        let order = |service: &&Service| service.host.as_str().cmp(host);
        self.services.binary_search_by(order).is_ok()
    }

    /// The claims that cover `host`: the most specific first, and then by precedence.
    pub fn claims_on(&self, host: &str) -> Vec<Claim<'_>> {
        let groups = host::patterns(host).filter_map(|pattern| self.claims.get(&pattern));
        let claims = groups.flatten().map(|&(rank, index)| {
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
    let routings = routings(mesh, proxy);
    let mut claims = HashMap::<_, Vec<_>>::new();
    for (rank, routing) in routings.iter().enumerate() {
        let barred = routing.barred.clone().map(Outcome::LeftOut);
        fates.extend(barred.map(|outcome| routing.id.fate(outcome)));
        for (index, host) in routing.hosts.iter().enumerate() {
            let rivals = claims.entry(host.value.clone()).or_default();
            rivals.push((rank, index));
        }
    }
    let [services, brought_in] = services(mesh, proxy, &routings, fates);
    Scope {
        proxy,
        settings: mesh.settings(),
        services,
        brought_in,
        routings,
        destination_rules: DestinationRules::new(mesh),
        claims,
    }
}

/// The Services that are exported to the proxy, and those that only a route brings in.
fn services<'a>(
    mesh: &'a Mesh,
    proxy: &Pod,
    routings: &[Routing],
    fates: &mut Vec<Fate>,
) -> [Vec<&'a Service>; 2] {
    let routed = routed_hosts(routings, mesh.settings());
    let (mut visible, mut brought_in) = (Vec::new(), Vec::new());
    for service in mesh.services() {
        let Some(reason) = not_exported(&service.export_to, &service.namespace, proxy) else {
            visible.push(&**service);
            continue;
        };
        if service.namespace == proxy.namespace && routed.contains(&service.host) {
            brought_in.push(&**service);
            continue;
        }
        let id = ResourceId {
            kind: "Service",
            namespace: service.namespace.clone(),
            name: service.name.clone(),
            span: service.span,
        };
        fates.push(id.fate(Outcome::LeftOut(reason)));
    }
    [visible, brought_in]
}

fn routed_hosts(routings: &[Routing], settings: &Settings) -> HashSet<SmolStr> {
    let in_force = routings.iter().filter(|routing| routing.barred.is_none());
    let hosts = in_force.flat_map(|routing| {
        destinations(routing.spec)
            .map(|(to, _)| settings.full_host(&to.host, &routing.id.namespace))
    });
    hosts.collect()
}

fn routings<'a>(mesh: &'a Mesh, proxy: &Pod) -> Vec<Routing<'a>> {
    let routings = mesh.virtual_services().map(|Config { id, spec }| {
        let in_full = |host: &Text| Text {
            value: (mesh.settings().full_host(host, &id.namespace)).to_ascii_lowercase_smolstr(),
            span: host.span,
        };
        Routing {
            hosts: spec.hosts.iter().map(in_full).collect(),
            barred: (spec.hosts.is_empty().then_some(Reason::NoHosts))
                .or_else(|| only_gateways(&spec.gateways))
                .or_else(|| not_exported(&spec.export_to, &id.namespace, proxy)),
            id,
            spec,
        }
    });
    let mut routings: Vec<_> = routings.collect();
    // The narrower the audience, the higher the precedence; age only breaks ties.
    routings.order_by_key(|routing| {
        let export_to = &routing.spec.export_to;
        let public = export_to.is_empty() || export_to.iter().any(|entry| entry.value == "*");
        (public, !public && routing.id.namespace != proxy.namespace)
    });
    routings
}

pub(crate) fn only_gateways(list: &[Text]) -> Option<Reason> {
    let gateways = span_of(list)?;
    let for_sidecars = list.iter().any(|name| name.value == MESH_GATEWAY);
    (!for_sidecars).then_some(Reason::OnlyGateways { gateways })
}

pub(crate) fn not_exported(list: &[Text], owner: &str, proxy: &Pod) -> Option<Reason> {
    let export_to = span_of(list)?;
    (!exports(list, owner, &proxy.namespace)).then_some(Reason::NotExported { export_to })
}
