//! Sidecars, `tcp` and `tls` rules, and the mesh's settings.

use crate::{Editor, istio};

/// The first line that is shown after the resource, if that is kept, must have the given words.
#[track_caller]
fn judge(resource: &dyn Fn(&str) -> String, cases: &[(&str, bool, &str)]) {
    for (input, kept, words) in cases {
        let shown = Editor::default().show(&resource(input), false);
        assert_eq!(!shown[0].contains(": "), *kept, "{input}: {shown:?}");
        let said = shown.get(usize::from(*kept)).map_or("", String::as_str);
        assert!(
            said.contains(words) && said.is_empty() == words.is_empty(),
            "{input}: {shown:?}"
        );
    }
}

#[test]
fn sidecars() {
    judge(
        &|spec| istio("Sidecar", "a", spec),
        &[
            (
                "egress: [{port: {number: 1}, hosts: [~/*]}, {hosts: ['*/*.a.com']}]",
                true,
                "",
            ),
            (
                "workloadSelector: {labels: {a: b}}",
                false,
                "needs `egress`",
            ),
            ("egress: [{hosts: [./reviews]}]", false, "no short names"),
            ("egress: [{hosts: ['./*a.com']}]", false, "whole part"),
            (
                "egress: [{hosts: [./*]}, {port: {number: 1}, hosts: [./*]}]",
                false,
                "only the last",
            ),
            (
                "egress: [{port: {number: 1, protocol: HTPP}, hosts: [./*]}]",
                false,
                "did you mean `HTTP",
            ),
            (
                "egress: [{port: {number: 1}, bind: here, hosts: [./*]}]",
                false,
                "an IP address",
            ),
            (
                "egress: [{port: {protocol: HTTP}, bind: 'unix:///a', hosts: [./*]}]",
                true,
                "not modelled",
            ),
            (
                "ingress: [{port: {number: 1}}, {port: {number: 1}}]",
                false,
                "has this port",
            ),
            (
                "ingress: [{port: {number: 1}, defaultEndpoint: '10.0.0.1:80'}]",
                false,
                "in the pod",
            ),
            ("inboundConnectionPool: {}", false, "needs `tcp` or `http`"),
            (
                "outboundTrafficPolicy: {egressProxy: {host: a.b, port: {number: 1}}}",
                false,
                "ALLOW_ANY",
            ),
        ],
    );
}

#[test]
fn tcp_and_tls_rules() {
    judge(
        &|rules| {
            let rules = rules.replace("TO", "route: [{destination: {host: a}}]");
            istio(
                "VirtualService",
                "a",
                &format!("hosts: ['*.a.com']\n{rules}"),
            )
        },
        &[
            ("tls: [{match: [{sniHosts: [b.a.com]}], TO}]", true, ""),
            (
                "tls: [{match: [{sniHosts: [a.com]}], TO}]",
                false,
                "must be one of",
            ),
            ("tls: [{match: [], TO}]", false, "needs a `match`"),
            ("tcp: [{match: [{port: 1}]}]", false, "add `route`"),
            (
                "tcp: [{match: [{destinationSubnets: [10.0.0.0/33]}], TO}]",
                false,
                "no IP address or range",
            ),
        ],
    );
}

#[test]
fn mesh_settings_are_judged_on_their_own_lines() {
    let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: istio}\ndata:\n  mesh: |-\n    accessLogFile: a\n";
    judge(
        &|line| format!("{head}\n    {line}"),
        &[
            ("enableAutoMtls: false", true, ""),
            (
                "trustDomian: a",
                true,
                "8 Warning: `trustDomian` is no mesh setting, so it is ignored: did you mean `trustDomain`?",
            ),
            (
                "discoverySelectors: [{}]",
                true,
                "8 Info: `discoverySelectors` is not modelled",
            ),
            (
                "connectTimeout: 5",
                false,
                "8 Error: `connectTimeout` must be a duration",
            ),
            (
                "connectTimeout: 0s",
                false,
                "istiod ignores all the mesh settings",
            ),
            ("trustDomain: a_b", false, "8 Error: `a_b` cannot be"),
            ("a: [", false, "8 Error"),
        ],
    );
}
