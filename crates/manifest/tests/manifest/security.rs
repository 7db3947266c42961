//! Gateway, PeerAuthentication and AuthorizationPolicy.

use crate::{Editor, istio};

const ACCEPTED: &str = "";

/// Each `spec`, put in for the `@` of `frame`, must get just the one error or warning, or none.
#[track_caller]
fn judge(kind: &str, frame: &str, cases: &[(&str, &str)]) {
    for (input, words) in cases {
        let mut text = istio(kind, "a", &frame.replace('@', input));
        if kind != "Gateway" {
            text = text.replacen("networking", "security", 1);
        }
        let mut shown = Editor::default().show(&text, false);
        let is_kept = shown.iter().any(|line| line.ends_with("default/a"));
        shown.retain(|line| line.contains(" Error: ") || line.contains(" Warning: "));
        let fits = match &shown[..] {
            [] => *words == ACCEPTED && is_kept,
            [line] => {
                *words != ACCEPTED && line.contains(words) && is_kept == words.contains("Warning")
            }
            _ => false,
        };
        assert!(fits, "{input}: wanted {words:?}, got {shown:?}");
    }
}

#[test]
fn gateway_hosts() {
    judge(
        "Gateway",
        "servers:\n- port: {number: 80, name: a, protocol: http}\n  hosts: [@]",
        &[
            ("'*', '*.a.com', ./a.com, '*/*', ns/10.0.0.1", ACCEPTED),
            ("", "at least one entry in `hosts`"),
            ("reviews", "7 Error: a Gateway takes no short name"),
            ("'*a.com'", "whole parts"),
            ("~/a.com", "cannot be a namespace"),
            ("'a.com:80'", "leave the port out"),
            ("'https://a.com'", "without a scheme"),
        ],
    );
}

#[test]
fn gateway_ports() {
    judge(
        "Gateway",
        "servers: [{hosts: ['*'], port: {name: a, @}]",
        &[
            (
                "number: 80, protocol: HTTP}, tls: {httpsRedirect: true}",
                ACCEPTED,
            ),
            ("number: 0, protocol: TCP}, bind: 'unix:///a'", ACCEPTED),
            ("number: 1, protocol: TCP}, bind: 'unix:///a'", "must be 0"),
            (
                "number: 1, protocol: TCP}, bind: localhost",
                "must be an IP address",
            ),
            ("number: 0, protocol: TCP}", "between 1 and 65535"),
            (
                "number: 80, protocol: HTTP, targetPort: 8080}",
                "no `targetPort`",
            ),
            ("number: 80, protocol: MONGOO}", "did you mean `MONGO`?"),
            ("number: 443, protocol: HTTPS}", "needs `tls`"),
            ("number: 443, protocol: TCP}, tls: {}", "takes no `tls`"),
            (
                "number: 443, protocol: HTTP}, tls: {mode: SIMPLE}",
                "only `httpsRedirect`",
            ),
        ],
    );
}

#[test]
fn gateway_certificates() {
    judge(
        "Gateway",
        "servers: [{hosts: ['*'], port: {name: a, number: 443, protocol: HTTPS}, tls: {@}}]",
        &[
            (
                "mode: MUTUAL, credentialName: a, cipherSuites: [AES128-SHA, '[A|B]']",
                ACCEPTED,
            ),
            (
                "mode: SIMPLE, tlsCertificates: [{serverCertificate: a, privateKey: b}]",
                ACCEPTED,
            ),
            ("mode: SIMPLE", "needs a certificate"),
            ("mode: SIMPLE, serverCertificate: a", "add `privateKey`"),
            (
                "mode: MUTUAL, serverCertificate: a, privateKey: b",
                "add `caCertificates`",
            ),
            (
                "mode: SIMPLE, serverCertificate: a, privateKey: b, caCrl: c",
                "remove `caCrl`",
            ),
            (
                "mode: SIMPLE, serverCertificate: a, privateKey: b, credentialName: c",
                "keep one",
            ),
            ("mode: SIMPLE, credentialNames: [a, b, c]", "one or two"),
            (
                "mode: ISTIO_MUTUAL, credentialName: a",
                "remove `credentialName`",
            ),
            ("credentialName: a", "Warning: `credentialName` is ignored"),
            ("httpsRedirect: true", "Warning: `httpsRedirect` belongs"),
            (
                "minProtocolVersion: TLSV1_1",
                "Warning: the default ciphers",
            ),
            ("cipherSuites: [RC4]", "Warning: `RC4` is not a cipher"),
        ],
    );
}

#[test]
fn peer_authentication() {
    judge(
        "PeerAuthentication",
        "@",
        &[
            ("", ACCEPTED),
            (
                "selector: {matchLabels: {a: b}}\nportLevelMtls: {80: {mode: DISABLE}}",
                ACCEPTED,
            ),
            ("mtls: {mode: strict}", "did you mean `STRICT`?"),
            (
                "portLevelMtls:\n  80: {}",
                "6 Error: `portLevelMtls` is about particular pods",
            ),
            ("portLevelMtls: {}", "is empty"),
            (
                "selector: {matchLabels: {a: b}}\nportLevelMtls: {http: {}}",
                "`http` is not a port",
            ),
            ("selector: {matchLabels: {a: '*'}}", "takes no `*`"),
            ("selector: {}", "Warning: this selector has no"),
        ],
    );
}

#[test]
fn authorization_actions_and_targets() {
    judge(
        "AuthorizationPolicy",
        "{@}",
        &[
            ("", ACCEPTED),
            (
                "action: DENY, rules: [{}], targetRefs: [{kind: Service, name: a}]",
                ACCEPTED,
            ),
            ("action: DENY, rules: []", "would apply to no request"),
            ("action: CUSTOM, rules: [{}]", "needs the authorizer"),
            ("provider: {name: a}", "only for `action: CUSTOM`"),
            (
                "action: CUSTOM, provider: {name: a}, rules: [{from: [{source: {namespaces: [a]}}]}]",
                "cannot test who",
            ),
            (
                "action: DENY, rules: [{to: [{operation: {paths: [/a]}}]}]",
                ACCEPTED,
            ),
            (
                "action: DENY, rules: [{to: [{operation: {paths: [/a], ports: ['80']}}]}]",
                ACCEPTED,
            ),
            (
                "targetRef: {kind: Gateway, name: a}",
                "`group: gateway.networking.k8s.io`",
            ),
            (
                "targetRef: {kind: Service, name: a, namespace: b}",
                "remove `namespace`",
            ),
            (
                "targetRef: {kind: Service, name: a}, selector: {}",
                "cannot be used together",
            ),
        ],
    );
}

#[test]
fn authorization_rules() {
    judge(
        "AuthorizationPolicy",
        "rules: [{@}]",
        &[
            (
                "from: [{source: {ipBlocks: [10.0.0.1/8, '::1'], trustDomains: ['*.org']}}]",
                ACCEPTED,
            ),
            ("from: [{source: {}}]", "`source` is empty"),
            (
                "from: [{namespaces: [a], source: {namespaces: [a]}}]",
                "inside `source`",
            ),
            (
                "from: [{source: {notIpBlocks: [10.0.0.0/40]}}]",
                "not an address",
            ),
            (
                "from: [{source: {serviceAccounts: [a], namespaces: [b]}}]",
                "its own `source`",
            ),
            (
                "from: [{source: {serviceAccounts: [a/b/c]}}]",
                "not a service account",
            ),
            ("from: [{source: {trustDomains: ['a*b']}}]", "one `*`"),
            (
                "to: [{operation: {paths: ['/a/{*}/{**}/b', '*.js']}}]",
                ACCEPTED,
            ),
            ("to: [{operation: {paths: ['/{id}']}}]", "braces stand only"),
            ("to: [{operation: {paths: ['/{**}/{*}']}}]", "can follow"),
            ("to: [{operation: {paths: ['/{*}/*']}}]", "plain text"),
            ("to: [{operation: {ports: [80]}}]", "put it in quotes"),
            ("to: [{operation: {methods: ['']}}]", "cannot be empty"),
            ("when: [{key: 'request.headers[a]', values: [b]}]", ACCEPTED),
            (
                "when: [{key: request.headers.a, values: [b]}]",
                "in brackets",
            ),
            (
                "when: [{key: source.namespaces, values: [b]}]",
                "did you mean `source.namespace`?",
            ),
            (
                "when: [{key: destination.port, notValues: [http]}]",
                "not a port",
            ),
            ("when: [{key: source.ip}]", "needs `values`"),
        ],
    );
}
