//! What follows an edit is what would have been made anew.

use manifest::Library;
use source::Sources;

use crate::Mesh;
use crate::size::Doorkeeper;

const NAMESPACE: &str = "\
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: NS},
  spec: {selector: {app: web}, ports: [{name: http, port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: alias, namespace: NS},
  spec: {type: ExternalName, externalName: web.b.svc.cluster.local}}
---
{apiVersion: v1, kind: Pod, metadata: {name: lone, namespace: NS, labels: {app: web}},
  spec: {containers: [{name: app}]}, status: {phase: Running}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: many, namespace: NS},
  spec: {replicas: 2, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db}]}}}}
---
{apiVersion: networking.istio.io/v1, kind: ServiceEntry, metadata: {name: db, namespace: NS},
  spec: {hosts: [db.example.com], resolution: STATIC, addresses: [10.0.0.1],
    workloadSelector: {labels: {app: db}}, ports: [{name: tcp, number: 5432, protocol: TCP}]}}
";

const EDITS: [(&str, &str); 10] = [
    ("labels: {app: web}", "labels: {app: db}"),
    ("{labels: {app: db}}, spec", "{labels: {app: web}}, spec"),
    ("selector: {app: web}", "selector: {app: db}"),
    ("port: 80}", "port: 81}"),
    ("replicas: 2", "replicas: 3"),
    ("phase: Running", "phase: Failed"),
    ("phase: Running", "podIP: 10.244.0.11"),
    ("spec: {selector", "spec: {clusterIP: None, selector"),
    ("spec: {selector", "spec: {clusterIP: 10.96.0.20, selector"),
    ("externalName: web.b", "externalName: web.c"),
];

#[test]
fn whichever_namespace_is_edited() {
    let before = ["a", "b", "c"].map(|name| NAMESPACE.replace("NS", name));
    for (namespace, (old, new)) in (0..3).flat_map(|it| EDITS.map(|edit| (it, edit))) {
        let (mut sources, mut library) = (Sources::default(), Library::default());
        let mut read = |files: &[String; 3]| {
            sources.update(&files.each_ref().map(String::as_str));
            let contents = library.load(&sources, false);
            assert_eq!(contents.resources.len(), 15, "{:?}", contents.diagnostics);
            contents.resources
        };
        let (first, mut after) = (Mesh::new(&read(&before)), before.clone());
        after[namespace] = after[namespace].replacen(old, new, 1);
        assert_ne!(after, before);
        let resources = read(&after);
        let (edited, fresh) = (first.edited(&resources), Mesh::new(&resources));
        assert_eq!(edited.pods(), fresh.pods(), "{new}");
        assert!(edited.services().eq(fresh.services()), "{new}");
        for pod in fresh.pods() {
            assert_eq!(edited.pod_at(pod.ip), Some(pod));
        }
    }
}

#[test]
fn one_pod_can_make_a_rule_too_large() {
    let list = |count, item: fn(u32) -> String| Vec::from_iter((1..=count).map(item)).join(", ");
    let ports = list(300, |it| format!("{{name: tcp-{it}, port: {it}}}"));
    let subsets = list(400, |it| format!("{{name: s{it}, labels: {{app: web}}}}"));
    let rules = format!(
        "{{apiVersion: v1, kind: Service, metadata: {{name: web}},
          spec: {{selector: {{app: web}}, ports: [{ports}]}}}}\n---
        {{apiVersion: networking.istio.io/v1, kind: DestinationRule, metadata: {{name: web}},
          spec: {{host: web, subsets: [{subsets}]}}}}"
    );
    let (mut sources, mut library) = (Sources::default(), Library::default());
    let mut doorkeeper = Doorkeeper::default();
    let admitted = ["we", "wet", "web", "we"].map(|app| {
        let pod = format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a, labels: {{app: {app}}}}},
              spec: {{containers: [{{name: app}}]}}}}"
        );
        sources.update(&[&rules, &pod]);
        doorkeeper.admits_all(&library.load(&sources, false).resources)
    });
    assert_eq!(admitted, [true, true, false, true]);
}
