//! Which changes need an order, and that the order given ends where the change does.

use xdslab::rollout::Run;
use xdslab::{File, Lab, Request, SafeOrder, Safety, Scenario, safe_order};

const ISTIO: &str = "apiVersion: networking.istio.io/v1";

fn routes(rule: &str) -> String {
    format!(
        "{ISTIO}\nkind: VirtualService\nmetadata: {{name: reviews}}\nspec:\n  hosts: [reviews]\n  http: [{{{rule}}}]\n---\n"
    )
}

fn to(subset: &str) -> String {
    routes(&format!(
        "route: [{{destination: {{host: reviews, subset: {subset}}}}}]"
    ))
}

fn subsets(names: &[&str]) -> String {
    let subset = |name: &&str| format!("  - name: {name}\n    labels: {{version: {name}}}\n");
    let list: String = names.iter().map(subset).collect();
    format!(
        "{ISTIO}\nkind: DestinationRule\nmetadata: {{name: reviews}}\nspec:\n  host: reviews # ours\n  subsets:\n{list}---\n"
    )
}

fn service(name: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{selector: {{app: {name}}}, ports: [{{name: http, port: 80}}]}}}}\n---\n"
    )
}

fn change(old: &str, new: &str) -> Scenario {
    let mut scenario = Scenario::of_text("mesh.yaml", new);
    scenario.baseline = vec![File::new("mesh.yaml", old)];
    scenario
}

/// `stages` has the start of each one's changes. The plan must also run cleanly as handed out.
#[track_caller]
fn check(old: &str, new: &str, safety: Safety, stages: &[&[&str]]) -> SafeOrder {
    let order = safe_order(&change(old, new));
    assert_eq!(order.safety, safety, "{order:#?}");
    let told: Vec<_> = order.stages.iter().map(|it| it.changes.clone()).collect();
    assert_eq!(told, stages, "{order:#?}");
    if let Some(scenario) = order.scenario.as_ref().filter(|_| order.at_rest.is_empty()) {
        let mut run = Run::start(scenario).unwrap();
        run.advance(usize::MAX);
        assert!(!run.requests().is_empty());
        assert_eq!(run.windows(), []);
    }
    order
}

const RULE: &str = "DestinationRule reviews: the new version";
const BOTH: &str = "DestinationRule reviews: with the subsets of both versions";
const ROUTES: &str = "VirtualService reviews: the new version";

#[test]
fn a_subset_comes_before_its_route_and_goes_after_it() {
    let (one, two) = (
        to("v1") + &subsets(&["v1"]),
        to("v2") + &subsets(&["v1", "v2"]),
    );
    let order = check(&one, &two, Safety::InSteps, &[&[RULE], &[ROUTES]]);
    assert!(
        order.at_once[0].ends_with("can get 503 (NC: no such cluster)."),
        "{order:#?}"
    );
    check(&two, &one, Safety::InSteps, &[&[ROUTES], &[RULE]]);
}

#[test]
fn a_swap_goes_through_both_subsets_in_the_users_own_text() {
    let (old, new) = (to("v1") + &subsets(&["v1"]), to("v2") + &subsets(&["v2"]));
    let order = check(&old, &new, Safety::InSteps, &[&[BOTH], &[ROUTES], &[RULE]]);
    let text = |stage: usize| order.stages[stage].files[0].text.clone() + "---\n";
    assert_eq!(
        [text(0), text(1), text(2)],
        [subsets(&["v2", "v1"]), to("v2"), subsets(&["v2"])]
    );
    assert_eq!(order.stages[0].commands, ["kubectl apply -f 1-add.yaml"]);
}

#[test]
fn a_small_share_is_not_missed_as_it_goes() {
    let split = "route: [{destination: {host: reviews, subset: v1}, weight: 99}, {destination: {host: reviews, subset: v2}, weight: 1}]";
    let (old, new) = (
        routes(split) + &subsets(&["v1", "v2"]),
        to("v1") + &subsets(&["v1"]),
    );
    check(&old, &new, Safety::InSteps, &[&[ROUTES], &[RULE]]);
}

#[test]
fn a_service_comes_first_and_goes_last() {
    let version = |name| {
        routes(&format!("route: [{{destination: {{host: {name}}}}}]"))
            + &service("reviews")
            + &service(name)
    };
    let telemetry = "{apiVersion: telemetry.istio.io/v1, kind: Telemetry, metadata: {name: logs}}";
    let stages: &[&[&str]] = &[
        &["Service green: new"],
        &[ROUTES, "Telemetry logs: deleted"],
        &["Service blue: deleted"],
    ];
    let order = check(
        &(version("blue") + telemetry),
        &version("green"),
        Safety::InSteps,
        stages,
    );
    assert_eq!(
        order.stages[2].commands,
        ["kubectl delete -f 3-delete.yaml"]
    );
}

#[test]
fn routes_between_existing_subsets_switch_at_once() {
    let both = subsets(&["v1", "v2"]);
    check(
        &(to("v1") + &both),
        &(to("v2") + &both),
        Safety::AtOnce,
        &[],
    );
    check(
        &(to("v1") + &both),
        &(both.clone() + &to("v1")),
        Safety::AtOnce,
        &[],
    );
}

#[test]
fn failures_at_rest_are_told_apart() {
    let faulty = |subset| {
        routes(&format!(
            "route: [{{destination: {{host: reviews, subset: {subset}}}}}], fault: {{abort: {{httpStatus: 503, percentage: {{value: 20}}}}}}"
        ))
    };
    let old = to("v1") + &subsets(&["v1"]);
    let order = check(
        &old,
        &(faulty("v1") + &subsets(&["v1"])),
        Safety::AtOnce,
        &[],
    );
    assert!(
        order.at_rest[0].ends_with("sometimes gets 503 (FI: abort injected)."),
        "{order:#?}"
    );
    let order = check(
        &old,
        &(faulty("v2") + &subsets(&["v1", "v2"])),
        Safety::InSteps,
        &[&[RULE], &[ROUTES]],
    );
    assert!(!order.at_once[0].contains("FI"), "{order:#?}");
    let order = check(
        &old,
        &(to("v2") + &subsets(&["v1"])),
        Safety::Unchecked,
        &[],
    );
    assert!(
        order.at_rest[0].contains("always gets 503 (NC"),
        "{order:#?}"
    );
}

#[test]
fn a_policy_may_need_a_step_of_its_own() {
    let version = |tls: &str, mode: &str| {
        format!(
            "{ISTIO}\nkind: DestinationRule\nmetadata: {{name: reviews}}\nspec: {{host: reviews, trafficPolicy: {{tls: {{mode: {tls}}}}}}}\n---\n{{apiVersion: security.istio.io/v1, kind: PeerAuthentication, metadata: {{name: all}}, spec: {{mtls: {{mode: {mode}}}}}}}\n"
        )
    };
    let (plain, strict) = (
        version("DISABLE", "PERMISSIVE"),
        version("ISTIO_MUTUAL", "STRICT"),
    );
    let policy = "PeerAuthentication all: the new version";
    check(&strict, &plain, Safety::InSteps, &[&[policy], &[RULE]]);
    // Without PERMISSIVE between them, one side always changes first.
    check(
        &strict,
        &version("DISABLE", "DISABLE"),
        Safety::NoneFound,
        &[],
    );
}

#[test]
fn resources_in_a_list_or_a_heredoc_are_written_to_stand_alone() {
    let listed = |subset: &str| {
        let item = |text: String| {
            format!(
                "- {}\n",
                text.trim_end_matches("\n---\n").replace('\n', "\n  ")
            )
        };
        let items = item(to(subset)) + &item(subsets(&[subset]));
        format!(
            "kubectl apply -n shop -f - <<EOF\napiVersion: v1\nkind: List\nitems:\n{items}EOF\n"
        )
    };
    let order = safe_order(&change(&listed("v1"), &listed("\"yes\"")));
    assert_eq!(order.stages.len(), 3, "{order:#?}");
    let mut end = Scenario::new(
        order.stages[1..]
            .iter()
            .flat_map(|it| it.files.clone())
            .collect(),
    );
    end.baseline = vec![File::new("new", listed("\"yes\""))];
    assert!(Lab::diff(&end).resources.is_empty(), "{order:#?}");
    assert!(end.files[0].text.contains("namespace: shop"));
}

#[test]
fn the_scenarios_own_requests_are_sent_too() {
    let mut scenario = change(
        &(to("v1") + &subsets(&["v1"])),
        &(to("v2") + &subsets(&["v2"])),
    );
    scenario.requests.push(Request::get("http://reviews/mine"));
    assert!(safe_order(&scenario).at_once[1].starts_with("`http://reviews/mine`"));
}

#[test]
fn what_does_not_parse_is_not_taken_for_deleted() {
    let order = check(
        &(to("v1") + &subsets(&["v1"])),
        &(to("v1") + "kind: ["),
        Safety::Unchecked,
        &[],
    );
    assert!(
        order.verdict.contains("would refuse mesh.yaml:"),
        "{order:#?}"
    );
}
