//! Pushes: their timing, order and answers.

use xdslab::explain::Story;

use super::*;

const V1: [&str; 2] = ["dr1", "vs1"];
const V2: [&str; 2] = ["dr2", "vs2"];

const BAD_REGEX: &str = r#"{configPatches: [{applyTo: HTTP_ROUTE, match: {context: SIDECAR_OUTBOUND},
  patch: {operation: INSERT_FIRST, value: {match: {safe_regex: {regex: "(("}}, direct_response: {status: 418}}}}]}"#;

fn steps(start: &[&str], steps: &str) -> Scenario {
    scenario(start, &[], &format!("{{steps: [{steps}]}}"))
}

fn cause_of(scenario: &Scenario, number: usize) -> String {
    let mut run = Run::start(scenario).unwrap();
    let outcome = run.trace(number).unwrap();
    Story::of(&outcome, run.lab()).diagnosis.unwrap().cause
}

#[test]
fn changes_within_the_debounce_share_a_push_in_either_order() {
    for (list, sent) in [
        ("{at: 500ms, apply: [dr2, vs2]}", 610),
        ("{at: 500ms, apply: [vs2, dr2]}", 610),
        ("{at: 500ms, apply: [dr2]}, {at: 590ms, apply: [vs2]}", 700),
    ] {
        let run = run(&steps(&V1, list));
        assert_eq!(pushed(&run, CLIENT), "CDS EDS LDS RDS EDS", "{list}");
        assert_eq!(run.pushes()[0].sent, ms(sent), "{list}");
    }
}

#[test]
fn endless_changes_put_a_push_off_only_so_long() {
    let change = |n: u64| format!("{{at: {}ms, apply: [vs{}]}}", n * 50, 1 + n % 2);
    let list: Vec<_> = (0..20).map(change).collect();
    let rollout = format!(
        "{{delays: {{debounceMax: 300ms}}, steps: [{}]}}",
        list.join(",")
    );
    assert_eq!(run(&scenario(&V2, &[], &rollout)).pushes()[0].sent, ms(310));
}

#[test]
fn a_push_waits_for_no_ack_and_a_new_cluster_s_endpoints_come_last() {
    let mut pushes = run(&steps(&V1, "{at: 500ms, apply: [dr2, vs2]}")).pushes();
    pushes.retain(|it| it.pod.as_ref().unwrap().name == "client");
    let [cds, eds, _, rds, late] = &pushes[..] else {
        panic!("{pushes:?}")
    };
    assert!(Some(rds.sent) < cds.answered);
    assert!(eds.changed.is_empty() && eds.asked.is_none());
    assert_eq!(
        late.changed,
        ["outbound|80|v2|reviews.default.svc.cluster.local"]
    );
    assert!(late.asked > cds.applied && late.applied > rds.applied);
}

#[test]
fn a_change_sends_only_the_types_that_it_touches() {
    let deny = istio("AuthorizationPolicy", "a", "{rules: [{}]}");
    for (step, wanted) in [
        ("apply: [vs1]", "CDS LDS RDS"),
        ("apply: [policy]", "LDS"),
        ("pod: default/reviews-v2-0, ready: false", "EDS"),
        ("apply: [vs2]", ""),
    ] {
        let rollout = format!("{{steps: [{{at: 500ms, {step}}}]}}");
        let run = run(&scenario(&V2, &[("policy", &deny)], &rollout));
        assert_eq!(pushed(&run, CLIENT), wanted, "{step}");
        assert_no_failure(&run);
    }
}

#[test]
fn a_subset_and_its_route_together_fail_while_the_cluster_warms() {
    let scenario = steps(&V1, "{at: 500ms, apply: [dr2, vs2]}");
    let run = run(&scenario);
    let [window] = &run.windows()[..] else {
        panic!("{}", run.to_json())
    };
    assert!((ms(23)..=ms(33)).contains(&(window.to - window.from)));
    assert_eq!(window.flags, [("NC".to_owned(), window.requests)]);
    assert_eq!(run.to_json()["statuses"]["503"], window.requests);
    assert!(cause_of(&scenario, window.first).contains("still warming"));
    assert_eq!(result_at(&scenario, 700)["status"], 200);
}

#[test]
fn the_window_is_about_one_round_trip() {
    let failed = |delays: &str| {
        let rollout = format!("{{delays: {delays}, steps: [{{at: 0s, apply: [dr2, vs2]}}]}}");
        run(&scenario(&V1, &[], &rollout)).windows()[0].requests
    };
    assert_eq!(failed("{network: 60ms}") - failed("{network: 10ms}"), 100);
    assert!(failed("{network: 100us, warming: 1ms}") <= 5);
}

#[test]
fn removing_both_together_fails_until_the_routes_arrive() {
    let scenario = steps(&V2, "{at: 500ms, apply: [vs1, dr1]}");
    let run = run(&scenario);
    assert_eq!(pushed(&run, CLIENT), "CDS EDS LDS RDS");
    assert_eq!(run.to_json()["flags"], json!({"NC": 3}));
    assert!(cause_of(&scenario, run.windows()[0].first).contains("has been removed"));
}

#[test]
fn two_changes_in_the_right_order_fail_nothing() {
    let two = |start: &[&str], first: &str, second: &str| {
        let list = format!("{{at: 300ms, apply: [{first}]}}, {{at: 1s, apply: [{second}]}}");
        run(&steps(start, &list))
    };
    assert_no_failure(&two(&V1, "dr2", "vs2"));
    assert_no_failure(&two(&V2, "vs1", "dr1"));
    assert!(two(&V2, "dr1", "vs1").windows()[0].requests > 700);
}

#[test]
fn a_bad_envoy_filter_holds_back_later_changes_until_it_is_deleted() {
    let filter = istio("EnvoyFilter", "bad", BAD_REGEX);
    let rollout = "{steps: [{at: 100ms, apply: [filter]}, {at: 600ms, apply: [vs2]},
        {at: 1200ms, delete: [EnvoyFilter/default/bad]}]}";
    let scenario = scenario(&["dr2", "vs1"], &[("filter", &filter)], rollout);
    let rejected = |millis| counted(&run_to(&scenario, millis), &["rds.", "update_rejected"]);
    assert_eq!([rejected(100), rejected(500), rejected(1100)], [0, 1, 2]);
    let stuck = run_to(&scenario, 1100);
    assert_eq!(pushed(&stuck, CLIENT), "CDS EDS LDS RDS! CDS LDS RDS!");
    assert_eq!(status(&stuck, CLIENT)["RDS"], "ERROR");
    assert_eq!(status(&stuck, CLIENT)["LDS"], "SYNCED");
    let cluster = |millis| result_at(&scenario, millis)["cluster"].to_string();
    assert!(cluster(1100).contains("|v1|") && cluster(1400).contains("|v2|"));
    let run = run(&scenario);
    assert_eq!(status(&run, CLIENT)["RDS"], "SYNCED");
    assert_no_failure(&run);
}

#[test]
fn a_proxy_is_stale_until_its_answer_is_back() {
    let scenario = steps(&V2, "{at: 500ms, apply: [vs1]}");
    let states = |millis| status(&run_to(&scenario, millis), CLIENT);
    let synced = json!({"CDS": "SYNCED", "LDS": "SYNCED", "EDS": "SYNCED", "RDS": "SYNCED", "ECDS": "IGNORED"});
    assert_eq!([states(609), states(640)], [synced.clone(), synced]);
    assert_eq!(
        [&states(625)["RDS"], &states(625)["EDS"]],
        ["STALE", "SYNCED"]
    );
}

#[test]
fn a_gateway_without_routes_ignores_rds() {
    let servers = "{selector: {istio: ingressgateway},
        servers: [{port: {number: 80, name: http, protocol: HTTP}, hosts: ['*']}]}";
    let gateway = istio("Gateway", "door", servers);
    let rollout = "{steps: [{at: 500ms, apply: [gateway]}]}";
    let scenario = scenario(&V1, &[("gateway", &gateway)], rollout);
    let senders = run_to(&scenario, 0).lab().senders();
    let name = senders.iter().find(|it| it.contains("gateway")).unwrap();
    let rds = |millis| status(&run_to(&scenario, millis), name)["RDS"].clone();
    let mut states: Vec<_> = (600..680).step_by(2).map(rds).collect();
    states.dedup();
    assert_eq!(states, ["IGNORED", "NOT SENT", "STALE", "SYNCED"]);
    assert_eq!(pushed(&run(&scenario), CLIENT), "");
}

#[test]
fn a_plugin_s_settings_come_by_ecds() {
    let plugin = "apiVersion: extensions.istio.io/v1alpha1\nkind: WasmPlugin\nmetadata: {name: a}
spec: {url: 'oci://example.test/a'}";
    let rollout = "{steps: [{at: 500ms, apply: [plugin]}]}";
    let run = run(&scenario(&V1, &[("plugin", plugin)], rollout));
    assert_eq!(pushed(&run, CLIENT), "LDS ECDS");
    assert_eq!(status(&run, CLIENT)["ECDS"], "SYNCED");
}
