//! Rollouts: what is recorded of istiod and Envoy must come out of the model's mechanism.

mod envoy;
mod istiod;
mod pods;
mod script;

use std::time::Duration;

use serde_json::{Value, json};
use xdslab::rollout::{Run, Sent};
use xdslab::{File, Request, Scenario};

const CLIENT: &str = "default/client";

fn istio(kind: &str, name: &str, spec: &str) -> String {
    let version = match kind {
        "EnvoyFilter" => "networking.istio.io/v1alpha3",
        "PeerAuthentication" | "AuthorizationPolicy" => "security.istio.io/v1",
        _ => "networking.istio.io/v1",
    };
    format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}\n")
}

fn subsets(names: &[&str]) -> String {
    let subset = |name| format!("{{name: {name}, labels: {{version: {name}}}}}");
    let subsets: Vec<_> = names.iter().map(subset).collect();
    let spec = format!("{{host: reviews, subsets: [{}]}}", subsets.join(", "));
    istio("DestinationRule", "reviews", &spec)
}

fn route_to(subset: &str) -> String {
    let route = format!("{{route: [{{destination: {{host: reviews, subset: {subset}}}}}]}}");
    let spec = format!("{{hosts: [reviews], http: [{route}]}}");
    istio("VirtualService", "reviews", &spec)
}

/// Of files `dr1`, `dr2` (with v2 too), `vs1`, `vs2` and `more`, starts from those in `start`.
fn scenario(start: &[&str], more: &[(&str, &str)], rollout: &str) -> Scenario {
    let mut all = Scenario::read(&format!("version: 1\nfiles: []\nrollout: {rollout}")).unwrap();
    all.files = vec![
        File::new("dr1", subsets(&["v1"])),
        File::new("dr2", subsets(&["v1", "v2"])),
        File::new("vs1", route_to("v1")),
        File::new("vs2", route_to("v2")),
    ];
    let more = more.iter().map(|(name, text)| File::new(*name, *text));
    all.files.extend(more);
    all.baseline = all.files.clone();
    all.baseline.retain(|it| start.contains(&it.name.as_str()));
    all.requests.push(Request::get("http://reviews/"));
    all
}

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn run_to(scenario: &Scenario, millis: u64) -> Run {
    let mut run = Run::start(scenario).unwrap();
    run.advance_to(ms(millis));
    run
}

fn run(scenario: &Scenario) -> Run {
    run_to(scenario, u64::MAX)
}

/// The types that a proxy was sent, in order. `!` marks a NACK.
fn pushed(run: &Run, proxy: &str) -> String {
    let report = run.to_json();
    let pushes = report["pushes"].as_array().unwrap().iter();
    let word = |push: &Value| {
        let mark = if push["accepted"] == false { "!" } else { "" };
        format!("{}{mark}", push["type"].as_str().unwrap())
    };
    let words: Vec<_> = pushes.filter(|it| it["proxy"] == proxy).map(word).collect();
    words.join(" ")
}

fn status(run: &Run, proxy: &str) -> Value {
    run.to_json()["proxyStatus"][proxy].clone()
}

/// The sum of the sender's counters whose names hold all these parts.
fn counted(run: &Run, parts: &[&str]) -> u64 {
    let stats = run.lab().stats(None).unwrap().into_iter();
    let wanted = stats.filter(|(name, _)| parts.iter().all(|part| name.contains(part)));
    wanted.map(|(_, count)| count).sum()
}

/// The result of the request that is sent at this time, at 1000 a second.
fn result_at(scenario: &Scenario, millis: usize) -> Value {
    let outcome = Run::start(scenario).unwrap().trace(millis).unwrap();
    outcome.to_json()
}

fn assert_no_failure(run: &Run) {
    assert!(!run.requests().is_empty());
    assert_eq!(run.to_json()["windows"], json!([]));
}

fn retried(requests: &[Sent]) -> usize {
    requests.iter().filter(|it| it.attempts > 1).count()
}
