//! Cluster DNS.

use std::net::{IpAddr, Ipv4Addr};

use smol_str::{SmolStr, format_smolstr};
use translate::{Mesh, Pod, Resolution, Service, Settings};

/// Where every name outside the cluster leads.
pub const OUTSIDE: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 10);
/// ExternalName Services may lead to one another, even in a circle.
const LONGEST_ALIAS_CHAIN: usize = 16;

/// The full cluster names that a pod in `namespace` tries for `host`, in the order of its search list.
pub fn service_hosts(host: &str, namespace: &str, settings: &Settings) -> Vec<SmolStr> {
    if let Some(absolute) = host.strip_suffix('.') {
        return vec![absolute.into()];
    }
    let domain = &settings.cluster_domain;
    vec![
        format_smolstr!("{host}.{namespace}.svc.{domain}"),
        format_smolstr!("{host}.svc.{domain}"),
        format_smolstr!("{host}.{domain}"),
        host.into(),
    ]
}

/// `None` for a cluster name that does not exist. `host` is in lower case.
///
/// A ServiceEntry adds no names: istiod knows them, but the cluster's DNS does not.
pub(crate) fn resolve(mesh: &Mesh, host: &str, namespace: &str) -> Option<IpAddr> {
    let mut host = SmolStr::from(host);
    for _ in 0..LONGEST_ALIAS_CHAIN {
        match answer(mesh, &host, namespace)? {
            Record::Address(ip) => return Some(ip),
            // The search list does not apply to an alias's target.
            Record::Alias(name) => host = format_smolstr!("{}.", name.trim_end_matches('.')),
        }
    }
    None
}

enum Record<'a> {
    Address(IpAddr),
    Alias(&'a str),
}

fn answer<'a>(mesh: &'a Mesh, host: &str, namespace: &str) -> Option<Record<'a>> {
    if let Ok(address) = host.parse() {
        return Some(Record::Address(address));
    }
    let name = host.strip_suffix('.').unwrap_or(host);
    if name == "localhost" {
        return Some(Record::Address(Ipv4Addr::LOCALHOST.into()));
    }
    let candidates = service_hosts(host, namespace, mesh.settings());
    let found = candidates.iter().find_map(|full| look_up(mesh, full));
    let outside = Record::Address(OUTSIDE.into());
    found.or_else(|| (!is_cluster_name(name, mesh.settings())).then_some(outside))
}

fn look_up<'a>(mesh: &'a Mesh, full: &str) -> Option<Record<'a>> {
    let service = |host| mesh.service(host).filter(|it| it.is_kubernetes());
    if let Some(service) = service(full) {
        return match &service.resolution {
            Resolution::Alias(name) => Some(Record::Alias(name)),
            _ => (service.cluster_ip.or_else(|| member(service, None))).map(Record::Address),
        };
    }
    let (first, parent) = full.split_once('.')?;
    let address = match service(parent) {
        Some(headless) if headless.resolution == Resolution::Passthrough => {
            member(headless, Some(first))
        }
        // As in `10-244-0-5.default.pod.cluster.local`.
        _ => {
            let zone = parent.split_once('.')?.1.strip_prefix("pod.")?;
            dashed(first).filter(|_| zone == mesh.settings().cluster_domain)
        }
    };
    address.map(Record::Address)
}

/// A headless Service's name stands for its endpoints, and each has a name of its own under it.
fn member(service: &Service, name: Option<&str>) -> Option<IpAddr> {
    let is_named = |ip: IpAddr, pod: Option<&Pod>| {
        let own = pod.and_then(|pod| pod.dns_name.as_ref());
        name.is_none_or(|name| {
            dashed(name) == Some(ip)
                || own.is_some_and(|own| own.0 == name && own.1 == service.name)
        })
    };
    for port in &service.ports {
        for endpoint in service.kubernetes_endpoints(port) {
            let ip = endpoint.address()?.ip();
            if is_named(ip, endpoint.pod.as_deref()) {
                return Some(ip);
            }
        }
    }
    // It may have no ports at all.
    let mut pods = service.pods.iter();
    Some(
        pods.find(|pod| pod.ready && is_named(pod.ip, Some(pod)))?
            .ip,
    )
}

fn dashed(label: &str) -> Option<IpAddr> {
    label.replace('-', ".").parse().ok()
}

fn is_cluster_name(name: &str, settings: &Settings) -> bool {
    let stem = name.strip_suffix(settings.cluster_domain.as_str());
    !name.contains('.') || name.ends_with(".svc") || stem.is_some_and(|stem| stem.ends_with('.'))
}
