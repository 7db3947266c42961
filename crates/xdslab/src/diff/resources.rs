//! The xDS diff, with the lines that caused each new value.

use foldhash::{HashMap, HashSet};
use xds::{Layer, Node, Origin};

use super::side::Pair;
use super::{Hunk, ResourceChange};

/// Of one value, such as a whole new cluster.
const MOST_LINES: usize = 24;

/// Adds what no earlier proxy has `shown`.
pub(super) fn list(
    pair: &Pair,
    proxy: &str,
    shown: &mut HashSet<String>,
    found: &mut Vec<ResourceChange>,
) {
    let [old, new] = &pair.sides;
    let mut nodes = HashMap::default();
    for layer in [
        Layer::Listener,
        Layer::Route,
        Layer::Cluster,
        Layer::Endpoint,
    ] {
        nodes.extend(
            new.snapshot
                .layer(layer)
                .iter()
                .map(|it| ((layer, layer.name_of(it)), it)),
        );
    }
    for resource in xds::diff_snapshots(old.snapshot, new.snapshot) {
        let kind = resource.layer.map_or("extension".to_owned(), |it| {
            format!("{it:?}").to_lowercase()
        });
        let node = resource
            .layer
            .and_then(|layer| nodes.get(&(layer, resource.name.as_str())));
        let mut hunks = Vec::new();
        for change in resource
            .changes
            .iter()
            .filter(|it| !is_copy(pair, &it.path))
        {
            // A diff gets pasted into reviews.
            let text = match resource.layer {
                Some(Layer::Secret) => vec!["± (not shown)".to_owned()],
                _ => change.lines(MOST_LINES),
            };
            let lines = node.and_then(|node| new.atlas.lines(origin_at(node, &change.path)));
            hunks.push(Hunk { text, lines });
        }
        let is_new =
            |hunk: &Hunk| shown.insert(format!("{kind} {} {}", resource.name, hunk.text.concat()));
        hunks.retain(is_new);
        if !hunks.is_empty() {
            found.push(ResourceChange {
                proxy: proxy.to_owned(),
                kind,
                name: resource.name.clone(),
                hunks,
            });
        }
    }
}

/// Whether `path` leads into the copy of a virtual host that istiod puts on port 80.
fn is_copy(pair: &Pair, path: &str) -> bool {
    let host = path
        .strip_prefix("virtual_hosts[")
        .and_then(|rest| rest.split_once(']'));
    host.is_some_and(|(name, _)| {
        name.contains(':')
            && pair
                .sides
                .iter()
                .any(|it| it.plumbing.has_virtual_host(name))
    })
}

/// The innermost written origin on the way to `path`, as far as that leads.
fn origin_at(node: &Node, path: &str) -> Origin {
    let inner =
        step(node, path.trim_start_matches('.')).map(|(inner, rest)| origin_at(inner, rest));
    inner
        .filter(|it| it.span().is_some())
        .unwrap_or(node.origin)
}

/// Names may hold dots, so the node tells where one ends.
fn step<'n, 'p>(node: &'n Node, path: &'p str) -> Option<(&'n Node, &'p str)> {
    if let Some((label, rest)) = path.strip_prefix('[').and_then(|it| it.split_once(']')) {
        let named = node
            .items()
            .iter()
            .find(|it| it.text("name").is_some_and(|name| name == label));
        return Some((
            named.or_else(|| node.items().get(label.parse::<usize>().ok()?))?,
            rest,
        ));
    }
    node.fields().iter().find_map(|(name, inner)| {
        let rest = path.strip_prefix(name.as_str())?;
        (rest.is_empty() || rest.starts_with(['.', '['])).then_some((inner, rest))
    })
}
