//! Findings on traffic: each is borne out by its request, and gone once its fix is made.

use xdslab::{Lab, Level, Problem, Scenario};

const WORLD: &str = "\
{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {containers: [{name: app}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: shop}, ports: [{name: http, port: 80}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: shop-a, labels: {app: shop, version: v1}}, spec: {containers: [{name: app}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: shop-b, labels: {app: shop, version: v2}}, spec: {containers: [{name: app}]}}
";
const TO_SHOP: &str = "route: [{destination: {host: shop}}]";
const TO_V2: &str = "route: [{destination: {host: shop, subset: v2}}]";
const SUBSETS: &str =
    "subsets: [{name: v1, labels: {version: v1}}, {name: v2, labels: {version: v2}}]";
const STRICT: &str = "{apiVersion: security.istio.io/v1, kind: PeerAuthentication, metadata: {name: all}, spec: {mtls: {mode: STRICT}}}\n";
const GATEWAY: &str = "{apiVersion: networking.istio.io/v1, kind: Gateway, metadata: {name: door, namespace: edge}, spec: {selector: {istio: ingressgateway}, servers: [{port: {number: 80, name: http, protocol: HTTP}, hosts: ['*']}]}}\n";

fn istio(kind: &str, name: &str, spec: &str) -> String {
    let spec = spec.replace('\n', "\n  ");
    let version = if kind == "EnvoyFilter" {
        "v1alpha3"
    } else {
        "v1"
    };
    format!(
        "apiVersion: networking.istio.io/{version}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: # kept\n  {spec}\n"
    )
}

fn routes(rules: &[&str]) -> String {
    let rules: Vec<_> = rules
        .iter()
        .map(|it| format!("- {{{it}}} # kept"))
        .collect();
    istio(
        "VirtualService",
        "shop",
        &format!("hosts: [shop]\nhttp:\n{}", rules.join("\n")),
    )
}

fn bound(gateway: &str, rule: &str) -> String {
    routes(&[rule]) + &format!("  gateways:\n  - {gateway} # kept\n")
}

fn policy(name: &str, spec: &str) -> String {
    istio("DestinationRule", name, &format!("host: shop\n{spec}"))
}

fn service(name: &str, spec: &str) -> String {
    format!("apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n")
}

fn load(text: &str) -> Lab {
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", text));
    lab
}

fn mesh(resources: &[&str]) -> String {
    format!("{WORLD}---\n{}", resources.join("---\n"))
}

#[track_caller]
fn only(lab: &Lab, code: &str) -> Problem {
    let all = lab.analyze();
    let found: Vec<_> = all.iter().filter(|it| it.code == code).collect();
    assert_eq!(found.len(), 1, "{code} among {all:?}");
    found[0].clone()
}

/// The finding's request comes out with `shown` in its result.
#[track_caller]
fn shows(resources: &[&str], code: &str, shown: &str) {
    let mut lab = load(&mesh(resources));
    let request = only(&lab, code).witness.expect("a request");
    let result = serde_json::to_string(&lab.send(&request).unwrap()).unwrap();
    assert!(result.contains(shown), "{shown} in {result}");
}

#[track_caller]
fn fixes(resources: &[&str], code: &str, title: &str) {
    let text = mesh(resources);
    let lab = load(&text);
    let (offered, files) = lab.fixed(&only(&lab, code)).expect("a fix");
    assert_eq!(offered, title);
    let fixed = &files[0].text;
    assert_eq!(
        fixed.matches("# kept").count(),
        text.matches("# kept").count()
    );
    let after = load(fixed).analyze();
    let is_left = |it: &&Problem| it.code == code || it.level == Level::Error;
    assert_eq!(after.iter().find(is_left), None, "in {fixed}");
}

#[track_caller]
fn says(resources: &[&str], code: &str, part: &str) {
    let message = only(&load(&mesh(resources)), code).message;
    assert!(message.contains(part), "{message}");
}

#[track_caller]
fn is_quiet(resources: &[&str]) {
    assert_eq!(load(&mesh(resources)).problems(), []);
}

#[test]
fn a_dead_rule_is_moved() {
    let cart = &format!("match: [{{uri: {{regex: '/api/c.*'}}}}], {TO_SHOP}");
    let api = "match: [{uri: {prefix: /api}}], directResponse: {status: 201}";
    fixes(
        &[&routes(&[TO_SHOP, cart])],
        "IST0130",
        "Move it above rule 1",
    );
    fixes(
        &[&routes(&[api, cart, TO_SHOP])],
        "IST0130",
        "Move it above rule 1",
    );
}

#[test]
fn what_is_missing_is_added() {
    let v1 = &policy(
        "shop",
        "subsets:\n- name: v1 # kept\n  labels:\n    version: v1",
    );
    shows(&[&routes(&[TO_V2]), v1], "IST0101", "NC");
    fixes(&[&routes(&[TO_V2]), v1], "IST0101", "Add the subset v2");
    fixes(&[&routes(&[TO_V2])], "IST0101", "Add a DestinationRule");
    let to_cart = &routes(&["route: [{destination: {host: cart}}]"]);
    fixes(&[to_cart], "IST0101", "Add the Service cart");
    let cart = &service(
        "cart",
        "selector: {app: cart}, ports: [{name: http, port: 80}]",
    );
    shows(&[to_cart, cart], "no-endpoints", "UH");
    fixes(&[to_cart, cart], "no-endpoints", "Add the Deployment cart");
    let v3 = &policy("shop", "subsets: [{name: v3, labels: {version: v3}}]");
    fixes(&[v3], "IST0173", "Add the Deployment shop-v3");
}

#[test]
fn a_slip_is_respelt() {
    for (to, code, meant) in [
        ("'shpo'", "IST0101", "shop"),
        ("shop.default", "IST0101", "shop.default.svc.cluster.local"),
        ("shop, port: {number: 8080}", "IST0101", "80"),
        ("shop, subest: v1", "IST0106", "subset"),
    ] {
        let rule = format!("route: [{{destination: {{host: {to}}}}}]");
        fixes(
            &[&routes(&[&rule]), &policy("shop", SUBSETS)],
            code,
            &format!("Change to {meant}"),
        );
    }
    let balancer = &policy("shop", "trafficPolicy: {loadBalancer: {simple: RANDON}}");
    fixes(&[balancer], "IST0106", "Change to RANDOM");
}

#[test]
fn gateways_are_mended() {
    fixes(
        &[GATEWAY, &bound("door", TO_SHOP)],
        "IST0101",
        "Change to edge/door",
    );
    fixes(
        &[GATEWAY, &bound("edge/door", TO_SHOP)],
        "gateways-only",
        "Add mesh to gateways",
    );
}

#[test]
fn routes_that_lead_nowhere() {
    let to = |host: &str| routes(&[&format!("route: [{{destination: {{host: {host}}}}}]")]);
    let other_port = &service(
        "cart",
        "selector: {app: shop}, ports: [{name: http, port: 81}]",
    );
    shows(&[&to("cart"), other_port], "no-cluster", "NC");
    fixes(&[&to("cart"), other_port], "no-cluster", "Send to port 81");
    let alias = &service("far", "type: ExternalName, externalName: example.com");
    shows(&[&to("far"), alias], "no-cluster", "NC");
    let private = &policy("shop", &format!("exportTo: [.]\n{SUBSETS}"));
    shows(
        &[GATEWAY, &bound("edge/door", TO_V2), private],
        "no-cluster",
        "NC",
    );
    is_quiet(&[&routes(&[TO_V2]), private]);
    let unnamed = &service(
        "cart",
        "selector: {app: shop}, ports: [{name: http, port: 80, targetPort: web}]",
    );
    shows(&[&to("cart"), unnamed], "no-endpoints", "UH");
}

#[test]
fn tls_that_the_server_refuses() {
    let plain = &policy("shop", "trafficPolicy: {tls: {mode: DISABLE}}");
    shows(&[plain, STRICT], "tls-clash", "UC");
    fixes(&[plain, STRICT], "tls-clash", "Change to ISTIO_MUTUAL");
    let mutual = &policy("shop", "trafficPolicy: {tls: {mode: ISTIO_MUTUAL}}");
    shows(
        &[mutual, &STRICT.replace("STRICT", "DISABLE")],
        "tls-clash",
        "UF",
    );
    is_quiet(&[plain]);
    is_quiet(&[mutual, STRICT]);
}

#[test]
fn rewrites_that_mangle_slashes() {
    let rewrite = |prefix: &str, new: &str| {
        let rule =
            format!("match: [{{uri: {{prefix: {prefix}}}}}], rewrite: {{uri: {new}}}, {TO_SHOP}");
        routes(&[&rule, TO_SHOP])
    };
    shows(&[&rewrite("/api", "/")], "rewrite-slash", "\"//a\"");
    fixes(
        &[&rewrite("/api", "/")],
        "rewrite-slash",
        "Match /api/ first",
    );
    shows(&[&rewrite("/api/", "/v2")], "rewrite-slash", "\"/v2a\"");
    fixes(
        &[&rewrite("/api/", "/v2")],
        "rewrite-slash",
        "Change to /v2/",
    );
    is_quiet(&[&rewrite("/api", "/v2")]);
}

#[test]
fn settings_that_defeat_each_other() {
    let retry = |timeout: &str| {
        routes(&[&format!(
            "timeout: {timeout}, retries: {{attempts: 3, perTryTimeout: 2s}}, {TO_SHOP}"
        )])
    };
    says(&[&retry("2s")], "retries-cut-short", "is never retried");
    says(&[&retry("3s")], "retries-cut-short", "only 1 of its 3");
    is_quiet(&[&retry("8s")]);

    let sticky = "trafficPolicy: {loadBalancer: {consistentHash: {httpHeaderName: user}}}";
    let hashed = &policy("shop", &format!("{sticky}\n{SUBSETS}"));
    let split = "route: [{destination: {host: shop, subset: v1}, weight: 50}, {destination: {host: shop, subset: v2}, weight: 50}]";
    says(
        &[hashed, &routes(&[split])],
        "split-affinity",
        "back and forth",
    );
    is_quiet(&[hashed, &routes(&[TO_V2])]);
    says(
        &[hashed, &policy("zoo", sticky)],
        "lost-policy",
        "DestinationRule default/shop",
    );

    let database = &service(
        "db",
        "selector: {app: shop}, ports: [{name: tcp, port: 80}]",
    );
    says(
        &[database, &routes(&[TO_SHOP]).replace("[shop]", "[db]")],
        "http-on-tcp-port",
        "plain TCP",
    );

    let patch = "configPatches: [{applyTo: CLUSTER, patch: {operation: MERGE, value: {connect_timeout: 1s}}}]";
    says(
        &[&istio("EnvoyFilter", "all, namespace: istio-system", patch)],
        "mesh-wide-filter",
        "throughout",
    );
    let local = load(&mesh(&[&istio("EnvoyFilter", "here", patch)])).problems();
    assert!(local.iter().all(|it| it.code != "mesh-wide-filter"));
}

#[test]
fn a_rule_under_a_shorter_prefix_can_be_moved_up() {
    let rule =
        |name: &str| format!("name: {name}, match: [{{uri: {{prefix: /{name}}}}}], {TO_SHOP}");
    let rules = routes(&[&rule("api"), &rule("api2")]);
    fixes(&[&rules], "IST0130", "Move it above rule \"api\"");
}
