//! Each limit of `docs/limits.md`, passed by far.

use serde_json::{Value, json};

use crate::{ANALYZE, REQUEST, check, many, resource, run, to};

fn service(ports: usize) -> String {
    let ports = many(
        ports,
        |i| json!({"name": format!("http-{i}"), "port": 80 + i}),
    );
    resource(
        "Service",
        "a",
        json!({"selector": {"app": "a"}, "ports": ports}),
    )
}

fn deployment(name: &str, replicas: u32) -> String {
    let template =
        json!({"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a"}]}});
    resource(
        "Deployment",
        name,
        json!({"replicas": replicas, "template": template}),
    )
}

fn paths(count: usize) -> Value {
    many(count, |i| json!({"uri": {"prefix": format!("/{i}/")}}))
}

fn rules(name: &str, hosts: Value, http: Value) -> String {
    resource(
        "VirtualService",
        name,
        json!({"hosts": hosts, "http": http}),
    )
}

#[test]
fn text_is_bounded() {
    check(ANALYZE, &format!("a: {}", "[".repeat(100_000)), 1, "128");
    check(ANALYZE, &"{\"a\":".repeat(100_000), 1, "128");
    let level = |i: usize| format!("a{}: &a{0} [{}]\n", i + 1, format!("*a{i}, ").repeat(9));
    let aliases: String = (0..30).map(level).collect();
    check(ANALYZE, &format!("a0: &a0 x\n{aliases}"), 1, "alias");
    #[cfg(unix)]
    check(&["analyze", "-f", "/dev/zero"], "", 2, "over 128 MiB");
}

#[test]
fn numbers_are_bounded() {
    check(
        ANALYZE,
        &deployment("a", 2_000_000_000),
        0,
        "only 100 of these replicas",
    );
    let burst = [REQUEST, &["--count", "10000001"]].concat();
    check(&burst, &service(1), 2, "from 1 to 10000000");
    let rollout = "{version: 1, files: [], requests: [{url: 'http://a/'}], rollout: {rate: 100000, until: 100s}}";
    check(&["rollout", "-"], rollout, 2, "200");
}

#[test]
fn regexes_are_bounded() {
    for (regex, phrase) in [
        ("a".repeat(2000), "1024"),
        ("(a{1000}){1000}".into(), "1000"),
    ] {
        let rule = json!([{"match": [{"uri": {"regex": regex}}], "route": to("a")}]);
        check(ANALYZE, &rules("a", json!(["a"]), rule), 1, phrase);
    }
}

#[test]
fn lists_that_multiply_are_refused() {
    let hosts = |count| many(count, |i| json!(format!("h{i}.example.com")));
    let subsets = many(2000, |i| json!({"name": format!("s{i}")}));
    let subsets = |host| {
        resource(
            "DestinationRule",
            "a",
            json!({"host": host, "subsets": subsets}),
        )
    };
    let entry = json!({
        "hosts": hosts(200),
        "addresses": many(200, |i| json!(format!("10.0.0.{i}"))),
        "ports": [{"name": "http", "number": 80, "protocol": "HTTP"}],
        "resolution": "STATIC",
        "endpoints": many(200, |i| json!({"address": format!("10.1.0.{i}")})),
    });
    let wide = json!([{"match": paths(2000), "route": to("a")}]);
    let delegating = json!([{"match": paths(2000), "delegate": {"name": "b"}}]);
    let by_port = many(
        2000,
        |i| json!({"match": [{"port": i + 1}], "route": to("a")}),
    );
    let pods: String = (0..20).map(|i| deployment(&format!("d{i}"), 100)).collect();
    for (input, factors) in [
        (service(2000) + &pods, "ports × endpoints"),
        (service(2000) + &subsets("a"), "subsets ×"),
        (service(2000) + &subsets("*.local"), "subsets ×"),
        (
            resource("ServiceEntry", "a", entry),
            "addresses × endpoints",
        ),
        (
            service(2000) + &rules("a", json!(["a"]), wide.clone()),
            "matches ×",
        ),
        (rules("a", hosts(2000), wide.clone()), "matches ×"),
        (rules("a", json!(["a"]), by_port), "matches ×"),
        (
            rules("a", json!(["a"]), delegating) + &rules("b", json!([]), wide),
            "delegates",
        ),
    ] {
        check(ANALYZE, &input, 1, factors);
    }
}

#[test]
fn a_large_real_service_is_not() {
    let input = service(10) + &deployment("a", 100);
    let input = input
        + &rules(
            "a",
            json!(["a"]),
            json!([{"match": paths(200), "route": to("a")}]),
        );
    let (status, said) = run(&["request", "http://a/7/", "-f", "-"], &input);
    assert!(status == Some(0) && said.starts_with("200"), "{said}");
}

#[test]
fn patches_that_build_on_each_other_are_refused() {
    let add = |kind: &str, i: usize| {
        let value = match kind {
            "VIRTUAL_HOST" => json!({"name": format!("h{i}"), "domains": [format!("h{i}")]}),
            _ => json!({"match": {"prefix": "/"}, "direct_response": {"status": 200}}),
        };
        let operation = if kind == "VIRTUAL_HOST" {
            "ADD"
        } else {
            "INSERT_FIRST"
        };
        json!({"applyTo": kind, "patch": {"operation": operation, "value": value}})
    };
    let header =
        |i| json!({"request_headers_to_add": [{"header": {"key": format!("x{i}"), "value": "1"}}]});
    let merge =
        |i| json!({"applyTo": "HTTP_ROUTE", "patch": {"operation": "MERGE", "value": header(i)}});
    let mixed = |i: usize| match i % 3 {
        0 => add("VIRTUAL_HOST", i),
        1 => add("HTTP_ROUTE", i),
        _ => merge(i),
    };
    for patches in [many(2000, merge), many(900, mixed)] {
        let filter = resource("EnvoyFilter", "a", json!({"configPatches": patches}));
        check(REQUEST, &(service(50) + &filter), 1, "too many changes");
    }
}

#[test]
fn a_rollout_applies_nothing_too_large() {
    let wide = rules(
        "a",
        json!(["a"]),
        json!([{"match": paths(5000), "route": to("a")}]),
    );
    let scenario = json!({
        "version": 1,
        "files": [{"name": "a", "text": service(500)}, {"name": "wide", "text": wide}],
        "requests": [{"url": "http://a/"}],
        "rollout": {"rate": 5, "steps": [{"at": "1s", "apply": ["wide"]}]},
    });
    let (status, said) = run(&["rollout", "-"], &scenario.to_string());
    assert!(status.is_some() && said.contains("too large"), "{said}");
}

#[test]
fn many_missing_subsets_are_each_told_of() {
    let rule = |i| json!({"match": paths(1), "route": [{"destination": {"host": "a", "subset": format!("s{i}")}}]});
    check(
        REQUEST,
        &rules("a", json!(["a"]), many(2000, rule)),
        1,
        "subset \"s1999\"",
    );
}
