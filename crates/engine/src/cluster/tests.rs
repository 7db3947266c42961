//! A cluster, a route and a run of requests in; where each went out.

use std::time::Duration;

use crate::*;

const BOOTSTRAP: &str = r#"
static_resources:
  listeners:
  - address: {socket_address: {address: 0.0.0.0, port_value: 80}}
    filter_chains:
    - filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: web
          http_filters: [{name: envoy.filters.http.router}]
          route_config:
            virtual_hosts: [{name: all, domains: ["*"], routes: [{match: {prefix: /}, route: {cluster: c, ROUTE}}]}]
  clusters: [{name: c, load_assignment: {cluster_name: c, endpoints: [GROUPS]}, CLUSTER}]
"#;
const NO_PANIC: &str = "common_lb_config: {healthy_panic_threshold: {}}";
const BY_USER: &str = "hash_policy: [{header: {header_name: x-user}}]";

/// Ports from 500 to 599 answer with that status, port 1 refuses, and the others answer 200.
struct Apps;

impl Upstream for Apps {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let reply = match port(dispatch.endpoint) {
            1 => Reply::Refused,
            status @ 500..600 => Reply::Response(Response::new(status)),
            _ => Reply::Response(Response::new(200)),
        };
        Answer {
            reply,
            ended: dispatch.now,
        }
    }
}

fn port(address: &Address) -> u16 {
    let Address::Ip(address) = address else {
        panic!("apps have IP addresses")
    };
    address.port()
}

/// Groups are written `ports; fields | …`. A port may end in `!` (unhealthy), `?` (degraded),
/// `*` (weight 3) or `+` (labelled `v: new`).
fn load(groups: &str, cluster: &str, route: &str) -> Result<Proxy, Vec<Rejection>> {
    let endpoint = |word: &str| {
        let port = word.trim_end_matches(['!', '?', '*', '+']);
        let extra = match &word[port.len()..] {
            "!" => "health_status: UNHEALTHY",
            "?" => "health_status: DEGRADED",
            "*" => "load_balancing_weight: 3",
            "+" => "metadata: {filter_metadata: {envoy.lb: {v: new}}}",
            _ => "",
        };
        format!(
            "{{endpoint: {{address: {{socket_address: {{address: 127.0.0.1, port_value: {port}}}}}}}, {extra}}}"
        )
    };
    let group = |text: &str| {
        let (ports, fields) = text.split_once(';').unwrap_or((text, ""));
        let endpoints: Vec<_> = ports.split_whitespace().map(endpoint).collect();
        format!("{{lb_endpoints: [{}], {fields}}}", endpoints.join(", "))
    };
    let groups: Vec<_> = groups.split('|').map(group).collect();
    let text = BOOTSTRAP
        .replace("GROUPS", &groups.join(", "))
        .replace("CLUSTER", cluster)
        .replace("ROUTE", route);
    let (bootstrap, problems) = xds::read(&source::parse(&text).unwrap(), xds::BOOTSTRAP);
    assert!(problems.is_empty(), "{problems:?}");
    Proxy::new(&xds::Snapshot {
        listeners: bootstrap.each("static_resources.listeners").to_vec(),
        clusters: bootstrap.each("static_resources.clusters").to_vec(),
        ..xds::Snapshot::default()
    })
}

fn send(proxy: &Proxy, second: u64, header: (&str, &str)) -> Handled {
    let call = Call {
        connection: &Connection {
            source: ([127, 0, 0, 1], 40000).into(),
            destination: ([127, 0, 0, 1], 80).into(),
            captured_to: None,
            tls: None,
        },
        payload: &Payload::Http(Request::new("GET", "a", "/", Headers::from_iter([header]))),
        now: Duration::from_secs(second),
        deadline: None,
        dice: Dice::new(1, second),
        trace: true,
    };
    let handled = proxy.handle(call, &mut Apps);
    assert!(!handled.uncertain);
    handled
}

/// The last port tried, then any flags.
fn outcome(Handled { log, .. }: Handled) -> String {
    let port = log.endpoint.map(|address| port(&address).to_string());
    format!("{}{}", port.unwrap_or_default(), log.flags).replace('-', "")
}

#[test]
fn shares_follow_weights_health_priorities_and_localities() {
    let zones = "2 3!; locality: {zone: a}, load_balancing_weight: 10 | 4; locality: {zone: b}, load_balancing_weight: 3";
    for (groups, cluster, expected) in [
        ("2 3*", "", "2:25 3:75"),
        ("2 3*", "lb_policy: RANDOM", "2:50 3:50"),
        ("2 3! | 4; priority: 1", "", "2:70 4:30"),
        ("2 3?", "", "2:70 3:30"),
        ("2 3! 4! 5!", "", "2:25 3:25 4:25 5:25"),
        ("2 3! 4! 5!", NO_PANIC, "2:100"),
        ("2! 3! 4! | 5!; priority: 1", "", "2:25 3:25 4:25 5:25"),
        (zones, "", "2:50 4:50"),
        (
            zones,
            "common_lb_config: {locality_weighted_lb_config: {}}",
            "2:70 4:30",
        ),
    ] {
        let proxy = load(groups, cluster, "").unwrap();
        let seen: Vec<_> = (0..1000)
            .map(|n| outcome(send(&proxy, n, ("a", "b"))))
            .collect();
        let mut shares = Vec::new();
        for (address, share) in proxy.endpoint_shares("c") {
            let port = port(&address).to_string();
            let count = seen.iter().filter(|it| **it == port).count();
            assert!(
                (count as f64 - share * 1000.0).abs() < 60.0,
                "{groups}: {port} got {count}"
            );
            shares.push(format!("{port}:{:.0}", share * 100.0));
        }
        assert_eq!(shares.join(" "), expected, "{groups} with {cluster}");
    }
}

#[test]
fn keys_reach_the_endpoints_that_envoy_gives_them() {
    for (policy, expected) in [
        ("RING_HASH", ["8203", "8201", "8202"]),
        ("MAGLEV", ["8204", "8203", "8204"]),
    ] {
        let proxy = load(
            "8201 8202 8203 8204",
            &format!("lb_policy: {policy}"),
            BY_USER,
        )
        .unwrap();
        let got = ["alice", "bob", "carol"].map(|user| outcome(send(&proxy, 0, ("x-user", user))));
        assert_eq!(got, expected, "{policy}");
        assert!(proxy.picks_by_request("c"));
    }
}

#[test]
fn a_made_up_cookie_leads_back_to_its_endpoint() {
    let route =
        "hash_policy: [{cookie: {name: seat, ttl: 60s, path: /, attributes: [{name: Secure}]}}]";
    let proxy = load("2 3 4 5", "lb_policy: RING_HASH", route).unwrap();
    for second in 0..10 {
        let first = send(&proxy, second, ("a", "b"));
        let Reply::Response(response) = &first.answer.reply else {
            panic!("no response")
        };
        let (cookie, attributes) = response
            .headers
            .first("set-cookie")
            .unwrap()
            .split_once("; ")
            .unwrap();
        assert_eq!(attributes, "Max-Age=60; Path=/; Secure; HttpOnly");
        assert_eq!(
            send(&proxy, 99, ("cookie", cookie)).log.endpoint,
            first.log.endpoint
        );
    }
}

#[test]
fn ejections_come_and_go_on_the_clock() {
    let one = "always_eject_one_host: true, consecutive_5xx: 1";
    let split = "max_ejection_percent: 100, split_external_local_origin_errors: true, consecutive_5xx: 1, consecutive_local_origin_failure: 2";
    let gateway = "max_ejection_percent: 100, consecutive_gateway_failure: 1, enforcing_consecutive_gateway_failure: 100";
    for (groups, detection, seconds, expected) in [
        // Out for 30 s and then for 60 s, each time until the next sweep.
        ("500", one, &[1, 39, 40, 99, 100][..], "500 UH 500 UH 500"),
        ("500", one, &[0, 500, 530], "500 500 500"),
        ("500", "consecutive_5xx: 1", &[0, 1], "500 500"),
        (
            "500",
            &format!("{one}, enforcing_consecutive_5xx: 0"),
            &[0, 1],
            "500 500",
        ),
        ("500 | 2; priority: 1", one, &[0, 1, 30], "500 2 500"),
        ("1", one, &[0, 1], "1UF UH"),
        ("1", split, &[0, 1, 2], "1UF 1UF UH"),
        ("500", gateway, &[0, 1], "500 500"),
        ("502", gateway, &[0, 1], "502 UH"),
    ] {
        let proxy = load(
            groups,
            &format!("{NO_PANIC}, outlier_detection: {{{detection}}}"),
            "",
        )
        .unwrap();
        let got: Vec<_> = seconds
            .iter()
            .map(|at| outcome(send(&proxy, *at, ("a", "b"))))
            .collect();
        assert_eq!(got.join(" "), expected, "{groups} with {detection}");
    }
}

#[test]
fn subsets_breakers_and_retries_steer_a_request() {
    let subsets = |more| format!("lb_subset_config: {{subset_selectors: [{{keys: [v]}}], {more}}}");
    let wants = |v| format!("metadata_match: {{filter_metadata: {{envoy.lb: {{v: {v}}}}}}}");
    let limit = |field| format!("circuit_breakers: {{thresholds: [{{{field}}}]}}");
    let retry = || "retry_policy: {retry_on: 5xx}".to_owned();
    let elsewhere = r#"retry_policy: {retry_on: 5xx, num_retries: 2, retry_priority: {name: p, typed_config: {update_frequency: 1,
        "@type": type.googleapis.com/envoy.extensions.retry.priority.previous_priorities.v3.PreviousPrioritiesConfig}}}"#;
    for (groups, cluster, route, expected) in [
        ("2 3+ 4", subsets(""), wants("new"), "3"),
        ("2 3+ 4", subsets(""), wants("old"), "UH"),
        (
            "2 3+ 4",
            subsets("fallback_policy: DEFAULT_SUBSET, default_subset: {v: new}"),
            wants("old"),
            "3",
        ),
        ("2", limit("max_requests: 0"), retry(), "2UO"),
        ("2", limit("max_connections: 0"), retry(), "2"),
        ("500", limit("max_retries: 0"), retry(), "500UO"),
        (
            "500",
            limit("max_retries: 0, retry_budget: {}"),
            retry(),
            "500URX",
        ),
        (
            "500 | 501; priority: 1 | 2; priority: 2",
            String::new(),
            elsewhere.to_owned(),
            "2",
        ),
        (
            "500 | 501; priority: 1",
            String::new(),
            elsewhere.to_owned(),
            "500URX",
        ),
    ] {
        let proxy = load(groups, &cluster, &route).unwrap();
        assert_eq!(
            outcome(send(&proxy, 0, ("a", "b"))),
            expected,
            "{cluster} {route}"
        );
    }
}

#[test]
fn impossible_tables_are_rejected() {
    for (cluster, expected) in [
        (
            "lb_policy: MAGLEV, maglev_lb_config: {table_size: 100}",
            "prime",
        ),
        (
            "lb_policy: RING_HASH, ring_hash_lb_config: {maximum_ring_size: 8}",
            "minimum size",
        ),
    ] {
        let rejections = load("2", cluster, "").err().unwrap();
        assert!(rejections[0].message.contains(expected), "{rejections:?}");
    }
}
