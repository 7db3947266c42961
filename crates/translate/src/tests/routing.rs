//! Sidecars, delegates and mesh settings: their fates, and what the recordings leave out.

use xds::{Layer, Node};

use super::{Lab, SHOP, istio, lab, routing};
use crate::Outcome;

fn mesh(settings: &str) -> String {
    let meta = "metadata: {name: istio, namespace: istio-system}";
    format!(
        "apiVersion: v1\nkind: ConfigMap\n{meta}\ndata:\n  mesh: |\n    trustDomain: a\n\n    {settings}"
    )
}

fn sidecar(name: &str, spec: &str) -> String {
    istio("Sidecar", name, spec)
}

fn delegating(fields: &str) -> String {
    let spec = format!("hosts: [shop], http: [{{name: r, delegate: {{name: leaf}}, {fields}}}]");
    istio("VirtualService", "root", &spec)
}

impl Lab {
    fn first_route(&self, table: &str, host: &str) -> &Node {
        let mut hosts = self
            .resource(Layer::Route, table)
            .each("virtual_hosts")
            .iter();
        let host = hosts.find(|one| one.text("name").unwrap().starts_with(host));
        &host.unwrap().each("routes")[0]
    }

    /// Each thing that is left out for a reason with a place, and the text in that place.
    fn blamed(&self, kind: &str) -> Vec<String> {
        let fates = self.translation.fates.iter();
        let fates = fates.filter(|fate| fate.resource.kind == kind);
        let lines = fates.filter_map(|fate| match &fate.outcome {
            Outcome::LeftOut(reason) => Some(format!(
                "{}: {}",
                fate.resource.name,
                self.quote(reason.span()?)
            )),
            _ => None,
        });
        let mut lines: Vec<_> = lines.collect();
        lines.dedup();
        lines
    }
}

#[test]
fn what_is_left_out_names_the_line_responsible() {
    let only_web = "egress: [{hosts: [./web.default.svc.cluster.local]}]";
    let to_shop = |hosts| routing("vs", hosts, &["name: a"]);
    let cases: [(Vec<String>, &str, &[&str]); 7] = [
        (
            vec![sidecar("a", only_web)],
            "Service",
            &["shop: ./web.default.svc.cluster.local"],
        ),
        (
            vec![sidecar("a", only_web), to_shop("hosts: [web]")],
            "Service",
            &[],
        ),
        (
            vec![sidecar("a", only_web), to_shop("hosts: [shop]")],
            "VirtualService",
            &["vs: ./web.default.svc.cluster.local"],
        ),
        (
            vec![
                sidecar("a", only_web),
                sidecar(
                    "b",
                    &format!("workloadSelector: {{labels: {{app: client}}}}, {only_web}"),
                ),
            ],
            "Sidecar",
            &["a: name: b"],
        ),
        (
            vec![sidecar(
                "a",
                &format!("workloadSelector: {{labels: {{app: x}}}}, {only_web}"),
            )],
            "Sidecar",
            &["a: workloadSelector: {labels: {app: x}}"],
        ),
        (
            vec![mesh("defaultServiceExportTo: [edge]")],
            "Service",
            &["shop: edge", "web: edge"],
        ),
        (
            vec![
                mesh("defaultVirtualServiceExportTo: [edge]"),
                to_shop("hosts: [shop]"),
            ],
            "VirtualService",
            &["vs: edge"],
        ),
    ];
    for (resources, kind, blamed) in cases {
        assert_eq!(lab(&resources).blamed(kind), blamed, "{resources:?}");
    }
}

#[test]
fn a_delegates_match_must_fit_under_the_roots() {
    let cases = [
        ("uri: {prefix: /a}", "uri: {exact: /ab}", None),
        (
            "uri: {prefix: /a}",
            "uri: {prefix: /b}",
            Some("uri: {prefix: /a}"),
        ),
        (
            "uri: {regex: /a}",
            "uri: {regex: /a}",
            Some("uri: {regex: /a}"),
        ),
        ("uri: {regex: /a}", "method: {exact: GET}", None),
        (
            "headers: {a: {}}",
            "headers: {a: {exact: b}}",
            Some("a: {}"),
        ),
        (
            "ignoreUriCase: true",
            "uri: {exact: /a}",
            Some("ignoreUriCase: true"),
        ),
        (
            "sourceNamespace: default",
            "uri: {exact: /a}",
            Some("sourceNamespace: default"),
        ),
        (
            "gateways: [mesh, edge]",
            "gateways: [default/edge, mesh]",
            None,
        ),
        ("gateways: [mesh]", "gateways: [edge]", Some("mesh")),
    ];
    for (root, own, blamed) in cases {
        let leaf = routing("leaf", "hosts: []", &[&format!("match: [{{{own}}}]")]);
        let lab = lab(&[delegating(&format!("match: [{{{root}}}]")), leaf]);
        let mut found = lab.blamed("VirtualService");
        found.retain(|line| line.starts_with("leaf"));
        assert_eq!(
            found.pop(),
            blamed.map(|text| format!("leaf: {text}")),
            "{own} under {root}"
        );
        assert_eq!(lab.mesh.diagnostics().len(), usize::from(blamed.is_some()));
    }
}

#[test]
fn a_delegate_must_exist_be_exported_and_have_no_hosts() {
    let leaf = |head| routing("leaf", head, &["name: a"]);
    let cases = [
        (vec![], "root: delegate: {name: leaf}"),
        (vec![leaf("exportTo: [edge]")], "root: edge"),
        (vec![leaf("hosts: [web]")], "root: web"),
    ];
    for (mut resources, blamed) in cases {
        resources.push(delegating("timeout: 1s"));
        assert_eq!(lab(&resources).blamed("VirtualService"), [blamed]);
    }
}

#[test]
fn routes_lead_back_to_settings_and_to_the_rule_that_delegates() {
    let leaf = routing("leaf", "hosts: []", &["name: a"]);
    let retries = || mesh("defaultHttpRetryPolicy: {attempts: 5}");
    let cases = [
        (
            vec![retries()],
            SHOP,
            "route.retry_policy.num_retries",
            "attempts: 5",
        ),
        (
            vec![retries(), routing("shop", "hosts: [shop]", &["name: a"])],
            SHOP,
            "route.retry_policy.num_retries",
            "attempts: 5",
        ),
        (
            vec![delegating("timeout: 3s"), leaf],
            SHOP,
            "route.timeout",
            "timeout: 3s",
        ),
    ];
    for (resources, host, path, origin) in cases {
        let lab = lab(&resources);
        assert_eq!(lab.origin(lab.first_route("9080", host), path), origin);
    }
    let lab = lab(&[mesh("outboundTrafficPolicy: {mode: REGISTRY_ONLY}")]);
    let table = lab.resource(Layer::Route, "9080");
    assert_eq!(
        lab.origin(table, "virtual_hosts.1.routes.0"),
        "mode: REGISTRY_ONLY"
    );
}

#[test]
fn a_wildcard_need_not_end_at_a_dot() {
    let lab = lab(&[routing(
        "all",
        "hosts: ['*op.default.svc.cluster.local']",
        &["name: a"],
    )]);
    assert_eq!(lab.first_route("9080", SHOP).text("name").unwrap(), "a");
}

#[test]
fn an_uncaptured_egress_listener_binds_to_the_loopback_address() {
    let egress =
        "egress: [{port: {number: 9080, protocol: HTTP}, captureMode: NONE, hosts: [./*]}]";
    let lab = lab(&[sidecar("a", egress)]);
    let listener = lab.resource(Layer::Listener, "127.0.0.1_9080");
    assert!(listener.get("bind_to_port").is_none());
    assert_eq!(lab.blamed("Service"), ["web: ./*"]);
}

#[test]
fn a_delegates_destination_is_assumed_on_the_roots_port() {
    let root = "hosts: [front], http: [{match: [{port: 7000}], delegate: {name: leaf}}]";
    let text = [
        istio("VirtualService", "root", root),
        routing("leaf", "hosts: []", &["name: a"]),
    ];
    let mut sources = source::Sources::default();
    sources.update(&[&text.join("\n---\n")]);
    let read = |document: &std::rc::Rc<_>| manifest::read(document).resources;
    let written: Vec<_> = sources.documents().iter().flat_map(read).collect();
    let assumed = crate::assume::assume(&written, &Default::default(), &Default::default());
    assert_eq!(assumed.matches("port: 7000").count(), 2, "{assumed}");
}
