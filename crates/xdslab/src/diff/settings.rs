//! Changes outside routing that may alter outcomes: policy, TLS, filters and balancing.

use translate::INBOUND_LISTENER;
use xds::{Change, Layer, Node};

use super::doors::{Door, Passage};
use super::side::{Pair, each_text, without};
use super::wording;

const CHAIN: &str = "envoy.config.listener.v3.FilterChain";

/// Fields that only name things, or that only reach logs and metrics.
const INERT: [&str; 6] = [
    "stat_prefix",
    "alt_stat_name",
    "access_log",
    "tracing",
    "decorator",
    "filter_metadata.istio",
];

/// Each as a clause, such as `the settings of reviews:9080 change (TLS)`.
pub(super) fn changed(pair: &Pair, passages: &[Passage]) -> Vec<String> {
    let mut found = Vec::new();
    let mut tell = |subject: &str, changes: Vec<Change>| {
        let topics = topics(&changes);
        let clause = format!("the settings for {subject} change ({})", topics.join(", "));
        if !topics.is_empty() && !found.contains(&clause) {
            found.push(clause);
        }
    };
    let [old, new] = &pair.sides;
    for passage in passages {
        if let [Some(before), Some(after)] = &passage.doors {
            let port = format!("port {}", new.atlas.outer_port(after.address.port()));
            tell(&port, of_doors([before, after]));
        }
    }
    let [before, after] = [old, new].map(|side| {
        let doorless = side
            .snapshot
            .listeners
            .iter()
            .filter(|it| side.door_address(it).is_none());
        xds::Snapshot {
            listeners: doorless.cloned().collect(),
            extensions: side.snapshot.extensions.clone(),
            ..Default::default()
        }
    });
    for resource in xds::diff_snapshots(&before, &after) {
        let subject = match resource.layer {
            Some(_) if resource.name == INBOUND_LISTENER => "incoming traffic".to_owned(),
            Some(_) if new.plumbing.has_listener(&resource.name) => {
                "traffic to unknown destinations".to_owned()
            }
            Some(_) => format!("the listener {}", resource.name),
            None => format!("the filter {}", resource.name),
        };
        tell(&subject, resource.changes);
    }
    for cluster in &new.snapshot.clusters {
        let name = Layer::Cluster.name_of(cluster);
        if let Some(before) = old.cluster(name).filter(|it| *it != cluster) {
            let [before, after] = [before, cluster]
                .map(|it| without(it, &["load_assignment", "eds_cluster_config", "metadata"]));
            let changes = xds::diff(Some(&before), Some(&after), Layer::Cluster.message());
            tell(&new.atlas.cluster_title_with_port(name), changes);
        }
    }
    let [before, after] = [old, new].map(|it| {
        Some(without(
            it.snapshot.bootstrap.as_ref()?,
            &["static_resources", "node", "admin"],
        ))
    });
    tell(
        "the whole proxy",
        xds::diff(before.as_ref(), after.as_ref(), xds::BOOTSTRAP),
    );
    let secrets = &old.snapshot.secrets;
    if secrets.len() != new.snapshot.secrets.len()
        || new.snapshot.secrets.iter().any(|it| !secrets.contains(it))
    {
        found.push("its certificates change".to_owned());
    }
    if moves_unrouted_cluster(pair) {
        found.push("a cluster that a filter or a header may choose appears, vanishes or gets other endpoints".to_owned());
    }
    found
}

fn of_doors(doors: [&Door; 2]) -> Vec<Change> {
    let [before, after] = doors.map(|it| {
        without(
            it.listener,
            &["name", "address", "filter_chains", "default_filter_chain"],
        )
    });
    let mut changes = xds::diff(Some(&before), Some(&after), Layer::Listener.message());
    // Where TCP turns into HTTP, the routes tell of it.
    if doors[0].is_http() == doors[1].is_http() {
        let [before, after] = doors.map(unrouted_chain);
        changes.extend(xds::diff(Some(&before), Some(&after), CHAIN));
    }
    changes
}

/// The chain without what chooses it, and without where it sends traffic.
fn unrouted_chain(door: &Door) -> Node {
    let mut filters = door.chain.each("filters").to_vec();
    if let (Some(last), Some(terminal)) = (filters.last_mut(), door.terminal) {
        let rest = without(
            terminal,
            &["rds", "route_config", "cluster", "weighted_clusters"],
        );
        *last = last.with("typed_config", rest);
    }
    without(door.chain, &["name", "filter_chain_match", "metadata"])
        .with("filters", Node::list(filters))
}

fn topics(changes: &[Change]) -> Vec<String> {
    let mut topics = Vec::new();
    for change in changes {
        if INERT.iter().any(|field| change.path.contains(field)) {
            continue;
        }
        let values = change
            .before
            .iter()
            .chain(&change.after)
            .map(ToString::to_string);
        let values: String = values.collect();
        let topic = match wording::known_topic(&change.path) {
            Some(topic) => topic.to_owned(),
            None if change.path.is_empty() => "added or removed".to_owned(),
            None if is_whole_chain(&change.path) => "TLS, ports or protocols".to_owned(),
            None if change.path.starts_with("listener_filters") => "protocol detection".to_owned(),
            None if values.contains(".rbac") => "access policy".to_owned(),
            None => wording::topic(last_word(&change.path)),
        };
        if !topics.contains(&topic) {
            topics.push(topic);
        }
    }
    topics
}

fn is_whole_chain(path: &str) -> bool {
    path.starts_with("filter_chains") && !path.contains("].")
}

/// The last field of a path, with the name of its item: `http_filters[envoy.filters.http.lua]`.
fn last_word(path: &str) -> &str {
    let end = if path.ends_with(']') {
        path.rfind('[')
    } else {
        None
    };
    let start = path[..end.unwrap_or(path.len())].rfind('.');
    &path[start.map_or(0, |dot| dot + 1)..]
}

/// Routes tell of the clusters that they name. Filters, mirrors of a whole table and
/// `cluster_header` reach others.
fn moves_unrouted_cluster(pair: &Pair) -> bool {
    let snapshot = pair.sides[1].snapshot;
    if pair.moved.is_empty() {
        return false;
    }
    let mut found = false;
    for table in snapshot.tables() {
        each_text(table, &mut |field, _| found |= field == "cluster_header");
        let levels = table.each("virtual_hosts").iter().chain([table]);
        found |= levels
            .flat_map(|it| it.each("request_mirror_policies"))
            .any(|it| pair.names_moved_cluster(it));
    }
    let chains = snapshot.listeners.iter().flat_map(xds::filter_chains);
    let network = chains.flat_map(|(_, chain)| chain.each("filters").iter().rev().skip(1));
    let http = snapshot
        .listeners
        .iter()
        .flat_map(xds::terminals)
        .flat_map(|it| it.each("http_filters"));
    found
        || network
            .chain(http)
            .chain(&snapshot.extensions)
            .any(|it| pair.names_moved_cluster(it))
}
