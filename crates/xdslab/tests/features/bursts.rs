//! Requests of a burst that fare alike share a run. Nothing may show that they do.

use std::fs;
use std::path::Path;

use xdslab::explain::Story;
use xdslab::page::{Query, Selection, Session};
use xdslab::{Lab, Request, Scenario};

const COUNT: u64 = 80;
const DEFAULT: &str = "loadBalancer: {simple: LEAST_REQUEST}";
const BOTH: &str = "route: [{destination: {host: shop, subset: a}, weight: 70}, \
    {destination: {host: shop, subset: b}, weight: 30}]";

/// `rules` are for the host `shop`, whose subset `b` fails slowly.
fn shop(rules: &str, policy: &str) -> Scenario {
    let header = "apiVersion: networking.istio.io/v1\nmetadata: {name: shop}";
    let subsets = "[{name: a, labels: {version: a}}, {name: b, labels: {version: b}}]";
    let text = format!(
        "{header}\nkind: VirtualService\nspec: {{hosts: [shop], http: [{rules}]}}\n---\n\
         {header}\nkind: DestinationRule\n\
         spec: {{host: shop, subsets: {subsets}, trafficPolicy: {{{policy}}}}}\n"
    );
    let mut scenario = Scenario::of_text("shop.yaml", text);
    for (pod, how) in [("b-0", "status:503"), ("b-1", "delay:700ms")] {
        (scenario.upstreams).insert(format!("default/shop-{pod}"), how.parse().unwrap());
    }
    scenario.requests.push(Request::get("http://shop/"));
    scenario
}

/// The tallies, each proxy's counters, and the story of one more request, which tells the time.
fn seen(scenario: &Scenario, at_a_time: usize) -> Vec<String> {
    let (mut lab, mut seen) = (Lab::new(), Vec::new());
    lab.load(scenario);
    for single in &scenario.requests {
        let mut request = single.clone();
        request.count = COUNT;
        let mut burst = lab.start(&request).unwrap();
        while !burst.is_done() {
            burst.run(&mut lab, at_a_time).unwrap();
        }
        seen.push(burst.outcome().to_json().to_string());
        request.count = 1;
        let next = lab.send(&request).unwrap();
        seen.push(format!("{:?}", Story::of(&next, &lab)));
    }
    let counters = |pod: &String| format!("{pod}: {:?}", lab.stats(Some(pod)).ok());
    seen.extend(lab.senders().iter().map(counters));
    seen
}

fn checked(scenario: &Scenario) -> Vec<String> {
    let all = seen(scenario, usize::MAX);
    for (shared, alone) in all.iter().zip(&seen(scenario, 1)) {
        assert_eq!(shared, alone, "{}", scenario.files[0].text);
    }
    all
}

#[test]
fn every_source_of_variety_comes_out_as_if_sent_one_by_one() {
    let to_all = "route: [{destination: {host: shop}}]";
    let by_id = "match: [{headers: {x-request-id: {regex: '[0-7].*'}}}]";
    let rules = [
        format!("{{{BOTH}}}"),
        format!("{{{BOTH}, retries: {{attempts: 2, retryOn: 5xx, perTryTimeout: 500ms}}}}"),
        format!("{{{BOTH}, mirror: {{host: shop}}, mirrorPercentage: {{value: 12.5}}}}"),
        format!("{{{to_all}, fault: {{abort: {{httpStatus: 418, percentage: {{value: 20}}}}}}}}"),
        format!("{{{by_id}, directResponse: {{status: 204}}}}, {{{to_all}}}"),
    ];
    let policies = [
        DEFAULT,
        "loadBalancer: {simple: ROUND_ROBIN}",
        "loadBalancer: {consistentHash: {httpHeaderName: X-Request-Id}}",
        "loadBalancer: {consistentHash: {httpCookie: {name: a, ttl: 1s}}}",
        "outlierDetection: {consecutive5xxErrors: 2, baseEjectionTime: 3s, maxEjectionPercent: 50}",
    ];
    for rules in &rules {
        for policy in policies {
            let scenario = shop(rules, policy);
            let tallies = checked(&scenario).swap_remove(0);
            assert!(tallies.contains("\"200\""), "{rules} {policy} {tallies}");
        }
    }
}

#[test]
fn endpoints_of_uneven_weight_take_their_turns() {
    let text = "apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: shop}
spec:
  hosts: [shop.example.com]
  resolution: STATIC
  ports: [{name: http, number: 80, protocol: HTTP}]
  endpoints: [{address: 192.0.2.1, weight: 3}, {address: 192.0.2.2, weight: 1}]
";
    let mut scenario = Scenario::of_text("shop.yaml", text);
    (scenario.requests).push(Request::get("http://shop.example.com/"));
    let tallies = &checked(&scenario)[0];
    assert!(tallies.contains("\"192.0.2.2:80\":20"), "{tallies}");
}

#[test]
fn the_examples_come_out_as_if_sent_one_by_one() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples");
    for file in fs::read_dir(folder).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        checked(&Scenario::read(&text).unwrap());
    }
}

#[test]
fn a_slice_holds_more_requests_where_they_share_runs() {
    let sent_in_a_slice = |policy| {
        let mut scenario = shop(&format!("{{{BOTH}}}"), policy);
        scenario.requests[0].count = 100_000;
        let mut session = Session::default();
        session.answer(crate::query(scenario, Selection::default()));
        let answer = session.answer(Query::Continue);
        answer.run.burst.as_ref().unwrap().sent
    };
    assert!(sent_in_a_slice(DEFAULT) > 25_000);
    assert!(sent_in_a_slice("loadBalancer: {simple: ROUND_ROBIN}") < 7000);
}
