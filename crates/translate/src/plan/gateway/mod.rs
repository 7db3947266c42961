//! What a gateway pod gets: a listener for each port that its Gateways open, and behind it the
//! VirtualServices that are bound to them.

mod bindings;
mod listeners;
mod server_hosts;
mod servers;
mod streams;
mod tables;
mod virtual_hosts;

use foldhash::HashMap;

use self::bindings::Bindings;
pub(crate) use self::listeners::{GatewayAction, GatewayChain, GatewayListener};
pub(crate) use self::tables::GatewayTable;
pub(crate) use self::virtual_hosts::{GatewayHost, Share};
use super::{Affinity, Cluster, Discovery, Transport, clusters};
use crate::scope::Scope;
use crate::{Fate, Mesh, Service};

pub(crate) struct GatewayPlan<'a> {
    pub listeners: Vec<GatewayListener<'a>>,
    pub tables: Vec<GatewayTable<'a>>,
    pub clusters: Vec<Cluster<'a>>,
    /// For AUTO_PASSTHROUGH: a second set, each named as the server name that leads to it.
    pub relays: Vec<Cluster<'a>>,
    pub affinity: Affinity<'a>,
    /// By host.
    pub services: HashMap<&'a str, &'a Service>,
}

pub(crate) fn gateway<'a>(
    mesh: &'a Mesh,
    scope: &'a Scope,
    fates: &mut Vec<Fate>,
) -> GatewayPlan<'a> {
    let servers = servers::open(mesh, scope.proxy, fates);
    let mut bindings = Bindings::new(mesh, scope, &servers, fates);
    let mut relays = Vec::new();
    if servers.iter().any(servers::Server::relays) {
        relays = relay_clusters(scope);
    }
    let tables = tables::plan(scope, &servers, &mut bindings, fates);
    let listeners = listeners::plan(scope, &servers, &mut bindings, fates);
    bindings.finish(&servers, fates);
    let services = scope.services.iter().rev();
    GatewayPlan {
        listeners,
        tables,
        clusters: clusters::plan(scope, fates),
        relays,
        affinity: Affinity::new(scope),
        services: services.map(|it| (it.host.as_str(), *it)).collect(),
    }
}

/// The client's own mutual TLS goes through them untouched, so only sidecars can take it.
fn relay_clusters<'a>(scope: &'a Scope) -> Vec<Cluster<'a>> {
    let mut relays = clusters::plan(scope, &mut Vec::new());
    relays.retain(|cluster| !cluster.service.mesh_external);
    for cluster in &mut relays {
        cluster.transport = Transport::Plain;
        if let Discovery::Endpoints(groups) = &mut cluster.discovery {
            for group in groups {
                group.endpoints.retain(|endpoint| endpoint.has_sidecar);
                let weights = group.endpoints.iter().map(|endpoint| endpoint.weight);
                group.weight = weights.fold(0, u32::saturating_add).max(1);
            }
        }
    }
    relays
}
