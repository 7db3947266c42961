//! What leads back to itself ends, with a finding.

use serde_json::{Value, json};

use crate::{ANALYZE, GATEWAY_HOST, check, gateway, resource, run, to};

const OUTSIDE: &[&str] = &["request", "http://a.example.com/", "-f", "-"];

fn bound(gateways: &[&str], http: Value) -> String {
    let spec = json!({"hosts": ["a.example.com"], "gateways": gateways, "http": http});
    gateway() + &resource("VirtualService", "a", spec)
}

#[test]
fn delegates_cannot_form_a_cycle() {
    let delegating = |name, hosts: &[&str], next| {
        let spec = json!({"hosts": hosts, "http": [{"delegate": {"name": next}}]});
        resource("VirtualService", name, spec)
    };
    let cycle =
        delegating("a", &["a"], "b") + &delegating("b", &[], "c") + &delegating("c", &[], "b");
    check(ANALYZE, &cycle, 1, "cannot delegate further");
    check(
        ANALYZE,
        &delegating("a", &["a"], "a"),
        0,
        "dropped-delegation",
    );
}

#[test]
fn a_gateway_routes_to_itself() {
    let input = bound(&["door"], json!([{"route": to(GATEWAY_HOST)}]));
    check(ANALYZE, &input, 1, "[routing-loop]");
    check(OUTSIDE, &input, 1, "The routes form a loop");
}

#[test]
fn one_rule_serves_the_sidecars_and_their_egress_gateway() {
    let port = json!({"name": "http", "number": 80, "protocol": "HTTP"});
    let entry = json!({"hosts": ["a.example.com"], "resolution": "DNS", "ports": [port]});
    let egress = "istio-egressgateway.istio-system.svc.cluster.local";
    let input = bound(&["mesh", "door"], json!([{"route": to(egress)}]));
    let input =
        input.replace("ingressgateway", "egressgateway") + &resource("ServiceEntry", "a", entry);
    check(ANALYZE, &input, 1, "[routing-loop]");
    check(OUTSIDE, &input, 1, "The routes form a loop");
}

#[test]
fn a_second_pass_with_another_path_is_no_loop() {
    let again = json!({"match": [{"uri": {"exact": "/"}}], "rewrite": {"uri": "/b"}, "route": to(GATEWAY_HOST)});
    let (status, said) = run(
        OUTSIDE,
        &bound(&["door"], json!([again, {"route": to("b")}])),
    );
    assert!(status == Some(0) && said.starts_with("200"), "{said}");
}

#[test]
fn retries_and_mirrors_stop_multiplying() {
    let pass = |i: usize, field: &str, value: &Value| {
        let (path, next) = (format!("/{i}"), format!("/{}", i + 1));
        json!({"match": [{"uri": {"exact": path}}], "rewrite": {"uri": next}, "route": to(GATEWAY_HOST), field: value})
    };
    let retries = json!({"attempts": 50, "retryOn": "5xx"});
    let failure = json!({"directResponse": {"status": 503}});
    let mirrors = crate::many(50, |_| to(GATEWAY_HOST)[0].clone());
    for (field, value) in [("retries", retries), ("mirrors", mirrors)] {
        let rules = (0..8).map(|i| pass(i, field, &value));
        let input = bound(&["door"], rules.chain([failure.clone()]).collect());
        let (_, said) = run(&["request", "http://a.example.com/0", "-f", "-"], &input);
        assert!(said.contains("stopped after 2000 calls"), "{said}");
    }
}
