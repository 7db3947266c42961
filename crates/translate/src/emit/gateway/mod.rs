//! A gateway's xDS. It has no capture listeners and lets nothing unknown through.

mod listeners;
mod tables;
mod tls;

use smol_str::format_smolstr;
use xds::{Message, Node, Snapshot};

use self::listeners::GatewayListeners;
use super::clusters::Clusters;
use super::route::RouteParts;
use super::{bootstrap, endpoints};
use crate::plan::{Cluster, GatewayPlan};
use crate::{Pod, Settings};

pub(crate) fn snapshot(plan: &GatewayPlan, proxy: &Pod, settings: &Settings) -> Snapshot {
    let listeners = GatewayListeners::new(proxy, settings);
    let routes = RouteParts::new(&plan.affinity, settings);
    let (clusters, mut assignments) = (
        Clusters::new(settings),
        endpoints::Assignments::new(settings),
    );
    let mut snapshot = Snapshot {
        bootstrap: Some(bootstrap::bootstrap(proxy, settings)),
        ..Snapshot::default()
    };
    for listener in &plan.listeners {
        snapshot.listeners.push(listeners.listener(listener));
    }
    for table in &plan.tables {
        (snapshot.routes).push(tables::table(table, &routes, plan));
    }
    for cluster in &plan.clusters {
        snapshot.clusters.push(clusters.outbound(cluster));
        (snapshot.endpoints).extend(assignments.of(cluster));
    }
    snapshot.clusters.push(clusters.black_hole());
    for relay in &plan.relays {
        (snapshot.clusters).push(as_relay(&clusters.outbound(relay), relay));
        let assignment = assignments.of(relay);
        (snapshot.endpoints).extend(assignment.map(|it| assigned_to_relay(&it, relay)));
    }
    snapshot
}

/// The same cluster, named as the server name that leads to it.
fn as_relay(cluster: &Node, relay: &Cluster) -> Node {
    let name = relay.name.sni();
    let eds = cluster.get("eds_cluster_config");
    let eds = eds.map(|eds| Message::from(eds).set("service_name", name.clone()));
    let listed = cluster.get("load_assignment");
    Message::from(cluster)
        .set("alt_stat_name", format_smolstr!("{name};"))
        .set("name", name)
        .set_some("eds_cluster_config", eds)
        .set_some(
            "load_assignment",
            listed.map(|it| assigned_to_relay(it, relay)),
        )
        .because(cluster.origin)
}

fn assigned_to_relay(assignment: &Node, relay: &Cluster) -> Node {
    Message::from(assignment)
        .set("cluster_name", relay.name.sni())
        .because(assignment.origin)
}
