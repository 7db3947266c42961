//! What is made up around bare rules.

use xdslab::{File, Section};

use crate::{REVIEWS, check, load, scenario};

fn istio(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "apiVersion: networking.istio.io/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}\n---\n"
    )
}

fn route(host: &str, destination: &str) -> String {
    let spec = format!("{{hosts: [{host}], http: [{{route: [{{destination: {destination}}}]}}]}}");
    istio("VirtualService", "rules", &spec)
}

fn subset(host: &str, labels: &str) -> String {
    let spec = format!("{{host: {host}, subsets: [{{name: v1, labels: {labels}}}]}}");
    istio("DestinationRule", host, &spec)
}

/// Each endpoint's cluster and pod count, as in `80|v1|a ×2`.
#[track_caller]
fn assumes(manifests: &str, rest: &str, clusters: &[&str]) {
    let lab = load(&scenario(manifests, rest));
    let blamed =
        |found: &xdslab::Problem| found.refused || found.file.as_deref() == Some("assumed");
    assert!(!lab.problems().iter().any(blamed), "{:?}", lab.problems());
    let table = lab
        .config(None)
        .unwrap()
        .tables(Section::Endpoints)
        .remove(0);
    let names = table
        .rows
        .iter()
        .map(|row| row.cells[3].replace("outbound|", ""));
    let mut names: Vec<_> = names
        .map(|name| name.replace(".default.svc.cluster.local", ""))
        .collect();
    names.sort_unstable();
    let runs = names.chunk_by(|a, b| a == b);
    let got: Vec<_> = runs
        .map(|run| format!("{} ×{}", run[0], run.len()))
        .collect();
    assert_eq!(got, clusters);
}

#[test]
fn ports_come_from_the_yaml_then_the_requests_then_80() {
    let call = "requests: [{url: 'http://a.default:81/'}, {url: 'http://example.com:82/'}]";
    assumes(
        &route("a", "{host: a, port: {number: 90}}"),
        call,
        &["90||a ×2"],
    );
    assumes(&route("a", "{host: a}"), call, &["81||a ×2"]);
    assumes(&route("a", "{host: a}"), "", &["80||a ×2"]);
    assumes(&route("a", "{host: b}"), call, &["81||a ×2", "81||b ×2"]);
}

#[test]
fn only_in_cluster_hosts_get_a_service() {
    assumes(&route("example.com", "{host: a.other}"), "", &[]);
    assumes(
        &route("'*.example.com'", "{host: a.default.svc.cluster.local}"),
        "",
        &["80||a ×2"],
    );
}

#[test]
fn awkward_names_and_labels_survive() {
    let both = &["80|v1|a ×2", "80||a ×2"];
    assumes(
        &subset("a", "{'on': 'yes', version: '1.10', empty: ''}"),
        "",
        both,
    );
    assumes(&subset("a", "{app: something-else}"), "", both);
    assumes(&route("'no'", "{host: 'no'}"), "", &["80||no ×2"]);
    let twins = subset("a", "{version: v1}") + &route("a", "{host: a-v1}");
    assumes(&twins, "", &["80|v1|a ×2", "80||a ×2", "80||a-v1 ×2"]);
}

#[test]
fn written_services_get_pods_and_written_pods_get_services() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {selector: {run: x}, ports: [{name: http, port: 81, targetPort: web}]}\n";
    assumes(
        &(route("a", "{host: missing}") + service),
        "",
        &["81||a ×2"],
    );
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, labels: {app.kubernetes.io/name: a}}\nspec: {containers: [{name: app}]}\n";
    assumes(&(route("a", "{host: b}") + pod), "", &["80||a ×1"]);
}

#[test]
fn a_subset_that_no_rule_defines_stays_broken() {
    check(
        &route("a", "{host: a, subset: v1}"),
        "requests: [{url: 'http://a/', expect: {status: 503, flags: NC}}]",
    );
}

#[test]
fn the_client_lives_with_the_first_virtual_service() {
    let elsewhere = route("a", "{host: a}").replace("name: rules", "name: rules, namespace: shop");
    assert_eq!(
        load(&scenario(&elsewhere, "")).senders(),
        ["shop/a-0", "shop/a-1", "shop/client"]
    );
    assert!(
        load(&scenario(&elsewhere, "assume: false"))
            .senders()
            .is_empty()
    );
}

#[test]
fn adopting_the_assumed_file_changes_nothing() {
    let mut scenario = scenario(REVIEWS, "requests: [{url: 'http://reviews:9080/'}]");
    let mut lab = load(&scenario);
    let before = lab.config(None).unwrap().json(Section::All);
    scenario
        .files
        .push(File::new("adopted.yaml", lab.assumed()));
    lab.load(&scenario);
    assert_eq!((lab.assumed(), lab.problems()), ("", vec![]));
    assert_eq!(lab.config(None).unwrap().json(Section::All), before);
}

#[test]
fn the_client_stays_when_another_pod_sends() {
    let own = "{apiVersion: v1, kind: Pod, metadata: {name: mine}, spec: {containers: [{name: a, image: a}]}}";
    let lab = load(&scenario(own, "from: default/mine"));
    assert_eq!(lab.senders(), ["default/client", "default/mine"]);
}

#[test]
fn what_is_written_replaces_what_was_assumed() {
    let mut lab = load(&scenario(REVIEWS, ""));
    let adopted = format!("{REVIEWS}\n---\n{}", lab.assumed());
    lab.load(&scenario(&adopted, ""));
    assert_eq!((lab.assumed(), lab.problems()), ("", vec![]));
}
