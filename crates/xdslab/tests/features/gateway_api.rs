//! What no recording shows of the Gateway API: assumptions, conditions, problems and refusals.

use xdslab::{Lab, Request, Scenario};

fn resource(kind: &str, meta: &str, spec: &str) -> String {
    format!(
        "apiVersion: gateway.networking.k8s.io/v1\nkind: {kind}\nmetadata: {{{meta}}}\nspec: {{{spec}}}\n---\n"
    )
}

fn route(parent: &str, rest: &str) -> String {
    resource(
        "HTTPRoute",
        "name: shop",
        &format!("parentRefs: [{{{parent}}}], {rest}"),
    )
}

fn rule(text: &str) -> String {
    route("name: edge", &format!("rules: [{{{text}}}]"))
}

fn lab(text: &str) -> Lab {
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", text));
    lab
}

const TO_WEB: &str = "rules: [{backendRefs: [{name: web, port: 80}]}]";

#[test]
fn a_bare_route_just_works() {
    for (parent, from, url) in [
        ("name: edge", "default/edge-istio", "http://example.com/"),
        (
            "name: edge, namespace: infra, sectionName: https",
            "infra/edge-istio",
            "https://example.com/",
        ),
        (
            "name: shop, kind: Service, group: '', port: 8080",
            "default/client",
            "http://shop:8080/",
        ),
    ] {
        let mut lab = lab(&route(parent, TO_WEB));
        assert_eq!(lab.sender().unwrap(), from);
        let result = lab.send(&Request::get(url)).unwrap().to_json();
        assert_eq!(result["route"], "default.shop.0", "{parent}");
        assert_eq!(result["status"], 200, "{parent}");
        assert!(lab.problems().is_empty(), "{:?}", lab.problems());
    }
}

#[test]
fn a_false_condition_is_told_and_is_a_problem_on_the_route() {
    let listener = "gatewayClassName: istio, listeners: [{name: http, port: 80, protocol: HTTP, hostname: a.com}]";
    let gateways = resource("Gateway", "name: edge", listener)
        + &resource("Gateway", "name: far, namespace: infra", listener);
    for (route, told) in [
        (
            route("name: edge, sectionName: web", TO_WEB),
            "Accepted is False (NoMatchingParent)",
        ),
        (
            route("name: edge", "hostnames: [b.com]"),
            "Accepted is False (NoMatchingListenerHostname)",
        ),
        (
            route("name: far, namespace: infra", TO_WEB),
            "Accepted is False (NotAllowedByListeners)",
        ),
        (
            route("name: far", TO_WEB),
            "no status: the namespace default has no Gateway far",
        ),
        (
            route("name: web, kind: Service", TO_WEB),
            "no status: a Service as a parent needs `group",
        ),
        (
            rule("backendRefs: [{name: web, namespace: infra, port: 80}]"),
            "ResolvedRefs is False (RefNotPermitted)",
        ),
        (
            rule("backendRefs: [{name: web, kind: Bucket}]"),
            "ResolvedRefs is False (InvalidKind)",
        ),
        (
            rule("backendRefs: [{name: web.default, port: 80}]"),
            "ResolvedRefs is False (InvalidDestination)",
        ),
        (
            rule("filters: [{type: ExtensionRef, extensionRef: {name: x}}]"),
            "ResolvedRefs is False (InvalidFilter)",
        ),
    ] {
        let lab = lab(&(route + &gateways));
        let facts = lab.applied(None);
        assert!(
            facts.iter().any(|it| it.text.contains(told)),
            "{told}: {facts:?}"
        );
        let lines: Vec<_> = lab.problems().iter().map(|it| it.line).collect();
        assert_eq!(lines, [4], "{told}: {:?}", lab.problems());
    }
}

#[test]
fn a_cluster_refuses_what_the_crds_forbid() {
    let gateway = |listeners: &str| {
        resource(
            "Gateway",
            "name: edge",
            &format!("gatewayClassName: istio, listeners: [{listeners}]"),
        )
    };
    for (text, cause) in [
        (rule("backendRefs: [{name: web}]"), "needs `port`"),
        (
            rule("matches: [{path: {value: api}}]"),
            "must start with `/`",
        ),
        (rule("matches: [{method: get}]"), "is not a method"),
        (rule("timeouts: {request: 1.5s}"), "is not a duration"),
        (
            rule("timeouts: {request: 1s, backendRequest: 2s}"),
            "may not be longer",
        ),
        (rule("filters: [{type: URLRewrite}]"), "needs `urlRewrite`"),
        (
            rule(
                "filters: [{type: RequestRedirect, requestRedirect: {}}], backendRefs: [{name: web, port: 80}]",
            ),
            "cannot have `backendRefs`",
        ),
        (route("name: edge", "hostnames: ['*']"), "leave it out"),
        (
            gateway("{name: a, port: 80, protocol: HTTP}, {name: b, port: 80, protocol: HTTP}"),
            "same port, protocol and hostname",
        ),
        (
            gateway("{name: a, port: 443, protocol: HTTPS, tls: {}}"),
            "needs `certificateRefs`",
        ),
    ] {
        let problems = lab(&text).problems();
        assert!(
            problems
                .iter()
                .any(|it| it.refused && it.message.contains(cause)),
            "{cause}: {problems:?}"
        );
    }
}
