//! Cluster DNS.

use std::net::{IpAddr, Ipv4Addr};

use smol_str::{SmolStr, format_smolstr};
use translate::{Mesh, Service, Settings};

/// Where every name outside the cluster leads.
pub(crate) const OUTSIDE: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 10);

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
pub(crate) fn resolve(mesh: &Mesh, host: &str, namespace: &str) -> Option<IpAddr> {
    if let Ok(address) = host.parse() {
        return Some(address);
    }
    let name = host.strip_suffix('.').unwrap_or(host);
    if name == "localhost" {
        return Some(Ipv4Addr::LOCALHOST.into());
    }
    let candidates = service_hosts(host, namespace, mesh.settings());
    let found = candidates.iter().find_map(|full| look_up(mesh, full));
    found.or_else(|| (!is_cluster_name(name, mesh.settings())).then_some(OUTSIDE.into()))
}

fn look_up(mesh: &Mesh, full: &str) -> Option<IpAddr> {
    let ready_pod = |service: &Service, name: Option<&str>| {
        let mut ready = service.pods.iter().filter(|pod| pod.ready);
        Some(
            ready
                .find(|pod| name.is_none_or(|name| pod.name == name))?
                .ip,
        )
    };
    // A headless Service's name stands for its pods, and each pod has a name of its own under it.
    if let Some(service) = mesh.service(full) {
        return service.cluster_ip.or_else(|| ready_pod(service, None));
    }
    let (pod, parent) = full.split_once('.')?;
    let headless = mesh.service(parent).filter(|it| it.cluster_ip.is_none())?;
    ready_pod(headless, Some(pod))
}

fn is_cluster_name(name: &str, settings: &Settings) -> bool {
    let stem = name.strip_suffix(settings.cluster_domain.as_str());
    !name.contains('.') || name.ends_with(".svc") || stem.is_some_and(|stem| stem.ends_with('.'))
}
