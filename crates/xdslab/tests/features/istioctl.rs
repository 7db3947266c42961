//! Each of istioctl's codes: YAML that gives it, and the edit after which it is gone.

use xdslab::{Lab, Level, Level::*, Problem, Scenario};

/// A document a line, as `KIND [NAMESPACE/]NAME SPEC`. A Pod has its labels in place of a spec.
fn yaml(lines: &str) -> String {
    let document = |line: &str| {
        let [kind, name, spec] = line.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (namespace, name) = name.split_once('/').unwrap_or(("default", name));
        let container = if name == "edge" { "istio-proxy" } else { "app" };
        let (group, rest) = match kind {
            "Pod" => (
                "",
                format!(", labels: {spec}}}, spec: {{containers: [{{name: {container}}}]}}"),
            ),
            "Namespace" => ("", format!(", labels: {spec}}}")),
            "Service" => ("", format!("}}, spec: {spec}")),
            "AuthorizationPolicy" | "RequestAuthentication" => {
                ("security.istio.io/", format!("}}, spec: {spec}"))
            }
            _ => ("networking.istio.io/", format!("}}, spec: {spec}")),
        };
        let version = if kind == "EnvoyFilter" {
            "v1alpha3"
        } else {
            "v1"
        };
        format!(
            "{{apiVersion: {group}{version}, kind: {kind}, metadata: {{name: {name}, namespace: {namespace}{rest}}}\n"
        )
    };
    lines
        .lines()
        .map(document)
        .collect::<Vec<_>>()
        .join("---\n")
}

const CLUSTER: &str = "Pod shop-v1 {app: shop, version: v1}
    Pod shop-v2 {app: shop, version: v2}
    Service shop {selector: {app: shop}, ports: [{name: http, port: 80}]}
    Pod edge {app: edge}
    Service edge {selector: {app: edge}, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    Gateway door {selector: {app: edge}, servers: [{port: {number: 80, name: a, protocol: HTTP}, hosts: [shop.example]}]}";

fn problems(text: &str, assume: bool) -> Vec<Problem> {
    let mut scenario = Scenario::of_text("mesh.yaml", text);
    scenario.assume = assume;
    let mut lab = Lab::new();
    lab.load(&scenario);
    lab.problems()
}

/// `lines` join `CLUSTER`. `TO` stands for a route to its Service.
#[track_caller]
fn check(code: &str, level: Level, lines: &str, (wrong, right): (&str, &str)) {
    let levels = |lines: &str| {
        let lines = lines.replace(" TO", " route: [{destination: {host: shop}}]");
        let found = problems(&yaml(&format!("{CLUSTER}\n{lines}")), false);
        assert!(found.iter().all(|it| !it.refused), "{found:#?}");
        let levels: Vec<_> = found
            .iter()
            .filter(|it| it.code == code)
            .map(|it| it.level)
            .collect();
        (levels, found)
    };
    let (before, found) = levels(lines);
    assert_eq!(before, [level], "{found:#?}");
    let (after, found) = levels(&lines.replace(wrong, right));
    assert_eq!(after, [], "{found:#?}");
}

#[test]
fn rules_of_a_virtual_service() {
    let shop = |rules: &str| format!("VirtualService a {{hosts: [shop], {rules}}}");
    check(
        "IST0002",
        Info,
        &shop("http: [{ TO, fault: {delay: {fixedDelay: 1s, percent: 5}}}]"),
        ("percent: 5", "percentage: {value: 5}"),
    );
    check(
        "IST0133",
        Info,
        &shop("http: [{ TO, mirror: {host: shop}, mirrorPercent: 5}]"),
        (", mirrorPercent: 5", ""),
    );
    let nested = shop(
        "http: [{match: [{uri: {prefix: /a}}], TO}, {match: [{uri: {exact: /a/b}, method: {exact: GET}}], TO}]",
    );
    check("IST0130", Warning, &nested, ("/a/b", "/b"));
    check(
        "IST0130",
        Warning,
        &nested,
        ("/a/b}", "/a/b}, ignoreUriCase: true"),
    );
    check(
        "IST0130",
        Warning,
        &shop("http: [{ TO}, { TO}]"),
        ("[{ TO},", "[{match: [{port: 81}], TO},"),
    );
    check(
        "IST0130",
        Warning,
        &shop("tcp: [{match: [{port: 1}], TO}, {match: [{port: 01}], TO}]"),
        ("01", "2"),
    );
    check(
        "IST0131",
        Info,
        &shop("http: [{match: [{uri: {prefix: /a}}, {uri: {prefix: /ab}}], TO}]"),
        ("/ab", "/b"),
    );
}

#[test]
fn two_virtual_services_for_one_host() {
    let both = |second: &str| {
        format!(
            "VirtualService a {{hosts: [shop], http: [{{ TO}}]}}\nVirtualService b {{hosts: [shop.default.svc.cluster.local], {second}}}"
        )
    };
    let apart = ("shop.default.svc.cluster.local", "edge");
    check("IST0109", Error, &both("http: [{ TO}]"), apart);
    check("IST0109", Info, &both("tcp: [{ TO}]"), apart);
    check(
        "IST0109",
        Info,
        &both("exportTo: [.], http: [{ TO}]"),
        apart,
    );
    let bypass = "DestinationRule a {host: shop, subsets: [{name: v1, labels: {version: v1}}]}
        VirtualService a {hosts: [shop], http: [{route: [{destination: {host: shop, subset: v1}}]}]}
        VirtualService b {hosts: [shop.example], gateways: [door], http: [{ TO}]}";
    check(
        "IST0140",
        Warning,
        bypass,
        (" TO", "route: [{destination: {host: shop, subset: v1}}]"),
    );
}

#[test]
fn destinations() {
    let wide = |port: u16| {
        format!(
            "Service wide {{ports: [{{name: http, port: {port}}}, {{name: http-b, port: 81}}]}}
        VirtualService a {{hosts: [shop], http: [{{route: [{{destination: {{host: wide}}}}]}}]}}"
        )
    };
    let named = ("host: wide", "host: wide, port: {number: 81}");
    check("IST0112", Info, &wide(80), named);
    check("IST0112", Error, &wide(82), named);
    let hidden = "ServiceEntry far/a {hosts: [a.example], exportTo: [.], ports: [{number: 80, name: http, protocol: HTTP}]}
        VirtualService a {hosts: [shop], http: [{route: [{destination: {host: a.example}}]}]}";
    check("IST0101", Warning, hidden, ("[.]", "[default]"));
    check(
        "IST0174",
        Warning,
        "DestinationRule a {host: shop.default}",
        ("shop.default", "'*.local'"),
    );
    check(
        "IST0173",
        Info,
        "DestinationRule a {host: shop, subsets: [{name: a, labels: {version: v9}}]}",
        ("v9", "v1"),
    );
    let (tls, trusted) = (
        "tls: {mode: SIMPLE}",
        ("SIMPLE", "SIMPLE, caCertificates: /ca.pem"),
    );
    let rule =
        |policy: &str| format!("DestinationRule a {{host: shop, trafficPolicy: {{{policy}}}}}");
    check("IST0128", Info, &rule(tls), trusted);
    check(
        "IST0128",
        Warning,
        &rule("tls: {mode: SIMPLE, insecureSkipVerify: true}"),
        ("insecureSkipVerify: true", "caCertificates: /ca.pem"),
    );
    check(
        "IST0129",
        Info,
        &rule(&format!(
            "portLevelSettings: [{{port: {{number: 80}}, {tls}}}]"
        )),
        trusted,
    );
}

#[test]
fn gateways_and_what_binds_to_them() {
    let bound = |hosts: &str, gateway: &str| {
        format!("VirtualService a {{hosts: [{hosts}], gateways: [{gateway}], http: [{{ TO}}]}}")
    };
    check(
        "IST0101",
        Error,
        &bound("shop.example", "gate"),
        ("[gate]", "[door]"),
    );
    check(
        "IST0132",
        Warning,
        &bound("b.example", "door"),
        ("b.example", "'*.example'"),
    );
    check(
        "IST0132",
        Warning,
        &bound("shop.example, b.example", "door"),
        ("[door]", "[door, mesh]"),
    );
    let inner = "a-istio-autogenerated-k8s-gateway-b";
    check(
        "IST0165",
        Warning,
        &bound("shop.example", inner),
        (inner, "door"),
    );
    let claim = "VirtualService a {hosts: [shop.example], gateways: [door], http: [{match: [{headers: {'@request.auth.claims.sub': {exact: a}}}], TO}]}
        RequestAuthentication a {selector: {matchLabels: {app: shop}}}";
    check("IST0149", Error, claim, ("app: shop", "app: edge"));

    let gateway = |name: &str, port: &str, rest: &str| {
        format!(
            "Gateway {name} {{selector: {{app: edge}}, servers: [{{port: {{name: a, number: {port}}}, {rest}}}]}}\n"
        )
    };
    let plain = |port| gateway("second", port, "hosts: [shop.example]");
    check(
        "IST0101",
        Error,
        &plain("80, protocol: HTTP").replace("edge", "egde"),
        ("egde", "edge"),
    );
    check(
        "IST0162",
        Warning,
        &plain("81, protocol: HTTP"),
        ("81", "443"),
    );
    check(
        "IST0145",
        Info,
        &plain("80, protocol: HTTP"),
        ("shop.example", "b.example"),
    );
    check("IST0145", Error, &plain("80, protocol: TCP"), ("80", "443"));
    let secure = |name, host| {
        gateway(
            name,
            "443, protocol: HTTPS",
            &format!("hosts: [{host}], tls: {{mode: SIMPLE, credentialName: all}}"),
        )
    };
    check(
        "IST0145",
        Error,
        &(secure("a", "a.example") + &secure("b", "'a.example'")),
        ("'a.", "'b."),
    );
    check(
        "IST0138",
        Warning,
        &(secure("a", "a.example") + &secure("b", "b.example")),
        (
            "b.example], tls: {mode: SIMPLE, credentialName: all",
            "b.example], tls: {mode: SIMPLE, credentialName: own",
        ),
    );
}

#[test]
fn selectors() {
    let sidecar = |name: &str, labels: &str| {
        format!(
            "Sidecar {name} {{workloadSelector: {{labels: {{{labels}}}}}, egress: [{{hosts: ['./*']}}]}}\n"
        )
    };
    check("IST0101", Error, &sidecar("a", "app: shp"), ("shp", "shop"));
    check(
        "IST0110",
        Error,
        &(sidecar("a", "app: shop") + &sidecar("b", "version: v1")),
        ("app: shop", "version: v2"),
    );
    check(
        "IST0111",
        Error,
        "Sidecar a {egress: [{hosts: ['./*']}]}\nSidecar b {egress: [{hosts: ['./*']}]}",
        ("Sidecar b", "Sidecar far/b"),
    );
    let policy = "AuthorizationPolicy far/a {selector: {matchLabels: {app: shop}}}";
    check("IST0127", Warning, policy, ("far/", "istio-system/"));
    let managed = "Pod far/edge {app: shop, gateway.networking.k8s.io/gateway-name: a}";
    check(
        "IST0166",
        Info,
        &format!("{policy}\n{managed}"),
        ("gateway.networking.k8s.io/", ""),
    );
    check(
        "IST0102",
        Info,
        "Namespace far {team: enabled}",
        ("team", "istio-injection"),
    );
}

#[test]
fn ports() {
    let second = |port: &str| format!("Service b {{selector: {{app: shop}}, ports: [{{{port}}}]}}");
    check(
        "IST0118",
        Info,
        &second("name: web, port: 81"),
        ("web", "http-web"),
    );
    check(
        "IST0116",
        Warning,
        &second("name: tcp, port: 80"),
        ("tcp", "http"),
    );
    check(
        "IST0137",
        Info,
        &second("name: http, port: 81, targetPort: 80"),
        ("80", "81"),
    );
    check(
        "IST0150",
        Info,
        "Service b {type: ExternalName, externalName: b.example, ports: [{name: tcp, port: 80}]}",
        ("tcp", "http"),
    );
    check(
        "IST0134",
        Warning,
        "ServiceEntry a {hosts: [a.example], resolution: DNS, ports: [{number: 1, name: a, protocol: TCP}]}",
        ("resolution", "addresses: [192.0.2.1], resolution"),
    );
    let deny = "AuthorizationPolicy a {action: DENY, rules: [{to: [{operation: {paths: [/a]}}]}]}";
    let limited = ("paths", "ports: ['80'], paths");
    check("IST0133", Info, deny, limited);
    check(
        "IST0133",
        Warning,
        &format!("{deny}\n{}", second("name: tcp, port: 81")),
        limited,
    );
}

#[test]
fn patches() {
    let filter = |name: &str, patch: &str| {
        format!("EnvoyFilter {name} {{configPatches: [{{applyTo: {patch}}}]}}\n")
    };
    let on = |kind: &str, operation: &str| {
        filter(
            "a",
            &format!("{kind}, patch: {{operation: {operation}, value: {{name: x}}}}"),
        )
    };
    check(
        "IST0152",
        Error,
        &on("CLUSTER", "REPLACE"),
        ("REPLACE", "MERGE"),
    );
    check(
        "IST0153",
        Error,
        &on("ROUTE_CONFIGURATION", "ADD"),
        ("ADD", "MERGE"),
    );
    check("IST0153", Info, &on("HTTP_ROUTE", "ADD"), ("ADD", "MERGE"));
    check(
        "IST0154",
        Error,
        &on("ROUTE_CONFIGURATION", "REMOVE"),
        ("REMOVE", "MERGE"),
    );
    let ranked = ("b {", "b {priority: 1, ");
    let after = filter(
        "b",
        "HTTP_ROUTE, match: {routeConfiguration: {vhost: {route: {name: x}}}}, patch: {operation: INSERT_AFTER, value: {name: z}}",
    );
    check("IST0151", Info, &after, ranked);
    check(
        "IST0151",
        Warning,
        &(on("HTTP_ROUTE", "INSERT_FIRST") + &after),
        ranked,
    );
    let versioned = filter(
        "a",
        "HTTP_ROUTE, match: {proxy: {proxyVersion: '1.*'}}, patch: {operation: INSERT_FIRST, value: {name: z}}",
    );
    check("IST0155", Info, &(versioned + &after), ranked);
    let found = problems(
        &yaml(&format!("{CLUSTER}\n{}", on("CLUSTER", "REPLACE"))),
        false,
    );
    assert_eq!(
        found.iter().filter(|it| it.level > Info).count(),
        1,
        "{found:#?}"
    );
}

#[test]
fn a_sound_cluster_and_a_part_of_one_are_quiet() {
    assert_eq!(problems(&yaml(CLUSTER), false), []);
    for part in [
        "AuthorizationPolicy a {selector: {matchLabels: {app: shop}}}",
        "Sidecar a {workloadSelector: {labels: {app: shop}}, egress: [{hosts: ['./*']}]}",
        "DestinationRule a {host: api.example}",
        "Gateway a {selector: {app: edge}, servers: [{port: {number: 81, name: a, protocol: HTTP}, hosts: ['*']}]}",
        "VirtualService a {hosts: [a.example], gateways: [door], http: [{route: [{destination: {host: shop}}]}]}",
    ] {
        assert_eq!(problems(&yaml(part), true), [], "{part}");
        assert_ne!(problems(&yaml(part), false), [], "{part}");
    }
}

#[test]
fn an_annotation_suppresses_codes_on_its_own_resource() {
    let text = yaml("DestinationRule a {host: a}\nDestinationRule b {host: b}");
    for (codes, left) in [("IST0118, IST0174", 1), ("*", 1), ("IST0118", 2)] {
        let annotated =
            format!("name: a, annotations: {{galley.istio.io/analyze-suppress: '{codes}'}}");
        let found = problems(&text.replace("name: a", &annotated), false);
        assert_eq!(found.len(), left, "{codes}");
        assert_eq!(
            found[left - 1].resource.as_deref(),
            Some("DestinationRule default/b")
        );
    }
}
