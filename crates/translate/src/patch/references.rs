//! A proxy gets only the routes, endpoints and extension configs that it asks for by name.

use foldhash::HashSet;
use manifest::ApplyTo;
use xds::{Layer, Node, Snapshot};

use super::name_of;
use super::patcher::Patcher;

pub(super) fn settle(snapshot: &mut Snapshot, patchers: &[&Patcher]) {
    let filters = filters(&snapshot.listeners);
    let tables = filters
        .iter()
        .filter_map(|it| it.text("typed_config.rds.route_config_name"));
    let tables: HashSet<&str> = tables.map(|name| name.as_str()).collect();
    snapshot.routes.retain(|it| tables.contains(name_of(it)));

    let assignments: HashSet<&str> = snapshot.clusters.iter().filter_map(assignment).collect();
    snapshot
        .endpoints
        .retain(|it| assignments.contains(Layer::Endpoint.name_of(it)));

    let discovered = filters
        .iter()
        .filter(|it| it.get("config_discovery").is_some());
    let discovered: HashSet<&str> = discovered.map(|it| name_of(it)).collect();
    snapshot
        .extensions
        .retain(|it| discovered.contains(name_of(it)));
    for patcher in patchers
        .iter()
        .filter(|it| it.kind == ApplyTo::ExtensionConfig)
    {
        let name = name_of(&patcher.value);
        if discovered.contains(name) {
            patcher.note(
                format!("extension config {name}"),
                None,
                Some(&patcher.value),
            );
            snapshot.extensions.push(patcher.value.clone());
        } else {
            patcher.idle(format!(
                "no filter named `{name}` asks for it with `config_discovery`"
            ));
        }
    }
}

/// Listener, network and HTTP filters alike.
fn filters(listeners: &[Node]) -> Vec<&Node> {
    let mut all = Vec::new();
    for listener in listeners {
        all.extend(listener.each("listener_filters"));
        let chains = listener
            .each("filter_chains")
            .iter()
            .chain(listener.get("default_filter_chain"));
        for filter in chains.flat_map(|chain| chain.each("filters")) {
            all.push(filter);
            all.extend(filter.each("typed_config.http_filters"));
        }
    }
    all
}

fn assignment(cluster: &Node) -> Option<&str> {
    let name = cluster.text("eds_cluster_config.service_name");
    (cluster.text("type")? == "EDS").then(|| name.map_or(name_of(cluster), |name| name))
}

pub(super) fn names_outbound_cluster(node: &Node) -> bool {
    node.as_text().is_some_and(|it| it.starts_with("outbound|"))
        || node.items().iter().any(names_outbound_cluster)
        || node
            .fields()
            .iter()
            .any(|(_, it)| names_outbound_cluster(it))
}
