use super::*;

const FULL: &str = r#"
version: 1
title: Jason gets v2
notes: Some *Markdown*.
files:
  - {name: mesh.yaml, text: "a: b"}
  - ../routes.yaml
from: default/client
seed: "18446744073709551615"
assume: false
upstreams: {default/a: "delay:1m0.5s", "10.0.0.1:80": "status:503"}
requests:
  - url: http://reviews:9080/
    after: 30s
    method: POST
    headers: {b: "1", a: "2"}
    from: other/web
    count: 5
    expect: {statuses: {200: 5}}
  - {url: "http://a", headers: [[a, x], [a, z]]}
baseline: [old.yaml]
"#;

#[test]
fn every_field_is_read_and_written_back() {
    let scenario = Scenario::read(FULL).unwrap();
    let json = serde_json::to_string(&scenario).unwrap();
    let wanted = concat!(
        r#"{"version":1,"title":"Jason gets v2","notes":"Some *Markdown*.","#,
        r#""files":[{"name":"mesh.yaml","text":"a: b"},"../routes.yaml"],"#,
        r#""from":"default/client","seed":"18446744073709551615","assume":false,"#,
        r#""upstreams":{"10.0.0.1:80":"status:503","default/a":"delay:60500ms"},"#,
        r#""requests":[{"url":"http://reviews:9080/","after":"30s","method":"POST","#,
        r#""headers":{"b":"1","a":"2"},"from":"other/web","count":5,"#,
        r#""expect":{"statuses":{"200":5}}},"#,
        r#"{"url":"http://a","headers":[["a","x"],["a","z"]]}],"baseline":["old.yaml"]}"#,
    );
    assert_eq!(json, wanted);
    assert_eq!(Scenario::read(&json).unwrap(), scenario);
    assert_eq!(serde_json::from_str::<Scenario>(&json).unwrap(), scenario);
}

#[test]
fn a_rollout_survives_a_link_and_a_file() {
    let text = "
version: 1
files: []
rollout:
  rate: 50
  delays: {network: 2500us}
  steps:
    - {at: 500ms, apply: [a.yaml], delete: [Service/default/a]}
    - {at: 1s, istiod: down}
    - {at: 1s, pod: default/a, ready: false, alive: true, restart: default/b}
";
    let scenario = Scenario::read(text).unwrap();
    let rollout = scenario.rollout.as_ref().unwrap();
    assert_eq!(rollout.delays.network.as_micros(), 2500);
    assert_eq!(rollout.steps[1].istiod, Some(Istiod::Down));
    assert_eq!(Scenario::read(&scenario.to_yaml()).unwrap(), scenario);
    let link = scenario.to_link().unwrap();
    assert_eq!(Scenario::from_link(&link).unwrap(), scenario);
}

#[test]
fn defaults_are_not_written() {
    let json = serde_json::to_string(&Scenario::default()).unwrap();
    assert_eq!(json, r#"{"version":1,"files":[]}"#);
    assert_eq!(Scenario::read(&json).unwrap(), Scenario::default());
}

fn refused(text: &str, line: u32, cause: &str) {
    let error = Scenario::read(text).unwrap_err();
    assert!(error.message.contains(cause), "{text}: {error}");
    assert_eq!(error.line, line, "{text}: {error}");
}

#[test]
fn a_text_that_is_no_scenario_says_so() {
    refused("novel: 1\nversion: 2", 2, "needs a newer xdslab");
    refused("files: []", 1, "`version` is missing");
    refused("[1, []]", 1, "expected a scenario");
    refused("apiVersion: v1\nkind: Pod", 1, "this is a manifest");
    refused("version: 1\nfiles: [{name: a}]", 2, "`text` is missing");
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    for (last_line, cause) in [
        ("request: []", "did you mean `requests`?"),
        ("seed: -1", "-1 is not a whole number"),
        ("upstreams: {a/b: slow}", "`slow` is not a way to answer"),
        ("upstreams: {a/b: 'status:99'}", "from 200 to 599"),
        ("requests: [http://a]", "a request, with a `url`"),
        ("requests: [{url: a, after: 3}]", "3 is not a duration"),
        ("requests: [{url: a, count: many}]", "a whole number"),
        ("requests: [{url: a, headers: {a: yes}}]", "in quotes"),
        ("requests: [{url: a, headers: [[a, b, c]]}]", "3 items"),
        ("requests: [{url: a, expect: {stauts: 1}}]", "`status`?"),
    ] {
        refused(&format!("version: 1\nfiles: []\n{last_line}"), 3, cause);
    }
}
