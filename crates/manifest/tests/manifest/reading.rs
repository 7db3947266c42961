use std::time::Duration;

use xdslab_manifest::{Kind, PortRef};

use crate::{Editor, check, istio, with_rule};

#[test]
fn values_keep_their_places() {
    let mut editor = Editor::default();
    let rule = "match:\n- headers: {b: {exact: x}, a: {}}\ntimeout: 1m1.5s\ndirectResponse:\n  status: 200\n  body: {bytes: aGk=}";
    let contents = editor.load(&with_rule(rule), false);
    let Kind::VirtualService(service) = &contents.resources[0].kind else {
        panic!("{contents:?}")
    };
    let rule = &service.http[0];
    let (timeout, response) = (
        rule.timeout.as_ref().unwrap(),
        rule.direct_response.as_ref().unwrap(),
    );
    assert_eq!(timeout.value, Duration::from_millis(61_500));
    assert_eq!(
        response.body.as_ref().unwrap().bytes.as_ref().unwrap().0,
        b"hi"
    );
    assert_eq!(
        rule.matches[0]
            .headers
            .iter()
            .map(|pair| pair.key.as_str())
            .collect::<Vec<_>>(),
        ["a", "b"]
    );
    let lines = |span| {
        editor
            .sources
            .locate(span)
            .map(|at| (at.start.line, at.end.line))
            .unwrap()
    };
    assert_eq!(
        [rule.span, timeout.span, response.span].map(lines),
        [(7, 12), (9, 9), (10, 12)]
    );
}

#[test]
fn kubernetes_kinds_are_open() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a, uid: x, creationTimestamp: null}\n\
        spec: {ipFamilies: [IPv4], ports: [{port: 80, targetPort: web}, {port: 81, targetPort: 8081}]}";
    let contents = Editor::default().load(service, false);
    let Kind::Service(service) = &contents.resources[0].kind else {
        panic!("{contents:?}")
    };
    let targets: Vec<_> = service
        .ports
        .iter()
        .map(|port| port.target_port.clone().unwrap().value)
        .collect();
    assert_eq!(
        targets,
        [PortRef::Name("web".into()), PortRef::Number(8081)]
    );
    assert_eq!(contents.diagnostics, []);
}

#[test]
fn lists_are_unwrapped_and_namespaces_defaulted() {
    check(
        "kubectl apply -n shop -f - <<EOF\nkind: List\nitems:\n\
         - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n\
         - {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {}}\n\
         - {apiVersion: apps/v1, kind: Deployment, metadata: {name: b, namespace: c}, spec: {template: {spec: {}}}}\n\
         - {apiVersion: v1, kind: Pod, metadata: {name: d}}\nEOF",
        &[
            "4 Namespace /shop",
            "5 Pod shop/a",
            "6 Deployment c/b",
            "7 Error: a Pod needs `spec`",
        ],
    );
    check("apiVersion: v1\nkind: List\nitems: []", &[]);
}

#[test]
fn kinds_and_versions() {
    let rule = istio("DestinationRule", "a", "host: a");
    check(
        &rule.replace("/v1", "/v1alpha3"),
        &["1 DestinationRule default/a"],
    );
    check(
        &rule.replace("/v1", "/v2"),
        &[
            "1 Error: a cluster has no DestinationRule in `networking.istio.io/v2`: write `apiVersion: networking.istio.io/v1`",
        ],
    );
    check(
        &rule.replace("Rule", "rule"),
        &[
            "2 Error: `networking.istio.io/v1` has no kind `Destinationrule`: did you mean `DestinationRule`?",
        ],
    );
    check(
        "apiVersion: v1\nkind: ServiceAccount\n---\napiVersion: serving.knative.dev/v1\nkind: Service",
        &[],
    );
    check(
        "apiVersion: extensions.istio.io/v1alpha1\nkind: TrafficExtension",
        &["2 Info: The kind TrafficExtension is not modelled, so a real proxy may act differently"],
    );
    check(
        "spec: {}",
        &["1 Error: a resource needs `kind`, as in `kind: VirtualService`"],
    );
}

#[test]
fn schema_errors_say_what_to_change() {
    let cases = [
        (
            "timout: 1s",
            "7 Error: an item of `http` has no field `timout`: did you mean `timeout`?",
        ),
        (
            "cors_policy: {}",
            "7 Error: an item of `http` has no field `cors_policy`: did you mean `corsPolicy`?",
        ),
        (
            "route:\n- destination:\n    host: a\n    weight: 1",
            "10 Error: `destination` has no field `weight`: it belongs one level up, in an item of `route`, so indent it less",
        ),
        (
            "attempts: 3",
            "7 Error: an item of `http` has no field `attempts`: it belongs one level down, inside `retries`",
        ),
        (
            "route:\n- destination: {hots: a}",
            "8 Error: `destination` has no field `hots`: did you mean `host`?",
        ),
        (
            "route:\n  destination: {host: a}",
            "7 Error: `route` must be a list, but it is a mapping: start each item with `- `",
        ),
        (
            "mirror: {host: a, port: 80}",
            "7 Error: `port` must be a mapping, but it is the number 80: put the value under a field, such as `number:`",
        ),
        (
            "timeout: 5",
            "7 Error: `timeout` must be a duration with a unit, such as `2s` or `500ms`, but it is the number 5",
        ),
        (
            "retries: {attempts: '3'}",
            "7 Error: `attempts` must be a whole number, but it is the string \"3\": remove the quotes",
        ),
        (
            "match:\n- uri: {exact: 1}",
            "8 Error: `exact` must be a string, but it is the number 1: put it in quotes",
        ),
        (
            "match:\n- uri:\n    exact: a\n    prefix: b",
            "10 Error: `prefix` cannot be used together with `exact`: keep one of them",
        ),
        (
            "directResponse: {}",
            "7 Error: `directResponse` needs `status`. It is the response's HTTP status.",
        ),
    ];
    for (rule, message) in cases {
        check(&with_rule(rule), &[message]);
    }
}

#[test]
fn an_unmodelled_field_gets_a_notice_and_an_inert_one_does_not() {
    check(
        &istio("WorkloadEntry", "a", "address: 10.0.0.1\nnetwork: east"),
        &[
            "1 WorkloadEntry default/a",
            "6 Info: `network` is not modelled, so a real proxy may act differently",
        ],
    );
    let named_port = "egress: [{port: {number: 1, name: a}, hosts: [./*]}]";
    check(&istio("Sidecar", "a", named_port), &["1 Sidecar default/a"]);
}

#[test]
fn unmodelled_fields_are_still_checked() {
    check(
        &istio(
            "DestinationRule",
            "a",
            "host: a\ntrafficPolicy: {tls: {mode: SIMPEL}}",
        ),
        &[
            "6 Error: `mode` must be one of `DISABLE`, `SIMPLE`, `MUTUAL`, `ISTIO_MUTUAL`, but it is the string \"SIMPEL\": did you mean `SIMPLE`?",
        ],
    );
}

#[test]
fn values_that_would_be_misread_get_a_warning() {
    check(
        &with_rule("redirect: {uri: /}\nmatch:\n- headers:\n    a:\n    b: {exact: “c”}"),
        &[
            "1 VirtualService default/a",
            "10 Warning: `a` in `headers` has no value, so it is ignored",
            "11 Warning: these typographic quotes become part of the value: use straight quotes, \" or '",
        ],
    );
}
