//! What no recording covers of authorization, tokens and outside authorizers.

use serde_json::{Value, json};
use xdslab::explain::Story;
use xdslab::{Lab, Scenario};

const CLUSTER: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: istio, namespace: istio-system}
data:
  mesh: |
    trustDomainAliases: [old.example]
    extensionProviders:
    - {name: http, envoyExtAuthzHttp: {service: judge.default.svc.cluster.local, port: 80, statusOnError: '503'}}
    - {name: grpc, envoyExtAuthzGrpc: {service: judge.default.svc.cluster.local, port: 81}}
    - {name: open, envoyExtAuthzHttp: {service: judge.default.svc.cluster.local, port: 80, failOpen: true}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{name: http, port: 80}, {name: tcp, port: 90}]}
---
apiVersion: v1
kind: Service
metadata: {name: judge}
spec: {selector: {app: judge}, ports: [{name: http, port: 80}, {name: grpc, port: 81}]}
";

fn policy(kind: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: security.istio.io/v1\nkind: {kind}\nmetadata: {{name: p}}\n\
         spec: {{selector: {{matchLabels: {{app: web}}}}, {spec}}}\n"
    )
}

fn access(spec: &str) -> String {
    policy("AuthorizationPolicy", spec)
}

fn issuer(more: &str) -> String {
    policy(
        "RequestAuthentication",
        &format!("jwtRules: [{{issuer: 'https://id', {more}}}]"),
    )
}

/// `judge` is how the provider's app answers.
fn send(policies: &str, judge: &str, request: Value) -> (Value, Story) {
    let scenario = json!({
        "version": 1,
        "files": [{"name": "mesh.yaml", "text": format!("{CLUSTER}{policies}")}],
        "upstreams": {"default/judge": judge},
        "requests": [request],
    });
    let scenario = Scenario::read(&scenario.to_string()).unwrap();
    let mut lab = Lab::new();
    lab.load(&scenario);
    let outcome = lab.send(&scenario.requests[0]).unwrap();
    (outcome.to_json(), Story::of(&outcome, &lab))
}

fn get() -> Value {
    json!({"url": "http://web/"})
}

fn as_ann() -> Value {
    let claims = json!({"iss": "https://id", "sub": "ann", "aud": "shop", "scope": "read write", "org": {"teams": ["a", "b"]}});
    json!({"url": "http://web/", "claims": claims})
}

#[test]
fn rules_test_identities_and_claims() {
    for (rule, status) in [
        (
            "from: [{source: {principals: [old.example/ns/default/sa/client]}}]",
            200,
        ),
        (
            "from: [{source: {principals: [new.example/ns/default/sa/client]}}]",
            403,
        ),
        ("from: [{source: {trustDomains: [old.example]}}]", 200),
        ("from: [{source: {notServiceAccounts: [client]}}]", 403),
        (
            "from: [{source: {requestPrincipals: ['https://id/ann']}}]",
            200,
        ),
        ("from: [{source: {requestPrincipals: ['*/bob']}}]", 403),
        ("when: [{key: request.auth.audiences, values: [shop]}]", 200),
        ("when: [{key: request.auth.presenter, values: ['*']}]", 403),
        (
            "when: [{key: 'request.auth.claims[scope]', values: [write]}]",
            200,
        ),
        (
            "when: [{key: 'request.auth.claims[org][teams]', values: [b]}]",
            200,
        ),
        (
            "when: [{key: 'request.auth.claims[org][teams]', notValues: [b]}]",
            403,
        ),
    ] {
        let policies = issuer("") + &access(&format!("rules: [{{{rule}}}]"));
        assert_eq!(
            send(&policies, "ok", as_ann()).0["status"],
            status,
            "{rule}"
        );
    }
}

#[test]
fn a_token_is_judged_where_the_rule_looks() {
    let bearer = json!({"url": "http://web/", "headers": {"authorization": "Bearer abc"}});
    let elsewhere =
        json!({"url": "http://web/", "headers": {"x-jwt": "$TOKEN"}, "claims": {"iss": "other"}});
    for (rule, request, status) in [
        ("", bearer, 401),
        ("audiences: [till]", as_ann(), 403),
        ("", elsewhere.clone(), 200),
        ("fromHeaders: [{name: x-jwt}]", elsewhere, 401),
    ] {
        assert_eq!(
            send(&issuer(rule), "ok", request).0["status"],
            status,
            "{rule}"
        );
    }
}

#[test]
fn the_app_gets_claims_in_place_of_the_token() {
    let rule = issuer("outputClaimToHeaders: [{header: x-user, claim: sub}]");
    let headers = &send(&rule, "ok", as_ann()).0["upstream"]["headers"];
    assert_eq!(headers["x-user"], "ann");
    assert!(headers["authorization"].is_null());
}

#[test]
fn a_pasted_token_is_uncertain() {
    let token = "Bearer eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiJodHRwczovL2lkIn0.c2ln";
    let request = json!({"url": "http://web/", "headers": {"authorization": token}});
    let (_, story) = send(&issuer(""), "ok", request);
    assert!(story.warnings.concat().contains("signature"), "{story:?}");
}

#[test]
fn a_provider_answers_as_its_app_does() {
    for (provider, judge, status) in [
        ("http", "ok", 200),
        ("http", "status:401", 401),
        ("http", "refuse", 503),
        ("grpc", "ok", 200),
        ("grpc", "status:500", 403),
        ("open", "status:500", 200),
        ("unknown", "ok", 403),
    ] {
        let policy = access(&format!(
            "action: CUSTOM, provider: {{name: {provider}}}, rules: [{{}}]"
        ));
        let (result, _) = send(&policy, judge, get());
        assert_eq!(result["status"], status, "{provider} {judge}");
        assert_eq!(result["app"].is_null(), status != 200, "{provider} {judge}");
    }
}

#[test]
fn a_denial_names_its_rule_and_line() {
    let policy = access(
        "action: DENY, rules: [{to: [{operation: {paths: [/x]}}]},\n  {to: [{operation: {methods: [GET]}}]}]",
    );
    let (_, story) = send(&policy, "ok", get());
    assert!(
        story
            .verdict
            .ends_with("rule 2 of policy default/p denies it"),
        "{}",
        story.verdict
    );
    let lines = story.diagnosis.unwrap().link.lines.unwrap();
    assert_eq!(
        lines.first as usize,
        format!("{CLUSTER}{policy}").lines().count()
    );
}

#[test]
fn a_tcp_port_says_what_became_of_http_fields() {
    for action in ["ALLOW", "DENY"] {
        let policy = access(&format!(
            "action: {action}, rules: [{{to: [{{operation: {{paths: [/x]}}}}]}}]"
        ));
        let (_, story) = send(&policy, "ok", json!({"url": "tcp://web:90"}));
        let cause = story.diagnosis.unwrap().cause;
        assert!(cause.contains("HTTP fields are left out"), "{cause}");
    }
}

#[test]
fn a_gateway_routes_by_claims() {
    let gateway = "---
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: {name: all, namespace: istio-system}
spec: {jwtRules: [{issuer: 'https://id'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: door, labels: {app: door}}
spec: {containers: [{name: istio-proxy, image: proxy}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec: {containers: [{name: app, image: web}]}
---
apiVersion: v1
kind: Service
metadata: {name: door}
spec: {selector: {app: door}, ports: [{name: http, port: 8080}]}
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: door}
spec: {selector: {app: door}, servers: [{port: {number: 8080, name: http, protocol: HTTP}, hosts: ['*']}]}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: ['*']
  gateways: [door]
  http:
  - match: [{headers: {'@request.auth.claims.org.teams': {exact: b}}}]
    route: [{destination: {host: web, port: {number: 80}}}]
";
    for (mut request, status) in [(as_ann(), 200), (get(), 404)] {
        request["from"] = "default/door".into();
        request["url"] = "http://shop.example:8080/".into();
        assert_eq!(send(gateway, "ok", request).0["status"], status);
    }
}
