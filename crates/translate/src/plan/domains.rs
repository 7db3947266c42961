//! The `Host` values that lead to a virtual host.

use std::net::IpAddr;

use foldhash::HashSet;
use smol_str::{SmolStr, format_smolstr};

use crate::scope::{Egress, Scope};
use crate::{Resolution, Service};

/// The names by which cluster DNS finds `service` or its aliases from the proxy's pod, and its
/// addresses. A shortened name yields to the service in `full_names` that is really called so.
pub(super) fn of_service<'a>(
    scope: &Scope,
    egress: &Egress<'a>,
    service: &'a Service,
    full_names: &HashSet<SmolStr>,
) -> Vec<SmolStr> {
    let mut domains = Vec::new();
    for named in [service].into_iter().chain(egress.aliases(service)) {
        domains.push(of_host(&named.host.to_ascii_lowercase().into()));
        let others = other_spellings(&named.host.to_ascii_lowercase(), scope).into_iter();
        domains.extend(others.filter(|name| !full_names.contains(name)));
    }
    // Each pod of a headless Service has a name of its own under the Service's.
    if service.is_kubernetes() && service.resolution == Resolution::Passthrough {
        let of_pods = domains.iter().map(|name| format_smolstr!("*.{name}"));
        domains.extend(of_pods.collect::<Vec<_>>());
    }
    // istiod makes a service of each of a ServiceEntry's addresses, and routes by one of them.
    if let Some(address) = service.addresses.last() {
        match address.single() {
            Some(ip) if ip.is_unspecified() => {}
            Some(ip) => domains.push(of_address(ip)),
            None => domains.push(format_smolstr!("{}/{}", address.ip, address.prefix_len)),
        }
    }
    domains
}

/// The host with the root's dot, and, if it is in the cluster's domain, what DNS completes to it.
fn other_spellings(host: &str, scope: &Scope) -> Vec<SmolStr> {
    let mut names = vec![format_smolstr!("{host}.")];
    let in_cluster = host.strip_suffix(scope.settings.cluster_domain.as_str());
    let qualified = in_cluster.and_then(|rest| rest.strip_suffix(".svc."));
    if let Some(qualified) = qualified
        && let Some((name, namespace)) = qualified.split_once('.')
    {
        let with_svc = format_smolstr!("{qualified}.svc");
        if namespace == scope.proxy.namespace {
            names.extend([name.into(), with_svc, qualified.into()]);
        } else {
            names.extend([qualified.into(), with_svc]);
        }
    }
    names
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
