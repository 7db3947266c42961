//! Pinned checks hold whatever the seed, and coverage names the rules that they miss.

use serde_json::{Value, json};
use xdslab::{Lab, Request, Scenario};

const V1: &str = "outbound|80|v1|shop.default.svc.cluster.local";
const V2: &str = "outbound|80|v2|shop.default.svc.cluster.local";
const TO_V1: &str = "route: [{destination: {host: shop, subset: v1}}]";

fn scenario(rules: &[&str], broken: &[&str]) -> Scenario {
    let rules: Vec<_> = rules
        .iter()
        .map(|rule| format!("  - {{{rule}}}\n"))
        .collect();
    let text = format!(
        "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {{name: shop}}\n\
         spec:\n  hosts: [shop]\n  http:\n{}---\n\
         apiVersion: networking.istio.io/v1\nkind: DestinationRule\nmetadata: {{name: shop}}\n\
         spec: {{host: shop, subsets: [{{name: v1, labels: {{v: a}}}}, {{name: v2, labels: {{v: b}}}}]}}",
        rules.concat()
    );
    let mut scenario = Scenario::of_text("mesh.yaml", text);
    for app in broken {
        scenario
            .upstreams
            .insert(format!("default/{app}"), "status:500".parse().unwrap());
    }
    scenario
}

fn split(v1: u32, v2: u32) -> String {
    format!(
        "route: [{{destination: {{host: shop, subset: v1}}, weight: {v1}}}, \
         {{destination: {{host: shop, subset: v2}}, weight: {v2}}}]"
    )
}

fn lab(scenario: &Scenario) -> Lab {
    let mut lab = Lab::new();
    lab.load(scenario);
    lab
}

#[track_caller]
fn pins(rule: &str, broken: &[&str], count: u64, wanted: Value) {
    let mut scenario = scenario(&[rule], broken);
    let mut request = Request::get("http://shop/a");
    request.count = count;
    let mut lab = lab(&scenario);
    request.expect = lab.expectation(&request).unwrap();
    assert_eq!(Value::from(request.expect.clone()), wanted);
    for seed in 0..40 {
        scenario.seed = seed;
        lab.load(&scenario);
        assert_eq!(lab.send(&request).unwrap().mismatches(&request), []);
    }
}

#[test]
fn what_is_certain_is_pinned() {
    pins(
        &format!("name: all, {TO_V1}"),
        &[],
        1,
        json!({"status": 200, "route": "all", "cluster": V1}),
    );
    pins(
        TO_V1,
        &["shop-v1"],
        1,
        json!({"status": 500, "cluster": V1}),
    );
    pins(
        &split(1, 2),
        &[],
        1,
        json!({"status": 200, "shares": {V1: 33.33, V2: 66.67}}),
    );
    pins(
        &split(100, 0),
        &["shop-v2"],
        1,
        json!({"status": 200, "shares": {V1: 100}}),
    );
    pins(
        &split(75, 25),
        &[],
        20,
        json!({"statuses": {"200": 20}, "shares": {V1: 75, V2: 25}}),
    );
    pins(
        TO_V1,
        &[],
        20,
        json!({"statuses": {"200": 20}, "shares": {V1: 100}}),
    );
    let rewrite = format!("rewrite: {{uri: /b}}, {TO_V1}");
    pins(
        &rewrite,
        &[],
        1,
        json!({"status": 200, "cluster": V1, "upstream": {"path": "/ba"}}),
    );
    let moved = json!({"status": 301, "responseHeaders": {"location": "http://shop/b"}});
    pins("redirect: {uri: /b}", &[], 1, moved);
}

#[test]
fn what_depends_on_chance_is_not_pinned_however_rare() {
    pins(
        &split(90, 10),
        &["shop-v2"],
        1,
        json!({"shares": {V1: 90, V2: 10}}),
    );
    pins(
        &split(999_999, 1),
        &["shop-v2"],
        1,
        json!({"shares": {V1: 100, V2: 0}}),
    );
    pins(TO_V1, &["shop-v1-1"], 1, json!({"cluster": V1}));
    let retried = format!("retries: {{attempts: 3, retryOn: 5xx}}, {TO_V1}");
    pins(&retried, &["shop-v1-1"], 1, json!({"cluster": V1}));
    let fault =
        format!("fault: {{abort: {{httpStatus: 500, percentage: {{value: 0.001}}}}}}, {TO_V1}");
    pins(&fault, &[], 1, json!({"cluster": V1}));
}

#[test]
fn a_changed_weight_fails_its_share() {
    let mut request = Request::get("http://shop/");
    request
        .expect
        .insert("shares".into(), json!({V1: 75.0, V2: 25}));
    let failures = |rule: &str| {
        let outcome = lab(&scenario(&[rule], &[])).send(&request).unwrap();
        let got = outcome.mismatches(&request).into_iter().map(|it| it.got);
        Value::from_iter(got)
    };
    assert_eq!(failures(&split(3, 1)), json!([]));
    assert_eq!(failures(&split(74, 26)), json!([74, 26]));
    assert_eq!(failures(TO_V1), json!([100, 0]));
}

#[test]
fn live_rules_are_gaps_until_their_requests_are_checks() {
    let rules = [
        format!("name: api, match: [{{uri: {{prefix: /api}}}}], {TO_V1}"),
        format!("name: dead, match: [{{uri: {{exact: /api/old}}}}], {TO_V1}"),
        format!("name: two, match: [{{uri: {{exact: /x}}}}, {{uri: {{exact: /y}}}}], {TO_V1}"),
        format!("name: rest, {TO_V1}"),
        format!("name: dropped, {TO_V1}"),
    ];
    let mut lab = lab(&scenario(&rules.each_ref().map(String::as_str), &[]));
    let mut checks = vec![lab.send(&Request::get("http://shop/api")).unwrap()];
    let coverage = lab.coverage(&Vec::from_iter(&checks));
    assert_eq!(coverage.to_string(), "Checks reach 1 of 3 rules.");
    let gaps: Vec<_> = coverage
        .gaps
        .iter()
        .map(|gap| (&*gap.rule, gap.line))
        .collect();
    assert_eq!(
        gaps,
        [
            ("rule \"two\" of shop:80", 9),
            ("rule \"rest\" of shop:80", 10)
        ]
    );
    for gap in coverage.gaps {
        checks.push(lab.send(&gap.request.unwrap()).unwrap());
    }
    assert_eq!(
        lab.coverage(&Vec::from_iter(&checks)).to_string(),
        "Checks reach all 3 rules."
    );
}

#[test]
fn the_examples_pinned_afresh_pass_under_other_seeds() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples");
    for file in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let mut scenario = Scenario::read(&text).unwrap();
        let mut lab = lab(&scenario);
        for request in &mut scenario.requests {
            request.count = request.count.min(20);
            request.expect = lab.expectation(request).unwrap();
        }
        for seed in 2..8 {
            scenario.seed = seed;
            lab.load(&scenario);
            for request in &scenario.requests {
                let mismatches = lab.send(request).unwrap().mismatches(request);
                assert_eq!(mismatches, [], "{}: {}", scenario.title, request.url);
            }
        }
    }
}
