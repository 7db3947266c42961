//! The services that bear on a proxy's configuration, whichever are looked at.

use manifest::{ConfigPatch, GatewayTlsMode, Kind};
use smol_str::SmolStr;
use source::Node;

use super::{first_on_a_port, full, is_ordinary};
use crate::mesh::destinations;
use crate::{Mesh, Pod, Service, scope};

/// A patch that sets one of these may clash with any service.
const CLAIMS: [&str; 4] = ["address", "domains", "virtual_hosts", "virtualHosts"];

/// Their hosts. `None` if it may be any of them.
pub(super) fn of(mesh: &Mesh, proxy: &Pod) -> Option<Vec<SmolStr>> {
    if crate::emit::access::calls_out(mesh, proxy) {
        return None;
    }
    let mut hosts = match proxy.is_gateway() {
        true => behind_gateways(mesh)?,
        false => first_imported(mesh, proxy)?,
    };
    for resource in mesh.extensions() {
        if let Kind::EnvoyFilter(filter) = &resource.kind
            && crate::patches_pod(resource, mesh, proxy)
        {
            for patch in &filter.patches {
                add_patched(patch, &mut hosts)?;
            }
        }
    }
    Some(hosts)
}

fn behind_gateways(mesh: &Mesh) -> Option<Vec<SmolStr>> {
    let mut hosts = Vec::new();
    for resource in mesh.in_force() {
        match &resource.kind {
            Kind::Gateway(spec) => {
                let mut modes = spec
                    .servers
                    .iter()
                    .flat_map(|it| it.tls.as_ref()?.mode.as_ref());
                if modes.any(|mode| mode.value == GatewayTlsMode::AutoPassthrough) {
                    return None;
                }
            }
            Kind::VirtualService(spec) if !spec.gateways.is_empty() || spec.hosts.is_empty() => {
                let named = spec
                    .hosts
                    .iter()
                    .chain(destinations(spec).map(|(to, _)| &to.host));
                hosts.extend(named.map(|it| full(it, resource, mesh)));
            }
            _ => {}
        }
    }
    Some(hosts)
}

/// Under a Sidecar, other services come first on their ports than in the mesh as a whole.
fn first_imported(mesh: &Mesh, proxy: &Pod) -> Option<Vec<SmolStr>> {
    let shares_routes = !crate::plan::first_to_connect(mesh, &proxy.namespace).is_empty();
    match &scope::egress_of(mesh, proxy)[..] {
        [only] if only.port().is_none() && !shares_routes => {
            let all = mesh.services().filter(|_| only.listener.is_some());
            let imported: Vec<&Service> = (all
                .map(|it| &**it)
                .filter(|it| only.imports_service(it) && is_ordinary(it, mesh)))
            .collect();
            Some(first_on_a_port(&imported))
        }
        _ => None,
    }
}

fn add_patched(patch: &ConfigPatch, hosts: &mut Vec<SmolStr>) -> Option<()> {
    if let Some(condition) = &patch.condition {
        let cluster = condition
            .cluster
            .iter()
            .flat_map(|it| [&it.service, &it.name]);
        let host = (condition.route_configuration.iter()).flat_map(|it| &it.vhost);
        let names = cluster.chain(host.flat_map(|it| [&it.name, &it.domain_name]));
        hosts.extend(names.flatten().map(|it| host_in(it)));
    }
    if let Some(value) = &patch.patch.value {
        if CLAIMS.iter().any(|key| value.0.get(key).is_some()) {
            return None;
        }
        add_mentioned(&value.0, hosts);
    }
    Some(())
}

fn add_mentioned(value: &Node, hosts: &mut Vec<SmolStr>) {
    // A script, too, may name a cluster.
    let parts = value
        .as_str()
        .into_iter()
        .flat_map(|it| it.split('|').skip(3));
    hosts.extend(parts.map(host_in));
    let entries = value.entries().iter().map(|it| &it.value);
    for inner in value.items().iter().chain(entries) {
        add_mentioned(inner, hosts);
    }
}

/// From a host, a virtual host's name or a cluster's.
fn host_in(name: &str) -> SmolStr {
    let last = name.rsplit('|').next().unwrap_or(name);
    let is_foreign = |it: char| !it.is_ascii_alphanumeric() && !matches!(it, '.' | '-');
    last.split(is_foreign).next().unwrap_or(last).into()
}
