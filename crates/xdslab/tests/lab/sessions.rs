//! A lab over time: edits, slices and replays.

use xdslab::{Lab, LabError, Request};

use crate::{REVIEWS, burst, load, scenario};

#[test]
fn slices_traces_and_replays_all_give_one_result() {
    let (scenario, request) = (scenario(REVIEWS, ""), burst("http://reviews/", 500));
    let mut lab = load(&scenario);
    let whole = lab.send(&request).unwrap().to_json();
    assert_ne!(lab.send(&request).unwrap().to_json(), whole);
    lab.load(&scenario);
    assert_eq!(lab.send_untraced(&request).unwrap().to_json(), whole);
    lab.restart();
    let mut sliced = lab.start(&request).unwrap();
    while !sliced.is_done() {
        sliced.run(&mut lab, 7).unwrap();
    }
    assert_eq!(
        (sliced.outcome().sent(), sliced.outcome().to_json()),
        (500, whole.clone())
    );
    lab.load(&crate::scenario(REVIEWS, "seed: 2"));
    assert_eq!(sliced.run(&mut lab, 1), Err(LabError::Restarted));
    assert_ne!(lab.send(&request).unwrap().to_json(), whole);
}

#[test]
fn only_the_editor_keeps_the_last_good_version() {
    for (mut lab, route) in [(Lab::for_editor(), "api"), (Lab::new(), "default")] {
        lab.load(&scenario(REVIEWS, ""));
        lab.load(&scenario(
            &REVIEWS.replace("hosts: [reviews]", "hosts: [reviews"),
            "",
        ));
        assert_eq!(lab.is_stale(), route == "api");
        assert_eq!(lab.problems()[0].file.as_deref(), Some("mesh.yaml"));
        let result = lab
            .send(&Request::get("http://reviews/api"))
            .unwrap()
            .to_json();
        assert_eq!(result["route"], route);
    }
}

#[test]
fn a_scenarios_own_mistakes_are_reported() {
    let mut scenario = scenario(REVIEWS, "upstreams: {default/reviews-v9: refuse}");
    scenario.files.push(xdslab::File::at_path("more.yaml"));
    let problems = load(&scenario).problems();
    let codes: Vec<_> = problems.iter().map(|found| found.code).collect();
    assert_eq!(codes, ["unread-file", "unknown-app"]);
}

#[test]
fn a_request_that_cannot_be_sent_says_why() {
    for (request, cause) in [
        ("{url: reviews}", "must start with http://"),
        ("{url: 'http://a', count: 0}", "from 1 to 10000000"),
        ("{url: 'http://a', method: 'G T'}", "not an HTTP method"),
        (
            "{url: 'http://a', headers: {'a b': c}}",
            "not a header name",
        ),
        (r#"{url: 'http://a', headers: {a: "b\nc"}}"#, "line break"),
        (
            "{url: 'tcp://a:1', headers: {a: b}}",
            "no method or headers",
        ),
        (
            "{url: 'http://a', from: default/clinet}",
            "did you mean `default/client`?",
        ),
    ] {
        let scenario = scenario(REVIEWS, &format!("requests: [{request}]"));
        let error = load(&scenario).send(&scenario.requests[0]).err().unwrap();
        assert!(error.to_string().contains(cause), "{request}: {error}");
    }
}
