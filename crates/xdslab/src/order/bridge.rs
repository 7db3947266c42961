//! A version of a resource that serves the old routes and the new alike.

use source::{Edit, Node};

use super::inventory::Item;
use super::write;

/// Lists in a `spec` that routes point into: the kind, the list, and the key that names an entry.
const LISTS: [(&str, &str, &str); 4] = [
    ("DestinationRule", "subsets", "name"),
    ("Service", "ports", "port"),
    ("ServiceEntry", "ports", "number"),
    ("ServiceEntry", "hosts", ""),
];

/// `base`, with the entries that only `other` has.
pub(super) fn bridge(base: &Item, other: &Item) -> Item {
    let mut both = base.clone();
    for (_, list, key) in LISTS.into_iter().filter(|it| it.0 == base.kind()) {
        let name = |entry: &Node| write::flow(entry.get(key).unwrap_or(entry));
        let known: Vec<_> = entries(base, list).iter().map(name).collect();
        for entry in entries(other, list) {
            if !known.contains(&name(entry)) {
                // An entry that cannot be added shows as failures in the simulation.
                both.edit(&|root| {
                    let (map, value) = (root.get("spec")?.span, write::flow(entry));
                    Some(Edit::AddItem {
                        map,
                        key: list,
                        value,
                    })
                });
            }
        }
    }
    both
}

/// What a bridge of this kind holds of both versions.
pub(super) fn bridged(kind: &str) -> String {
    let lists: Vec<_> = LISTS
        .iter()
        .filter(|it| it.0 == kind)
        .map(|it| it.1)
        .collect();
    lists.join(" and ")
}

fn entries<'a>(item: &'a Item, list: &str) -> &'a [Node] {
    let list = item.root.get("spec").and_then(|it| it.get(list));
    list.map_or(&[], Node::items)
}
