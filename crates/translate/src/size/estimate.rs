//! How many parts one resource makes, roughly.

use foldhash::HashSet;
use manifest::{DestinationRule, Kind, Resource, ServiceEntry, VirtualService};
use smol_str::SmolStr;

use super::stock::{Stock, replicas};
use crate::host::{is_wildcard, patterns};
use crate::scope::routing::{full_gateway, only_gateways};

/// Holding so many things against each other takes as long as making one part.
const COMPARISONS_PER_PART: u64 = 20;

pub(super) struct Size {
    pub parts: u64,
    /// What multiplies, in the user's words.
    pub factors: &'static str,
    /// A proxy uses only one of the resources that share this, so only the largest counts.
    pub rivals: Option<SmolStr>,
}

pub(super) fn of(resource: &Resource, stock: &Stock) -> Size {
    let home = &resource.meta.namespace;
    let (parts, factors, rivals) = match &resource.kind {
        Kind::Service(spec) => {
            let backends = stock.service_backends(resource, &spec.selector);
            (
                times(spec.ports.len(), 1 + backends),
                "ports × endpoints",
                None,
            )
        }
        Kind::ServiceEntry(spec) => {
            let factors = "hosts × ports × addresses × endpoints";
            (entry(home, spec, stock), factors, None)
        }
        Kind::DestinationRule(spec) => {
            let host = stock.settings.full_host(&spec.host, home);
            let factors = "subsets × its host's ports and endpoints";
            (subsets(&host, spec, stock), factors, None)
        }
        Kind::VirtualService(spec) => {
            let wildcard = spec.hosts.iter().find(|host| is_wildcard(host));
            let wildcard = wildcard.filter(|_| spec.gateways.is_empty() && spec.hosts.len() == 1);
            let factors = "hosts × ports × matches × destinations, with its delegates',";
            (
                routes(home, spec, stock),
                factors,
                wildcard.map(|it| it.value.clone()),
            )
        }
        Kind::Sidecar(spec) if spec.egress.len() > 1 => {
            let parts = times(spec.egress.len(), stock.covered("*").ports) / COMPARISONS_PER_PART;
            (
                parts,
                "`egress` listeners × the mesh's ports",
                Some("Sidecar".into()),
            )
        }
        kind => (replicas(kind), "replicas", None),
    };
    Size {
        parts,
        factors,
        rivals,
    }
}

/// Entries that share a host pool their endpoints, and each gets the whole pool.
fn entry(home: &str, spec: &ServiceEntry, stock: &Stock) -> u64 {
    let each = stock
        .entry_backends(home, spec)
        .max(spec.addresses.len() as u64);
    let own = times(spec.ports.len(), each.saturating_add(1));
    let hosts = spec.hosts.iter();
    sum(&mut hosts.map(|host| own.saturating_add(stock.named(host).endpoints)))
}

fn subsets(host: &str, spec: &DestinationRule, stock: &Stock) -> u64 {
    let reach = stock.covered(host);
    sum(&mut spec.subsets.iter().map(|subset| {
        let selected = stock.selected("", &subset.labels).unwrap_or(u64::MAX);
        let endpoints = selected.saturating_mul(reach.ports).min(reach.endpoints);
        endpoints.saturating_add(reach.ports + reach.endpoints / COMPARISONS_PER_PART)
    }))
}

fn routes(home: &str, spec: &VirtualService, stock: &Stock) -> u64 {
    // A Service that is assumed gets the ports that the rules name.
    let mut named = HashSet::default();
    for rule in &spec.http {
        named.extend(
            rule.matches
                .iter()
                .filter_map(|it| Some(it.port.as_ref()?.value)),
        );
    }
    let pairs = times(spec.hosts.len(), spec.gateways.len() as u64);
    if pairs > super::SPARE_PARTS {
        return pairs;
    }
    let (mut places, mut comparisons) = (0_u64, 0_u64);
    for host in &spec.hosts {
        let host = stock.settings.full_host(host, home);
        let mut ports = match only_gateways(&spec.gateways) {
            None => stock.covered(&host).ports.max(named.len() as u64),
            Some(_) => 0,
        };
        for gateway in &spec.gateways {
            let gateway = full_gateway(gateway, home);
            ports += sum(&mut patterns(&host).map(|it| stock.servers(&gateway, it)));
            comparisons += stock.servers(&gateway, SmolStr::default());
        }
        places = places.saturating_add(ports.max(1));
    }
    let parts = places.max(1).saturating_mul(stock.routes(home, spec));
    parts.saturating_add(comparisons / COMPARISONS_PER_PART)
}

fn times(length: usize, each: u64) -> u64 {
    each.saturating_mul(length as u64)
}

fn sum(terms: &mut dyn Iterator<Item = u64>) -> u64 {
    terms.fold(0, u64::saturating_add)
}
