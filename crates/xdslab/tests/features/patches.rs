//! What no recording covers of EnvoyFilter and WasmPlugin.

use xdslab::{Lab, Level, Request, Scenario, Section};

const HTTP: &str = "type.googleapis.com/envoy.extensions.filters.http";
const MANAGER: &str = "name: envoy.filters.network.http_connection_manager";

fn lab(yaml: &str) -> Lab {
    let text = format!(
        "{yaml}\n---\napiVersion: v1\nkind: Service\nmetadata: {{name: web}}\n\
         spec: {{selector: {{app: web}}, ports: [{{name: http, port: 80, targetPort: 8080}}]}}"
    );
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", text));
    lab
}

/// Each patch is its `applyTo`, `match`, `operation` and `value`. The first is on line 6.
fn patched(patches: &[[&str; 4]]) -> Lab {
    let mut text = "apiVersion: networking.istio.io/v1alpha3\nkind: EnvoyFilter\n\
                    metadata: {name: test}\nspec:\n  configPatches:"
        .to_owned();
    for [kind, condition, operation, value] in patches {
        text += &format!(
            "\n  - {{applyTo: {kind}, match: {{{condition}}}, patch: {{operation: {operation}, value: {{{value}}}}}}}"
        );
    }
    lab(&text)
}

fn report(lab: &Lab) -> String {
    let facts = lab.applied(None).into_iter().map(|it| it.text);
    let problems = lab
        .problems()
        .into_iter()
        .map(|it| format!("{} {}: {}", it.line, it.level, it.message));
    facts.chain(problems).collect::<Vec<_>>().join("\n")
}

fn at_filter(name: &str) -> String {
    format!(
        "listener: {{filterChain: {{filter: {{{MANAGER}, subFilter: {{name: envoy.filters.http.{name}}}}}}}}}"
    )
}

#[test]
fn each_patch_tells_what_it_did() {
    let web = "cluster: {service: web.default.svc.cluster.local}";
    let lua = format!("name: lua, typed_config: {{'@type': {HTTP}.lua.v3.Lua, inline_code: x}}");
    let (router, typo) = (at_filter("router"), at_filter("ruter"));
    for (patch, wanted) in [
        (
            ["CLUSTER", web, "MERGE", "connectTimeout: 1m"],
            "- connect_timeout: 10s\n+ connect_timeout: 60s",
        ),
        (
            ["CLUSTER", web, "MERGE", "conect_timeout: 1s"],
            "6 warning: istiod drops this",
        ),
        (
            ["CLUSTER", web, "MERGE", "connect_timeout: 5"],
            "6 error: connect_timeout must be a duration",
        ),
        (
            ["CLUSTER", web, "REPLACE", "name: x"],
            "istiod ignores this operation on clusters",
        ),
        (
            ["CLUSTER", "cluster: {service: web}", "REMOVE", ""],
            "the service `web`; found `web.default.",
        ),
        (
            ["CLUSTER", "context: GATEWAY", "REMOVE", ""],
            "context `GATEWAY`; found `SIDECAR_",
        ),
        (
            [
                "CLUSTER",
                "proxy: {proxyVersion: '^1\\.2\\d'}",
                "REMOVE",
                "",
            ],
            "not fit the proxy's version",
        ),
        (
            ["CLUSTER", "listener: {name: x}", "REMOVE", ""],
            "6 error: clusters are matched by `cluster`",
        ),
        (
            ["LISTENER", "listener: {portNumber: 80}", "REMOVE", ""],
            "Patch 1 removed 1 listener",
        ),
        (
            ["HTTP_FILTER", &router, "INSERT_BEFORE", &lua],
            "before HTTP filter envoy.filters.http.router",
        ),
        (
            ["HTTP_FILTER", &typo, "INSERT_BEFORE", &lua],
            "no HTTP filter there is named `envoy.filters.http.ruter`",
        ),
        (
            ["HTTP_FILTER", "", "ADD", &lua],
            "6 error: Envoy would refuse this",
        ),
        (
            ["HTTP_FILTER", &router, "REMOVE", ""],
            "6 error: Envoy would refuse this",
        ),
    ] {
        let report = report(&patched(&[patch]));
        assert!(report.contains(wanted), "{patch:?} gave\n{report}");
    }
}

#[test]
fn common_filters_load_and_make_outcomes_uncertain() {
    let bucket = "stat_prefix: limit, token_bucket: {max_tokens: 4, tokens_per_fill: 4, fill_interval: 60s}, \
                  filter_enabled: {runtime_key: enabled, default_value: {numerator: 100, denominator: HUNDRED}}";
    for settings in [
        format!("{HTTP}.local_ratelimit.v3.LocalRateLimit, {bucket}"),
        format!(
            "type.googleapis.com/udpa.type.v1.TypedStruct, type_url: {HTTP}.local_ratelimit.v3.LocalRateLimit, value: {{{bucket}}}"
        ),
        format!("{HTTP}.lua.v3.Lua, defaultSourceCode: {{inlineString: x}}"),
        format!(
            "{HTTP}.ratelimit.v3.RateLimit, domain: shop, rate_limit_service: {{grpc_service: {{envoy_grpc: {{cluster_name: limits}}}}}}"
        ),
        format!(
            "{HTTP}.header_mutation.v3.HeaderMutation, mutations: {{request_mutations: [{{remove: x}}]}}"
        ),
    ] {
        let value = format!("name: extra, typed_config: {{'@type': {settings}}}");
        let mut lab = patched(&[["HTTP_FILTER", &at_filter("router"), "INSERT_BEFORE", &value]]);
        assert!(
            lab.problems().iter().all(|it| it.level == Level::Info),
            "{}",
            report(&lab)
        );
        let result = lab.send(&Request::get("http://web/")).unwrap().to_json();
        assert_eq!(result["uncertain"], true, "{result}");
    }
}

#[test]
fn a_server_can_be_routed_to_another_service() {
    let value = "match: {path: /old}, route: {cluster: 'outbound|80||web.default.svc.cluster.local', prefix_rewrite: /new}";
    let mut lab = patched(&[[
        "HTTP_ROUTE",
        "context: SIDECAR_INBOUND",
        "INSERT_FIRST",
        value,
    ]]);
    let result = lab.send(&Request::get("http://web/old")).unwrap().to_json();
    assert_eq!(result["status"], 200, "{result}");
}

#[test]
fn a_trace_names_the_patch_that_chose_its_cluster() {
    let detour = "route: {cluster: PassthroughCluster}";
    let mut lab = patched(&[["HTTP_ROUTE", "context: SIDECAR_OUTBOUND", "MERGE", detour]]);
    let outcome = lab.send(&Request::get("http://web/")).unwrap();
    let story = xdslab::explain::Story::of(&outcome, &lab);
    let rows = story.hops[0].stages.iter().map(|it| &it.head);
    let patched: Vec<_> = rows.filter(|it| it.text.contains("set by")).collect();
    assert_eq!(patched[0].label, "Cluster");
    assert!(
        patched[0]
            .text
            .ends_with("; set by EnvoyFilter default/test")
    );
}

#[test]
fn extension_configs_are_listed_when_a_filter_asks_for_them() {
    let config = |name| format!("name: {name}, typed_config: {{'@type': {HTTP}.lua.v3.Lua}}");
    let asks = format!(
        "name: used, config_discovery: {{config_source: {{ads: {{}}}}, type_urls: [{HTTP}.lua.v3.Lua]}}"
    );
    let lab = patched(&[
        ["EXTENSION_CONFIG", "", "ADD", &config("used")],
        ["EXTENSION_CONFIG", "", "ADD", &config("spare")],
        ["HTTP_FILTER", "", "INSERT_FIRST", &asks],
    ]);
    let config = lab.config(None).unwrap();
    let rows = &config.tables(Section::Extensions)[0].rows;
    assert_eq!(Vec::from_iter(rows.iter().map(|it| &it.resource)), ["used"]);
    assert!(config.json(Section::All).contains("ecds_filters"));
    assert!(report(&lab).contains("7 warning: this patch changes nothing"));
}

#[test]
fn wasm_plugins_stand_by_phase_and_priority() {
    let plugins = [
        ("c", "phase: STATS"),
        ("b", "phase: AUTHN"),
        ("a", "phase: AUTHN, priority: 5"),
        ("d", "match: [{mode: SERVER}]"),
    ];
    let plugins = plugins.map(|(name, spec)| {
        format!("apiVersion: extensions.istio.io/v1alpha1\nkind: WasmPlugin\nmetadata: {{name: {name}}}\nspec: {{url: 'oci://example.com/x', {spec}}}")
    });
    let config = lab(&plugins.join("\n---\n")).config(None).unwrap();
    let listeners: serde_json::Value =
        serde_json::from_str(&config.json(Section::Listeners)).unwrap();
    let filters = &listeners[0]["filter_chains"][0]["filters"][0]["typed_config"]["http_filters"];
    let names = filters
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap());
    let own =
        names.filter_map(|it| it.strip_prefix("extensions.istio.io/trafficextension/default."));
    assert_eq!(own.map(|it| &it[..1]).collect::<String>(), "abc");
    assert_eq!(config.tables(Section::Extensions)[0].rows.len(), 4);
}

#[test]
fn an_added_authorizer_whose_cluster_is_missing_denies() {
    let value = format!(
        "name: extra, typed_config: {{'@type': {HTTP}.ext_authz.v3.ExtAuthz, transport_api_version: V3, grpc_service: {{envoy_grpc: {{cluster_name: auth}}}}}}"
    );
    let mut lab = patched(&[["HTTP_FILTER", &at_filter("router"), "INSERT_BEFORE", &value]]);
    let result = lab.send(&Request::get("http://web/")).unwrap().to_json();
    assert_eq!(result["flags"], "UAEX", "{result}");
}
