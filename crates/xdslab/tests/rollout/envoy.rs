//! Envoy's own configuration, in static and subscribed files.

use super::*;

fn listener(routing: &str) -> String {
    format!(
        "{{name: web, address: {{socket_address: {{address: 0.0.0.0, port_value: 8080}}}},
  filter_chains: [{{filters: [{{name: envoy.filters.network.http_connection_manager, typed_config: {{
    '@type': type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager,
    stat_prefix: web, {routing}, http_filters: [{{name: envoy.filters.http.router, typed_config: {{
      '@type': type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}}}}]}}}}]}}]}}"
    )
}

fn hosts(action: &str) -> String {
    format!(
        "virtual_hosts: [{{name: all, domains: ['*'], routes: [{{match: {{prefix: /}}, {action}}}]}}]"
    )
}

fn fixed(status: u16) -> String {
    let hosts = hosts(&format!("direct_response: {{status: {status}}}"));
    let listener = listener(&format!("route_config: {{{hosts}}}"));
    format!(
        "static_resources:\n  listeners: [{}]",
        listener.replace('\n', "\n  ")
    )
}

fn subscribing() -> String {
    let rds =
        "rds: {route_config_name: web, config_source: {path_config_source: {path: rds.yaml}}}";
    format!(
        "node: {{id: a, cluster: a}}\ndynamic_resources: {{cds_config: {{path_config_source: {{path: cds.yaml}}}}}}
static_resources:\n  listeners: [{}]",
        listener(rds).replace('\n', "\n  ")
    )
}

fn routes(action: &str) -> String {
    let url = "type.googleapis.com/envoy.config.route.v3.RouteConfiguration";
    format!(
        "resources: [{{'@type': {url}, name: web, {}}}]",
        hosts(action)
    )
}

const CLUSTERS: &str =
    "resources: [{'@type': type.googleapis.com/envoy.config.cluster.v3.Cluster, name: app,
  load_assignment: {cluster_name: app, endpoints: [{lb_endpoints: [{endpoint: {address: {
    socket_address: {address: 10.0.0.1, port_value: 80}}}}]}]}}]";

fn roll(before: &[(&str, &str)], after: &[(&str, &str)], steps: &str) -> Run {
    let files = |all: &[(&str, &str)]| all.iter().map(|it| File::new(it.0, it.1)).collect();
    let mut scenario = scenario(&[], &[], &format!("{{rate: 10, steps: [{steps}]}}"));
    (scenario.baseline, scenario.files) = (files(before), files(after));
    scenario.requests = vec![Request::get("http://127.0.0.1:8080/")];
    run(&scenario)
}

#[test]
fn a_static_file_changes_nothing_until_a_restart() {
    let statuses = |new: &str, steps| {
        let run = roll(
            &[("envoy.yaml", &fixed(200))],
            &[("envoy.yaml", new)],
            steps,
        );
        assert!(run.pushes().is_empty());
        run.to_json()["statuses"].clone()
    };
    let both = "{at: 500ms, apply: [envoy.yaml]}, {at: 1500ms, restart: envoy}";
    assert_eq!(statuses(&fixed(204), ""), json!({"200": 20}));
    assert_eq!(statuses(&fixed(204), both), json!({"200": 15, "204": 5}));
    assert_eq!(
        statuses("static_resources: [", both),
        json!({"200": 15, "0": 5})
    );
}

#[test]
fn a_subscribed_file_applies_at_once() {
    let (bootstrap, to_app) = (subscribing(), routes("route: {cluster: app}"));
    let before = [
        ("envoy.yaml", &*bootstrap),
        ("cds.yaml", CLUSTERS),
        ("rds.yaml", &to_app),
    ];
    let answer = routes("direct_response: {status: 204}");
    let bad = routes("route: {cluster: app, regex_rewrite: {pattern: {regex: '(('}}}");
    for (name, text, types, statuses) in [
        ("rds.yaml", &*answer, "RDS", json!({"200": 5, "204": 15})),
        ("rds.yaml", &bad, "RDS!", json!({"200": 20})),
        (
            "cds.yaml",
            "resources: []",
            "CDS",
            json!({"200": 5, "503": 15}),
        ),
        ("cds.yaml", "resources: [", "CDS!", json!({"200": 20})),
    ] {
        let after = before.map(|it| if it.0 == name { (name, text) } else { it });
        for steps in ["", &format!("{{at: 500ms, apply: [{name}]}}")] {
            let run = roll(&before, &after, steps);
            assert_eq!(pushed(&run, "envoy"), types, "{text} {steps}");
            assert_eq!(run.to_json()["statuses"], statuses, "{text} {steps}");
        }
    }
}
