//! DestinationRule settings that the recordings leave out.

use xds::{Layer, Node, Value};

use super::{Lab, SHOP, istio, lab};
use crate::{Outcome, translate_inbound};

const OPTIONS: &str = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";

fn rule(name: &str, fields: &str) -> String {
    istio("DestinationRule", name, &format!("host: shop, {fields}"))
}

fn policy(fields: &str) -> String {
    rule("shop", &format!("trafficPolicy: {{{fields}}}"))
}

fn mesh(settings: &str) -> String {
    let meta = "metadata: {name: istio, namespace: istio-system}";
    format!("apiVersion: v1\nkind: ConfigMap\n{meta}\ndata:\n  mesh: |\n    {settings}")
}

fn cluster<'a>(lab: &'a Lab, subset: &str) -> &'a Node {
    lab.resource(Layer::Cluster, &format!("outbound|9080|{subset}|{SHOP}"))
}

/// A line for each leaf, as `path=value`.
fn leaves(node: &Node, path: &str, lines: &mut Vec<String>) {
    match &node.value {
        Value::Fields(fields) if !fields.is_empty() => {
            for (name, field) in fields.iter() {
                leaves(field, &format!("{path}.{name}"), lines);
            }
        }
        Value::List(items) => items.iter().for_each(|item| leaves(item, path, lines)),
        Value::Fields(_) => lines.push(format!("{path}={{}}")),
        Value::Text(text) => lines.push(format!("{path}={text}")),
        other => lines.push(format!("{path}={other:?}")),
    }
}

/// Each line is the end of a leaf that the cluster has, or after `!` a part of none.
#[track_caller]
fn check(resources: &[String], subset: &str, expected: &[&str]) {
    let mut lines = Vec::new();
    leaves(cluster(&lab(resources), subset), "", &mut lines);
    for line in expected {
        let holds = match line.strip_prefix('!') {
            Some(part) => !lines.iter().any(|leaf| leaf.contains(part)),
            None => lines.iter().any(|leaf| leaf.ends_with(line)),
        };
        assert!(holds, "{line} in {lines:#?}");
    }
}

#[test]
fn policies_become_cluster_fields() {
    let cases: [(&str, &[&str]); 6] = [
        (
            "proxyProtocol: {version: V2}, tls: {mode: DISABLE}",
            &[
                ".transport_socket.typed_config.config.version=V2",
                "typed_config.transport_socket.name=envoy.transport_sockets.raw_buffer",
            ],
        ),
        (
            "proxyProtocol: {}",
            &[
                "matches.transport_socket.typed_config.config={}",
                "typed_config.transport_socket.name=envoy.transport_sockets.tls",
            ],
        ),
        (
            "tls: {mode: SIMPLE, caCertificates: /ca.pem, caCrl: /crl.pem, sni: a.example}",
            &["name=file-root:/ca.pem", "crl.filename=/crl.pem", "!auto_s"],
        ),
        (
            "tls: {mode: SIMPLE, credentialName: 'configmap://default/ca'}",
            &["name=configmap://default/ca-cacert", "auto_sni=Bool(true)"],
        ),
        (
            "loadBalancer: {warmup: {duration: 5s, minimumPercent: 0}}",
            &["min_weight_percent={}", "default_value=Float(1.0)"],
        ),
        (
            "connectionPool: {tcp: {idleTimeout: 0s}}",
            &[&format!(
                "{OPTIONS}.common_http_protocol_options.idle_timeout=Duration(0ns)"
            )],
        ),
    ];
    for (fields, expected) in cases {
        check(&[policy(fields)], "", expected);
    }
}

#[test]
fn mesh_settings_lie_beneath_a_policy() {
    check(&[mesh("enableAutoMtls: false")], "", &["!transport_socket"]);
    let upgrade = mesh("h2UpgradePolicy: UPGRADE");
    let refusal = policy("connectionPool: {http: {h2UpgradePolicy: DO_NOT_UPGRADE}}");
    check(&[upgrade.clone(), refusal], "", &["!http2"]);
    check(
        &[upgrade],
        "",
        &["http2_protocol_options={}", "alpn_protocols=h2"],
    );
    check(
        &[mesh("trustDomainAliases: [old]")],
        "",
        &["exact=spiffe://old/ns/default/sa/default"],
    );
}

#[test]
fn a_subset_of_a_passthrough_cluster_stays_one() {
    let subsets = "subsets: [{name: v1, trafficPolicy: {loadBalancer: {simple: RANDOM}}}]";
    let fields = format!("trafficPolicy: {{loadBalancer: {{simple: PASSTHROUGH}}}}, {subsets}");
    check(
        &[rule("shop", &fields)],
        "v1",
        &[".type=ORIGINAL_DST", "!RANDOM"],
    );
}

#[test]
fn an_inherited_setting_leads_to_the_policy_it_came_from() {
    let lab = lab(&[rule(
        "shop",
        "trafficPolicy: {connectionPool: {tcp: {maxConnections: 7}}, loadBalancer: {simple: RANDOM}}, \
         subsets: [{name: v1, trafficPolicy: {loadBalancer: {simple: LEAST_REQUEST}}}]",
    )]);
    for (path, origin) in [
        (
            "circuit_breakers.thresholds.0.max_connections",
            "maxConnections: 7",
        ),
        (
            "circuit_breakers.thresholds.0.max_retries",
            "Istio's default of no connection limits",
        ),
        ("lb_policy", "simple: LEAST_REQUEST"),
    ] {
        assert_eq!(lab.origin(cluster(&lab, "v1"), path), origin);
    }
}

#[test]
fn what_is_left_out_says_why() {
    let random = "trafficPolicy: {loadBalancer: {simple: RANDOM}}";
    let selector = "workloadSelector: {matchLabels: {app: other}}";
    let cases = [
        (
            vec![rule("a", random), rule("b", random)],
            "b: an older DestinationRule has a `trafficPolicy`",
        ),
        (
            vec![rule("a", selector)],
            "a: its `workloadSelector` does not pick this pod",
        ),
        (
            vec![policy("tls: {mode: MUTUAL, credentialName: cert}")],
            "shop: a sidecar reads `credentialName` only",
        ),
    ];
    for (resources, expected) in cases {
        let fates = lab(&resources).translation.fates;
        let reasons = fates.iter().filter_map(|fate| match &fate.outcome {
            Outcome::LeftOut(reason) => Some(format!("{}: {reason}", fate.resource.name)),
            _ => None,
        });
        let reasons: Vec<_> = reasons.collect();
        assert!(
            matches!(&reasons[..], [sole] if sole.starts_with(expected)),
            "{reasons:?}"
        );
    }
}

#[test]
fn a_server_heeds_a_rule_only_if_it_imports_its_own_service() {
    for (hosts, expected) in [("./*", 7), ("istio-system/*", u32::MAX)] {
        let lab = lab(&[
            policy("connectionPool: {tcp: {maxConnections: 7}}"),
            istio(
                "Sidecar",
                "all",
                &format!("egress: [{{hosts: ['{hosts}']}}]"),
            ),
        ]);
        let server = lab.mesh.pod("default", "shop-v1-0").unwrap();
        let clusters = translate_inbound(&lab.mesh, server).snapshot.clusters;
        let to_app = clusters
            .iter()
            .find(|it| Layer::Cluster.name_of(it) == "inbound|9080||");
        let limits = &to_app.unwrap().each("circuit_breakers.thresholds")[0];
        assert_eq!(limits.int("max_connections"), Some(expected.into()));
    }
}
