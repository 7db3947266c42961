//! YAML in; routes, fates, origins and findings out, as a user would read them.

mod edits;
mod listeners;
mod policies;
mod routing;

use source::{Sources, Span};
use xds::{Layer, Node, Origin};

use crate::{Mesh, Outcome, Part, Role, Translation, translate};

const WORLD: &str = "
{apiVersion: v1, kind: Pod, metadata: {name: client, labels: {app: client}}, spec: {containers: [{name: app}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: shop}, ports: [{name: http, port: 9080}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}, {port: 81}, {name: tcp, port: 82}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop-v1}
spec: {replicas: 2, template: {metadata: {labels: {app: shop, version: v1}}, spec: {containers: [{name: app}]}}}
";
const SHOP: &str = "shop.default.svc.cluster.local";
const TO_SHOP: &str = "route: [{destination: {host: shop}}]";

/// The world above and some more resources, as the pod `client` gets them.
struct Lab {
    sources: Sources,
    text: String,
    mesh: Mesh,
    translation: Translation,
}

fn lab(resources: &[String]) -> Lab {
    let text = format!("{WORLD}---\n{}", resources.join("\n---\n"));
    let mut sources = Sources::default();
    sources.update(&[&text]);
    let mut loaded = Vec::new();
    for document in sources.documents() {
        let read = manifest::read(document);
        let mut said = read.diagnostics.iter();
        assert_eq!(said.find(|it| it.code != "not-simulated"), None);
        loaded.extend(read.resources);
    }
    let mesh = Mesh::new(&loaded);
    let translation = translate(&mesh, mesh.pod("default", "client").unwrap());
    Lab {
        sources,
        text,
        mesh,
        translation,
    }
}

fn istio(kind: &str, name: &str, spec: &str) -> String {
    let version = "apiVersion: networking.istio.io/v1";
    format!("{version}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}")
}

/// A VirtualService whose rules, given by their other fields, all route to `shop`.
fn routing(name: &str, head: &str, rules: &[&str]) -> String {
    let rules: Vec<_> = rules
        .iter()
        .map(|rule| format!("{{{rule}, {TO_SHOP}}}"))
        .collect();
    let spec = format!("{head}, http: [{}]", rules.join(", "));
    istio("VirtualService", name, &spec)
}

fn shop_subsets(name: &str, subsets: &str) -> String {
    let spec = format!("host: shop, subsets: [{subsets}]");
    istio("DestinationRule", name, &spec)
}

fn shop_route(destination: &str) -> String {
    let spec = format!("hosts: [shop], http: [{{route: [{{destination: {{{destination}}}}}]}}]");
    istio("VirtualService", "shop", &spec)
}

impl Lab {
    /// The first line of the text at `span`.
    fn quote(&self, span: Span) -> &str {
        let place = self.sources.locate(span).unwrap();
        let line = self
            .text
            .lines()
            .nth(place.start.line as usize - 1)
            .unwrap();
        let rest = &line[place.start.column as usize - 1..];
        &rest[..rest.len().min((span.end - span.start) as usize)]
    }

    fn resource(&self, layer: Layer, name: &str) -> &Node {
        let mut all = self.translation.snapshot.layer(layer).iter();
        all.find(|node| layer.name_of(node) == name).unwrap()
    }

    fn origin(&self, resource: &Node, path: &str) -> &str {
        let (mut node, mut origin) = (resource, resource.origin);
        for step in path.split_terminator('.') {
            node = match step.parse::<usize>() {
                Ok(index) => &node.items()[index],
                Err(_) => node.get(step).unwrap(),
            };
            origin = node.origin.or(origin);
        }
        match origin {
            Origin::Written(span) => self.quote(span),
            Origin::Default(name) => name,
            Origin::Parent => "nothing",
        }
    }

    fn rule_fates(&self) -> Vec<String> {
        let fates = self.translation.fates.iter().filter_map(|fate| {
            let (Part::Rule { name, .. }, Some(place)) = (&fate.part, &fate.place) else {
                return None;
            };
            let outcome = match &fate.outcome {
                Outcome::LeftOut(reason) => reason.to_string(),
                other => format!("{other:?}"),
            };
            let line = format!("{} at {}: {outcome}", name.as_ref()?, place.position);
            (place.route_config == "9080").then_some(line)
        });
        fates.collect()
    }
}

#[test]
fn each_rule_has_a_fate_and_a_place() {
    let shop = |rules: &[&str]| vec![routing("shop", "hosts: [shop]", rules)];
    let cases = [
        (
            shop(&["name: a, match: [{uri: {prefix: /}}]", "name: b"]),
            [
                "a at 0: Applied",
                "b at 1: rule \"a\" comes first and matches every request",
            ],
        ),
        (
            shop(&["name: a, match: [{sourceLabels: {app: x}}]", "name: b"]),
            ["a at 0: its match is for another sender", "b at 0: Applied"],
        ),
        (
            shop(&[
                "name: a, match: [{port: 1}]",
                "name: b, match: [{port: 9080}]",
            ]),
            ["a at 0: its match is for another port", "b at 0: Applied"],
        ),
        (
            vec![
                routing("x", "hosts: [shop]", &["name: a"]),
                routing("z", "hosts: [shop]", &["name: b"]),
            ],
            [
                "a at 0: Applied",
                "b at 1: VirtualService default/x takes precedence for the host",
            ],
        ),
        (
            vec![
                routing("x", "hosts: ['*.local']", &["name: b"]),
                routing("z", "hosts: [shop]", &["name: a"]),
            ],
            [
                "a at 0: Applied",
                "b at 1: VirtualService default/z takes precedence for the host",
            ],
        ),
        (
            vec![
                routing("x", "hosts: [shop], gateways: [edge]", &["name: a"]),
                routing("z", "hosts: [shop], exportTo: [other]", &["name: b"]),
            ],
            [
                "b at 0: `exportTo` leaves out this proxy's namespace",
                "a at 0: `gateways` does not list `mesh`, so sidecars ignore it",
            ],
        ),
    ];
    for (resources, fates) in cases {
        assert_eq!(lab(&resources).rule_fates(), fates, "{resources:?}");
    }
}

#[test]
fn nodes_lead_back_to_their_fields() {
    let rule = "match: [{uri: {prefix: /a}, headers: {user: {exact: jo}}}], timeout: 2s, retries: {attempts: 3}";
    let lab = lab(&[
        routing("shop", "hosts: [shop]", &[rule]),
        shop_subsets("shop", "{name: v1, labels: {version: v1}}"),
    ]);
    let host = &lab.resource(Layer::Route, "9080").each("virtual_hosts")[0];
    let route = &host.each("routes")[0];
    let subset = format!("outbound|9080|v1|{SHOP}");
    let cases = [
        (
            lab.resource(Layer::Listener, "0.0.0.0_9080"),
            "",
            "{name: http, port: 9080}",
        ),
        (host, "", "shop"),
        (route, "match.prefix", "uri: {prefix: /a}"),
        (route, "match.headers.0", "user: {exact: jo}"),
        (route, "route.cluster", "destination: {host: shop}"),
        (route, "route.timeout", "timeout: 2s"),
        (route, "route.retry_policy.num_retries", "attempts: 3"),
        (
            route,
            "route.retry_policy.retry_on",
            "Istio's default retry policy",
        ),
        (
            lab.resource(Layer::Cluster, &subset),
            "name",
            "{name: v1, labels: {version: v1}}",
        ),
        (
            lab.resource(Layer::Endpoint, &subset),
            "endpoints.0.lb_endpoints.1",
            "apiVersion: apps/v1",
        ),
    ];
    for (node, path, origin) in cases {
        assert_eq!(lab.origin(node, path), origin, "{path}");
    }
}

#[test]
fn only_http_ports_share_a_listener() {
    let snapshot = lab(&[]).translation.snapshot;
    let names = |layer: Layer| -> Vec<_> {
        let all = snapshot.layer(layer).iter();
        all.map(|node| layer.name_of(node)).collect()
    };
    let listeners = [
        "0.0.0.0_80",
        "0.0.0.0_9080",
        "10.96.0.21_81",
        "10.96.0.21_82",
        "virtualOutbound",
        "virtualInbound",
    ];
    assert_eq!(names(Layer::Listener), listeners);
    assert_eq!(
        names(Layer::Route),
        ["80", "web.default.svc.cluster.local:81", "9080"]
    );
}

#[test]
fn the_copy_on_port_80_is_plumbing() {
    let lab = lab(&[shop_route("host: shop")]);
    let folded = |port| (lab.translation.plumbing).has_virtual_host(&format!("{SHOP}:{port}"));
    assert_eq!([80, 9080].map(folded), [true, false]);
}

#[test]
fn findings_say_what_happens_to_traffic() {
    let subsets = || shop_subsets("shop", "{name: v1, labels: {version: v1}}");
    let empty = shop_subsets("more", "{name: v2, labels: {version: v2}}");
    let cases = [
        (vec![shop_route("host: shop, subset: v1"), subsets()], ""),
        (
            vec![shop_route("host: shop, subset: v2"), subsets()],
            "IST0101 shop has no subset \"v2\" (only v1), so requests sent here get a 503 (NC: no such cluster)",
        ),
        (
            vec![shop_route("host: shp")],
            "IST0101 there is no Service shp.default.svc.cluster.local, so requests sent here get a 503 (NC: no such cluster)",
        ),
        (
            vec![shop_route("host: shop, subset: v2"), subsets(), empty],
            "IST0173 the subset \"v2\" selects no pod of shop, so requests sent to it get a 503 (UH: no healthy endpoint)",
        ),
        (
            vec![routing(
                "shop",
                "hosts: [shop]",
                &["name: all", "timeout: 1s"],
            )],
            "IST0130 rule 2 gets no traffic: rule \"all\" comes first and matches every request",
        ),
        (
            vec![routing(
                "shop",
                "hosts: [shop]",
                &["match: [{port: 1}]", "name: b"],
            )],
            "",
        ),
    ];
    for (resources, expected) in cases {
        let lab = lab(&resources);
        let found = lab.mesh.diagnostics().iter();
        let found: Vec<_> = found
            .map(|one| format!("{} {}", one.code, one.message))
            .collect();
        assert_eq!(found.join("\n"), expected);
    }
}

#[test]
fn a_pod_has_a_sidecar_unless_the_input_says_otherwise() {
    let cases = [
        ("", "", Role::Sidecar),
        ("sidecar.istio.io/inject: 'false'", "", Role::Plain),
        ("", "podIP: 10.0.0.1", Role::Plain),
        (
            "security.istio.io/tlsMode: istio",
            "podIP: 10.0.0.1",
            Role::Sidecar,
        ),
    ];
    for (labels, status, role) in cases {
        let pod = format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: p, labels: {{{labels}}}}}\n\
             spec: {{containers: [{{name: app}}]}}\nstatus: {{{status}}}"
        );
        assert_eq!(lab(&[pod]).mesh.pod("default", "p").unwrap().role, role);
    }
}

#[test]
fn a_route_brings_in_a_service_that_is_exported_elsewhere() {
    let lent = "apiVersion: v1\nkind: Service\nspec: {ports: [{name: http, port: 9080}]}\n\
                metadata: {name: lent, annotations: {networking.istio.io/exportTo: other}}";
    for (destination, visible) in [("host: shop", false), ("host: lent", true)] {
        let snapshot = lab(&[lent.into(), shop_route(destination)])
            .translation
            .snapshot;
        let mut names = snapshot
            .clusters
            .iter()
            .map(|one| Layer::Cluster.name_of(one));
        assert_eq!(names.any(|name| name.contains("|lent.")), visible);
    }
}
