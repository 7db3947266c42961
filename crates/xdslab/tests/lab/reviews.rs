//! A VirtualService and a DestinationRule with nothing around them.

use serde_json::{Value, json};
use xdslab::Section;

use crate::{REVIEWS, burst, check, load, scenario};

const CALLED_ON_9080: &str = "requests: [{url: 'http://reviews:9080/'}]";

#[test]
fn the_names_are_istiods() {
    let lab = load(&scenario(REVIEWS, CALLED_ON_9080));
    assert_eq!(lab.problems(), []);
    let config = lab.config(None).unwrap();
    let tables: Vec<Value> = serde_json::from_str(&config.json(Section::Routes)).unwrap();
    let table = tables.iter().find(|table| table["name"] == "9080").unwrap();
    let hosts = table["virtual_hosts"].as_array().unwrap();
    let name = "reviews.default.svc.cluster.local:9080";
    let host = hosts.iter().find(|host| host["name"] == name).unwrap();
    let domains = json!([
        "reviews.default.svc.cluster.local",
        "reviews.default.svc.cluster.local.",
        "reviews",
        "reviews.default.svc",
        "reviews.default",
        "10.96.0.20",
    ]);
    assert_eq!(host["domains"], domains);
    let clusters = config.json(Section::Clusters);
    for subset in ["", "v1", "v2", "broken"] {
        assert!(clusters.contains(&format!(
            "\"outbound|9080|{subset}|reviews.default.svc.cluster.local\""
        )));
    }
}

#[test]
fn the_earlier_rule_wins() {
    check(
        REVIEWS,
        "
requests:
  - url: http://reviews:9080/api/list
    headers: {end-user: jason}
    expect:
      status: 200
      virtualHost: reviews.default.svc.cluster.local:9080
      route: jason
      cluster: outbound|9080|v2|reviews.default.svc.cluster.local
      hops: [{proxy: default/client}, {cluster: 'inbound|9080||'}]
  - url: http://reviews:9080/api/list
    expect: {route: api, cluster: outbound|9080|v1|reviews.default.svc.cluster.local}
",
    );
}

#[test]
fn a_failing_app_is_tried_four_times() {
    let lab = check(
        REVIEWS,
        "
upstreams: {default/reviews-broken: 'status:503'}
requests: [{url: 'http://reviews:9080/flaky', expect: {status: 503, flags: URX, attempts: 4}}]
",
    );
    let stats = lab.stats(None).unwrap();
    let counter = |end: &str| {
        let mut stats = stats.iter();
        stats
            .find(|(name, _)| name.contains("|broken|") && name.ends_with(end))
            .unwrap()
            .1
    };
    assert_eq!(
        [".upstream_rq_retry", ".upstream_rq_total"].map(counter),
        [3, 4]
    );
}

#[test]
fn a_burst_splits_by_weight_over_the_assumed_pods() {
    let mut lab = load(&scenario(REVIEWS, CALLED_ON_9080));
    let result = lab
        .send(&burst("http://reviews:9080/", 2000))
        .unwrap()
        .to_json();
    assert_eq!(result["statuses"], json!({"200": 2000}));
    for (pod, share) in [("v1-0", 750), ("v1-1", 750), ("v2-0", 250), ("v2-1", 250)] {
        let count = result["apps"][format!("default/reviews-{pod}")]
            .as_u64()
            .unwrap();
        assert!(count.abs_diff(share) < 90, "{pod} got {count}");
    }
}

#[test]
fn a_catch_all_on_top_takes_jason_too() {
    let (rules, default) = REVIEWS.split_at(REVIEWS.find("    - name: default").unwrap());
    let moved = rules.replace("  http:\n", &format!("  http:\n{default}"));
    let lab = check(
        &moved,
        "requests: [{url: 'http://reviews:9080/', headers: {end-user: jason}, expect: {route: default}}]",
    );
    assert!(lab.problems().iter().any(|found| found.code == "IST0130"));
}
