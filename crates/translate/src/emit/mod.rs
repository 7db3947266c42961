//! The last stage: spells a plan out as xDS, and notes on each node why it is there.

pub(crate) mod access;
mod bootstrap;
mod clusters;
mod connection_manager;
mod endpoints;
pub(crate) mod gateway;
pub(crate) mod inbound;
mod listeners;
mod mtls;
mod proto;
mod route;
pub(crate) mod secrets;
mod tables;
mod tcp_proxy;
mod telemetry;

use xds::{Node, Origin, Snapshot};

use self::clusters::Clusters;
use self::endpoints::Assignments;
use self::listeners::Listeners;
use self::tables::Tables;
use crate::plan::Plan;
use crate::{Pod, ResourceId, Settings};

const PASSTHROUGH: Origin = Origin::Default(&"Istio's default of letting unknown traffic through");

pub(crate) fn snapshot(plan: &Plan, proxy: &Pod, settings: &Settings) -> Snapshot {
    let listeners = Listeners::new(proxy, settings, plan.unknown.clone());
    let tables = Tables::new(&plan.affinity, settings);
    let (clusters, mut assignments) = (Clusters::new(settings), Assignments::new(settings));
    Snapshot {
        bootstrap: Some(bootstrap::bootstrap(proxy, settings)),
        listeners: (plan.listeners.iter())
            .map(|listener| listeners.outbound(listener))
            .chain([listeners.capture()])
            .collect(),
        routes: plan.tables.iter().map(|one| tables.table(one)).collect(),
        clusters: (plan.clusters.iter())
            .map(|cluster| clusters.outbound(cluster))
            .chain([clusters.black_hole(), clusters.passthrough()])
            .collect(),
        endpoints: (plan.clusters.iter())
            .filter_map(|cluster| assignments.of(cluster))
            .collect(),
        secrets: Vec::new(),
        extensions: Vec::new(),
    }
}

/// How generated metadata names the resource behind it.
fn config_path(kind: &str, id: &ResourceId) -> Node {
    let (namespace, name) = (&id.namespace, id.istio_name());
    let start = "/apis/networking.istio.io/v1/namespaces/";
    let path = source::joined(&[start, namespace, "/", kind, "/", name]);
    Node::from(path).because(id.span)
}
