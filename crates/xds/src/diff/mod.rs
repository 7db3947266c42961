//! What differs between two nodes or two snapshots, in terms of their proto JSON.

mod align;
mod lines;

use serde_json::Value as Json;

use crate::{Layer, Node, Snapshot, message_to_json};

/// One value that was added, removed or replaced.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// As in `virtual_hosts[web:80].routes[0].route.timeout`. Empty for the whole node.
    pub path: String,
    pub before: Option<Json>,
    pub after: Option<Json>,
}

/// A resource that is not the same in two snapshots.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResourceDiff {
    /// `None` for an extension config.
    pub layer: Option<Layer>,
    pub name: String,
    pub changes: Vec<Change>,
}

/// Compares two instances of the message with this full name, of which either may be absent.
/// Lists are aligned by name, and an item that moved is removed and added.
pub fn diff(before: Option<&Node>, after: Option<&Node>, message: &str) -> Vec<Change> {
    let mut changes = Vec::new();
    if before != after {
        let json = |node: Option<&Node>| node.map(|node| message_to_json(node, message));
        compare(
            "",
            json(before).as_ref(),
            json(after).as_ref(),
            &mut changes,
        );
    }
    changes
}

/// Layer by layer: what was removed, then what was changed or added. The order of resources is no
/// difference.
pub fn diff_snapshots(before: &Snapshot, after: &Snapshot) -> Vec<ResourceDiff> {
    use Layer::*;
    let mut found = Vec::new();
    for layer in [Listener, Route, Cluster, Endpoint, Secret] {
        resources(
            before.layer(layer),
            after.layer(layer),
            Some(layer),
            &mut found,
        );
    }
    resources(&before.extensions, &after.extensions, None, &mut found);
    found
}

fn resources(before: &[Node], after: &[Node], layer: Option<Layer>, found: &mut Vec<ResourceDiff>) {
    let message = layer.map_or(crate::EXTENSION_CONFIG, Layer::message);
    let name = |node: &Node| layer.unwrap_or(Layer::Listener).name_of(node).to_owned();
    let names = |nodes: &[Node]| nodes.iter().map(name).collect::<Vec<_>>();
    let partners = align::partners(&names(before), &names(after));
    let mut gone: Vec<_> = before.iter().map(Some).collect();
    partners.iter().flatten().for_each(|old| gone[*old] = None);
    let mut note = |node: &Node, changes: Vec<Change>| {
        if !changes.is_empty() {
            found.push(ResourceDiff {
                layer,
                name: name(node),
                changes,
            });
        }
    };
    for old in gone.into_iter().flatten() {
        note(old, diff(Some(old), None, message));
    }
    for (new, old) in after.iter().zip(partners) {
        note(new, diff(old.map(|old| &before[old]), Some(new), message));
    }
}

fn compare(path: &str, before: Option<&Json>, after: Option<&Json>, changes: &mut Vec<Change>) {
    match (before, after) {
        _ if before == after => {}
        (Some(Json::Object(old)), Some(Json::Object(new)))
            if old.get("@type") == new.get("@type") =>
        {
            let dot = if path.is_empty() { "" } else { "." };
            let gone = old.keys().filter(|key| !new.contains_key(*key));
            for key in gone.chain(new.keys()) {
                compare(
                    &format!("{path}{dot}{key}"),
                    old.get(key),
                    new.get(key),
                    changes,
                );
            }
        }
        (Some(Json::Array(old)), Some(Json::Array(new))) => {
            for (from, to) in align::lists(old, new) {
                let (old, new) = (from.map(|at| &old[at]), to.map(|at| &new[at]));
                let name = new.or(old).and_then(align::name);
                let label = name.map_or_else(|| to.or(from).unwrap_or(0).to_string(), String::from);
                compare(&format!("{path}[{label}]"), old, new, changes);
            }
        }
        _ => changes.push(Change {
            path: path.to_owned(),
            before: before.cloned(),
            after: after.cloned(),
        }),
    }
}
