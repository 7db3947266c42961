//! Merging and comparing, on route configurations.

use serde_json::{Value, json};
use xdslab_xds::{Layer, Node, Snapshot, diff, diff_snapshots, merge, read_json};

fn table(json: Value) -> Node {
    let (node, found) = read_json(&json, Layer::Route.message());
    assert!(found.iter().all(|it| !it.refused), "{found:?}");
    node
}

fn lines(before: &Node, after: &Node) -> String {
    let changes = diff(Some(before), Some(after), Layer::Route.message());
    let lines: Vec<_> = changes.iter().flat_map(|it| it.lines(9)).collect();
    lines.join(" / ")
}

#[test]
fn lists_are_aligned_by_name() {
    let hosts = |names: &str| {
        let hosts: Vec<_> = names.split(' ').map(|name| json!({"name": name})).collect();
        table(json!({"virtual_hosts": hosts}))
    };
    for (after, wanted) in [
        ("a b c", ""),
        ("a x b c", "+ virtual_hosts[x]: / +   name: x"),
        ("b c", "- virtual_hosts[a]: / -   name: a"),
        (
            "c a b",
            "+ virtual_hosts[c]: / +   name: c / - virtual_hosts[c]: / -   name: c",
        ),
    ] {
        assert_eq!(lines(&hosts("a b c"), &hosts(after)), wanted);
    }
}

#[test]
fn a_merge_appends_to_lists_and_skips_defaults() {
    let base =
        table(json!({"name": "80", "validate_clusters": true, "request_headers_to_remove": ["a"]}));
    for (patch, wanted) in [
        (json!({"name": "", "validateClusters": false}), ""),
        (json!({"name": "81"}), "- name: 80 / + name: 81"),
        (
            json!({"requestHeadersToRemove": ["a"]}),
            "+ request_headers_to_remove[1]: a",
        ),
    ] {
        assert_eq!(
            lines(&base, &merge(&base, &table(patch), Layer::Route.message())),
            wanted
        );
    }
}

#[test]
fn snapshots_differ_by_resource_in_any_order() {
    let snapshot = |names: [&str; 3]| Snapshot {
        routes: names.map(|name| table(json!({"name": name}))).into(),
        ..Snapshot::default()
    };
    let found = diff_snapshots(&snapshot(["a", "b", "c"]), &snapshot(["d", "c", "a"]));
    let found: Vec<_> = found
        .iter()
        .map(|it| it.changes[0].lines(9).concat())
        .collect();
    assert_eq!(found, ["- name: b", "+ name: d"]);
}
