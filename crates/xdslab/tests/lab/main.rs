//! The library as its users call it.

mod assumptions;
mod balancing;
mod envoy;
mod network;
mod notices;
mod registry;
mod reviews;
mod sessions;

use xdslab::{Lab, Request, Scenario};

const REVIEWS: &str = include_str!("reviews.yaml");

/// `rest` is the scenario's other fields, as YAML.
fn scenario(manifests: &str, rest: &str) -> Scenario {
    let mut scenario = Scenario::read(&format!("version: 1\nfiles: []\n{rest}")).unwrap();
    scenario.files = Scenario::of_text("mesh.yaml", manifests).files;
    scenario
}

fn load(scenario: &Scenario) -> Lab {
    let mut lab = Lab::new();
    lab.load(scenario);
    lab
}

/// Sends the scenario's requests, each of which must come out as it expects.
#[track_caller]
fn check(manifests: &str, rest: &str) -> Lab {
    let scenario = scenario(manifests, rest);
    let mut lab = load(&scenario);
    assert!(!scenario.requests.is_empty());
    for request in &scenario.requests {
        let outcome = lab.send(request).unwrap();
        assert!(!request.expect.is_empty());
        assert_eq!(outcome.mismatches(request), [], "{}", request.url);
    }
    lab
}

fn burst(url: &str, count: u64) -> Request {
    let mut request = Request::get(url);
    request.count = count;
    request
}
