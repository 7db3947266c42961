//! What the trace says of balancers, ejections and circuit breakers.

use xdslab::explain::Story;

use crate::{load, scenario};

const BOOTSTRAP: &str = r#"
static_resources:
  listeners:
  - address: {socket_address: {address: 127.0.0.1, port_value: 80}}
    filter_chains:
    - filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: web
          http_filters:
          - name: envoy.filters.http.router
            typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}
          route_config:
            virtual_hosts:
            - name: all
              domains: ["*"]
              routes:
              - match: {prefix: /}
                route: {cluster: c, retry_policy: {retry_on: 5xx}, hash_policy: [{query_parameter: {name: user}}]}
  clusters:
  - name: c
    SETTING
    load_assignment:
      cluster_name: c
      endpoints:
      - lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 1}}}}]
      - lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 2}}}}]
        priority: 1
"#;
const REST: &str =
    "upstreams: {'127.0.0.1:1': 'status:503'}\nrequests: [{url: 'http://127.0.0.1/?user=al'}]";

#[test]
fn the_trace_gives_the_reasons_for_a_pick() {
    let ejecting = "outlier_detection: {consecutive_5xx: 1, max_ejection_percent: 50}";
    for (setting, expected) in [
        (
            "lb_policy: MAGLEV",
            "query parameter user gives the hash key \"al\"",
        ),
        (
            "",
            "priority 0, the first choice, takes 100% of such attempts",
        ),
        (
            ejecting,
            "after 1 server error in a row, 127.0.0.1:1 is ejected for 30 s",
        ),
        (
            ejecting,
            "priority 1, a fallback, takes 100% of such attempts; 127.0.0.1:2 is the only",
        ),
        (
            "outlier_detection: {consecutive_5xx: 1}",
            "stays in, as at most 10% of the endpoints may be ejected",
        ),
        (
            "circuit_breakers: {thresholds: [{max_retries: 0}]}",
            "max_retries is 0",
        ),
        (
            "lb_subset_config: {subset_selectors: [{keys: [v]}]}",
            "the route names no subset",
        ),
    ] {
        let scenario = scenario(&BOOTSTRAP.replace("SETTING", setting), REST);
        let mut lab = load(&scenario);
        let outcome = lab.send(&scenario.requests[0]).unwrap();
        let story = Story::of(&outcome, &lab);
        let stages = story.hops[0].stages.iter();
        let rows = stages.flat_map(|stage| stage.rows.iter().chain([&stage.head]));
        let texts: Vec<_> = rows.map(|row| &row.text).collect();
        assert!(
            texts.iter().any(|text| text.contains(expected)),
            "{expected}: {texts:#?}"
        );
    }
}
