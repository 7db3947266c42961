//! What a rollout starts from, how it is driven, and what it refuses.

use super::*;

#[test]
fn without_a_baseline_it_starts_from_the_files_that_no_step_applies() {
    let mut scenario = scenario(&[], &[], "{steps: [{at: 500ms, apply: [dr2, vs2]}]}");
    scenario.files[1].name = "folder/dr2".to_owned();
    assert_eq!(run(&scenario).windows().len(), 1);
}

#[test]
fn without_steps_all_that_differs_is_applied_and_deleted() {
    let mut scenario = scenario(&["dr2", "vs2"], &[], "{}");
    scenario.files = vec![File::new("all", subsets(&["v1", "v2"]))];
    let run = run(&scenario);
    assert_eq!(
        run.events()[0].details,
        ["VirtualService default/reviews deleted"]
    );
    assert_eq!(pushed(&run, CLIENT), "CDS LDS RDS");
}

#[test]
fn a_refused_resource_leaves_its_old_version() {
    let mut scenario = scenario(&["dr2", "vs2"], &[], "{}");
    scenario.files = vec![File::new(
        "dr",
        subsets(&["v1", "v2"]).replace("host", "hots"),
    )];
    let run = run(&scenario);
    assert!(run.events()[0].details[0].starts_with("Refused"));
    assert!(run.pushes().is_empty());
}

#[test]
fn slices_and_traces_leave_the_run_as_it_is() {
    let scenario = scenario(
        &["dr1", "vs1"],
        &[],
        "{steps: [{at: 0s, apply: [dr2, vs2]}]}",
    );
    let (whole, mut sliced) = (run(&scenario), run_to(&scenario, 115));
    assert_eq!(sliced.trace(130).unwrap().status(), 503);
    assert!(sliced.trace(130).is_none());
    while !sliced.advance(7) {}
    assert_eq!(sliced.requests(), whole.requests());
    assert_eq!(sliced.to_json(), whole.to_json());
}

#[test]
fn failures_among_successes_are_one_window() {
    let mut scenario = scenario(
        &["dr1", "vs1"],
        &[],
        "{steps: [{at: 0s, apply: [dr2, vs2]}]}",
    );
    scenario.requests.push(Request::get("http://example.test/"));
    let windows = run(&scenario).windows();
    assert_eq!((windows.len(), windows[0].requests), (1, 15));
}

#[test]
fn a_faulty_rollout_is_refused_with_its_cause() {
    for (rollout, cause) in [
        ("{rate: 0}", "`rate` must be from 1"),
        (
            "{rate: 100000, until: 1h}",
            "360000000 requests, and at most 200000",
        ),
        ("{steps: [{at: 3s, istiod: up}]}", "after `until`"),
        (
            "{steps: [{at: 1s}]}",
            "step 1 of the rollout: it does nothing",
        ),
        (
            "{steps: [{at: 1s, apply: [nothing]}]}",
            "`files` has no `nothing`",
        ),
        (
            "{steps: [{at: 1s, delete: [Sidecar/a/b]}]}",
            "no `Sidecar/a/b` to delete",
        ),
        ("{steps: [{at: 1s, pod: a/b}]}", "needs `ready` or `alive`"),
        ("{steps: [{at: 1s, ready: true}]}", "need a `pod`"),
        (
            "{steps: [{at: 1s, restart: a/b}]}",
            "no pod or workload `a/b`",
        ),
    ] {
        let error = Run::start(&scenario(&["vs1"], &[], rollout)).err().unwrap();
        assert!(error.to_string().contains(cause), "{rollout}: {error}");
    }
}
