//! Settings that are not followed say so, on their lines.

use crate::{load, scenario};

const CAPTURE: &str = "traffic.sidecar.istio.io";

fn noticed_lines(text: &str) -> Vec<u32> {
    let problems = load(&scenario(text, "")).problems().into_iter();
    let notices = problems.filter(|it| it.code == "not-modelled");
    notices.map(|it| it.line).collect()
}

#[test]
fn annotations_that_change_what_is_captured() {
    for (annotation, is_noticed) in [
        (format!("{CAPTURE}/excludeOutboundPorts: '5432'"), true),
        (format!("{CAPTURE}/excludeOutboundPorts: ''"), false),
        (format!("{CAPTURE}/excludeInboundPorts: '15020, 80'"), true),
        (
            format!("{CAPTURE}/excludeInboundPorts: '15020,15090'"),
            false,
        ),
        (format!("{CAPTURE}/includeOutboundIPRanges: ''"), true),
        (format!("{CAPTURE}/includeOutboundIPRanges: '*'"), false),
        ("sidecar.istio.io/interceptionMode: NONE".to_owned(), true),
        (
            "sidecar.istio.io/interceptionMode: REDIRECT".to_owned(),
            false,
        ),
    ] {
        let (meta, spec) = (
            format!("annotations: {{{annotation}}}"),
            "spec: {containers: [{name: a}]}",
        );
        let text = format!(
            "{{apiVersion: v1, kind: Pod, {spec}, metadata: {{name: a,\n {meta}}}}}\n---\n\
             {{apiVersion: apps/v1, kind: Deployment, metadata: {{name: b}},\n \
             spec: {{replicas: 2, template: {{{spec}, metadata: {{{meta}}}}}}}}}"
        );
        let lines: &[u32] = if is_noticed { &[2, 5] } else { &[] };
        assert_eq!(noticed_lines(&text), lines, "{annotation}");
    }
}

#[test]
fn labels_for_persistent_sessions() {
    for label in ["persistent-session", "persistent-session-header"] {
        let text = format!(
            "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  labels: {{istio.io/{label}: x}}\nspec: {{ports: [{{port: 80}}]}}"
        );
        assert_eq!(noticed_lines(&text), [5], "{label}");
    }
}

#[test]
fn a_pod_with_an_ipv6_address() {
    let pod = |address: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{}}\nstatus: {{podIP: '{address}'}}"
        )
    };
    assert_eq!(noticed_lines(&pod("fd00::1")), [5]);
    assert!(noticed_lines(&pod("10.0.0.1")).is_empty());
}
