//! A proxy's counters, grouped as people look for them.

use foldhash::HashMap;

use super::Counters;
use crate::explain::{Atlas, Layer, NodeId};

/// `since` holds the values at the last reset.
pub(super) fn draw(
    stats: Vec<(String, u64)>,
    since: &HashMap<String, u64>,
    atlas: &Atlas,
) -> Vec<Counters> {
    let mut groups: Vec<Counters> = Vec::new();
    for (name, value) in stats {
        let value = value.saturating_sub(since.get(&name).copied().unwrap_or(0));
        let (prefix, counter) = split(&name);
        if value == 0 {
            continue;
        }
        match groups.last_mut().filter(|group| group.prefix == prefix) {
            Some(group) => group.values.push((counter.to_owned(), value)),
            None => groups.push(group(prefix, (counter.to_owned(), value), atlas)),
        }
    }
    groups
}

/// Names of clusters have dots in them, and so does one family of counters.
fn split(name: &str) -> (&str, &str) {
    let dot = name.find(".outlier_detection.").or(name.rfind('.'));
    dot.map_or(("", name), |dot| (&name[..dot], &name[dot + 1..]))
}

fn group(prefix: &str, first: (String, u64), atlas: &Atlas) -> Counters {
    // Istio ends a name with a semicolon, to mark where its dots stop.
    let cluster = prefix
        .strip_prefix("cluster.")
        .map(|name| name.trim_end_matches(';'));
    let link = |name| {
        Some(atlas.link(
            NodeId::new(Layer::Cluster, name),
            atlas.cluster(name)?.1.origin,
        ))
    };
    Counters {
        title: cluster.map_or_else(|| "Listener".to_owned(), |name| atlas.cluster_title(name)),
        prefix: prefix.to_owned(),
        link: cluster.and_then(link).unwrap_or_default(),
        values: vec![first],
    }
}
