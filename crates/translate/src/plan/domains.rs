//! The `Host` values that lead to a virtual host.

use std::net::IpAddr;

use smol_str::{SmolStr, format_smolstr};

use crate::Service;

/// The names by which cluster DNS finds `service` from a pod in `namespace`, and its address.
pub(super) fn of_service(service: &Service, namespace: &str) -> Vec<SmolStr> {
    let qualified = format_smolstr!("{}.{}", service.name, service.namespace);
    let with_svc = format_smolstr!("{qualified}.svc");
    let mut domains = vec![service.host.clone(), format_smolstr!("{}.", service.host)];
    if service.namespace == namespace {
        domains.extend([service.name.clone(), with_svc, qualified]);
    } else {
        domains.extend([qualified, with_svc]);
    }
    match service.cluster_ip {
        Some(ip) => domains.push(of_address(ip)),
        // Each pod of a headless Service has a name of its own under the Service's.
        None => {
            let of_pods = domains.iter().map(|name| format_smolstr!("*.{name}"));
            domains.extend(of_pods.collect::<Vec<_>>());
        }
    }
    domains
}

/// A host that is no Service's answers to its one spelling.
pub(super) fn of_host(host: &SmolStr) -> SmolStr {
    host.parse().map_or_else(|_| host.clone(), of_address)
}

fn of_address(ip: IpAddr) -> SmolStr {
    match ip {
        IpAddr::V4(ip) => format_smolstr!("{ip}"),
        IpAddr::V6(ip) => format_smolstr!("[{ip}]"),
    }
}
