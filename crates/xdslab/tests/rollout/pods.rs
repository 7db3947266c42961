//! Pods that come and go, with istiod up or down.

use source::Order;

use super::*;

fn deployment(name: &str, app: &str, replicas: u32) -> String {
    let labels = format!("{{app: {app}, version: v1}}");
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}
spec: {{replicas: {replicas}, selector: {{matchLabels: {labels}}},
  template: {{metadata: {{labels: {labels}}}, spec: {{containers: [{{name: app, image: a}}]}}}}}}\n"
    )
}

/// `old` has two pods from the start, and `new` would add one, whose name sorts before theirs.
fn cluster(others: u32, steps: &str) -> Scenario {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: reviews}
spec: {selector: {app: reviews}, ports: [{name: http, port: 80}]}\n";
    let old = deployment("old", "reviews", 2);
    let start = [service, &old, &deployment("other", "other", others)].join("---\n");
    let more = [
        ("start", &*start),
        ("new", &deployment("a-new", "reviews", 1)),
    ];
    let rollout = format!("{{delays: {{termination: 500ms}}, steps: [{steps}]}}");
    scenario(&["start", "dr1", "vs1"], &more, &rollout)
}

/// The apps that answer the requests from this time on.
fn apps_at(scenario: &Scenario, millis: usize) -> Vec<String> {
    let mut run = Run::start(scenario).unwrap();
    let app = |number| run.trace(number).unwrap().to_json()["app"].to_string();
    let mut apps: Vec<_> = (millis..millis + 30).map(app).collect();
    apps.order_by(Ord::cmp);
    apps.dedup();
    let name = |it: &String| it.trim_matches('"').replace("default/", "");
    apps.iter().map(name).collect()
}

#[test]
fn the_last_pod_s_readiness_arrives_about_120_ms_later() {
    let steps =
        "{at: 500ms, pod: default/old, ready: false}, {at: 1s, pod: default/old, ready: true}";
    let run = run(&cluster(0, steps));
    assert_eq!(pushed(&run, CLIENT), "EDS EDS");
    let wanted = json!([{"from": "621ms", "to": "1120ms", "flags": {"UH": 500}, "requests": 500}]);
    assert_eq!(run.to_json()["windows"], wanted);
}

#[test]
fn a_new_pod_gets_traffic_once_it_has_its_configuration() {
    let scenario = cluster(0, "{at: 500ms, apply: [new]}");
    let run = run(&scenario);
    let asked_for = run.pushes().into_iter().filter(|it| it.asked.is_some());
    let types: Vec<_> = asked_for.map(|it| it.xds_type.name()).collect();
    assert_eq!(types, ["CDS", "EDS", "LDS", "RDS"]);
    assert_no_failure(&run);
    assert_eq!(retried(run.requests()), 0);
    assert_eq!(apps_at(&scenario, 600), ["old-0", "old-1"]);
    assert_eq!(apps_at(&scenario, 900), ["a-new-0", "old-0", "old-1"]);
}

#[test]
fn without_istiod_traffic_goes_on_and_a_new_pod_gets_none() {
    let steps = "{at: 100ms, istiod: down}, {at: 200ms, apply: [new]}, {at: 1200ms, istiod: up}";
    let scenario = cluster(0, steps);
    let down = run_to(&scenario, 1199);
    assert!(down.pushes().is_empty());
    assert_eq!(down.to_json()["proxyStatus"], json!({}));
    assert_eq!(apps_at(&scenario, 1100), ["old-0", "old-1"]);
    assert_eq!(apps_at(&scenario, 1900), ["a-new-0", "old-0", "old-1"]);
    let run = run(&scenario);
    assert_no_failure(&run);
    assert_eq!(status(&run, "default/a-new-0")["RDS"], "SYNCED");
}

#[test]
fn a_dead_pod_gets_requests_until_istiod_says_otherwise() {
    let dies = "{at: 500ms, pod: default/old-0, alive: false}";
    let told = run(&cluster(0, dies));
    assert!(retried(&told.requests()[500..621]) > 20);
    assert_eq!(retried(&told.requests()[621..]), 0);
    assert_eq!(status(&told, "default/old-0"), Value::Null);
    let untold = run(&cluster(0, &format!("{{at: 0s, istiod: down}}, {dies}")));
    assert!(retried(&untold.requests()[1900..]) > 20);
}

#[test]
fn a_deleted_pod_serves_until_its_grace_ends() {
    let steps = "{at: 0s, apply: [new]}, {at: 600ms, delete: [Deployment/default/old]}";
    let told = run(&cluster(0, steps));
    assert_no_failure(&told);
    assert_eq!(retried(told.requests()), 0);
    let untold = run(&cluster(
        0,
        &format!("{steps}, {{at: 590ms, istiod: down}}"),
    ));
    assert_eq!(retried(&untold.requests()[..1100]), 0);
    assert!(retried(&untold.requests()[1100..]) > 100);
}

#[test]
fn a_sender_that_restarts_needs_istiod() {
    let restart = "{at: 500ms, restart: default/client}";
    let windows = run(&cluster(0, restart)).windows();
    assert!(windows.len() == 1 && windows[0].to < ms(700), "{windows:?}");
    let alone = run(&cluster(0, &format!("{{at: 0s, istiod: down}}, {restart}")));
    assert_eq!(alone.to_json()["statuses"], json!({"200": 500, "0": 1500}));
}

#[test]
fn a_proxy_that_is_first_met_late_has_lived_through_it_all() {
    let steps = "{at: 0s, apply: [dr2]}, {at: 200ms, istiod: down}, {at: 300ms, apply: [dr1]}";
    let run = run(&cluster(30, steps));
    assert_eq!(pushed(&run, "default/other-0"), "");
    let stats = run.lab().stats(Some("default/other-0")).unwrap();
    assert!(stats.contains(&("cluster_manager.cds.update_success".to_owned(), 2)));
    assert_eq!(pushed(&run, "default/other-0"), pushed(&run, CLIENT));
}
