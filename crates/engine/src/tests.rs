//! Configuration and a request in, an access-log line out.

mod listeners;

use std::time::Duration;

use crate::trace::Verdict;
use crate::*;

const BOOTSTRAP: &str = r#"
static_resources:
  listeners:
  - name: capture
    address: {socket_address: {address: 0.0.0.0, port_value: 15001}}
    use_original_dst: true
    filter_chains:
    - filters:
      - name: tcp
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
          stat_prefix: tcp
          cluster: passthrough
  - name: web
    address: {socket_address: {address: 0.0.0.0, port_value: 80}}
    bind_to_port: false
    filter_chains:
    - filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: web
          normalize_path: true
          http_filters: [{name: envoy.filters.http.fault, typed_config: {"@type": FAULT}}, {name: envoy.filters.http.router}]
          route_config:
            validate_clusters: false
            virtual_hosts: [{name: shop, domains: ["*.test"], routes: [ROUTES]}]
  clusters:
  - {name: passthrough, type: ORIGINAL_DST, lb_policy: CLUSTER_PROVIDED}
  - {name: empty}
"#;

/// Each of these clusters has one endpoint, whose port says how it answers.
const APPS: [(&str, u16); 4] = [("app", 200), ("broken", 503), ("down", 1), ("slow", 2)];

struct Apps;

impl Upstream for Apps {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let Address::Ip(address) = dispatch.endpoint else {
            panic!("apps have IP addresses")
        };
        let (reply, seconds) = match address.port() {
            1 => (Reply::Refused, 0),
            2 => (Reply::Response(Response::new(200)), 5),
            status => (Reply::Response(Response::new(status)), 0),
        };
        Answer {
            reply,
            ended: dispatch.now + Duration::from_secs(seconds),
        }
    }
}

fn load(routes: &str) -> Result<Proxy, Vec<Rejection>> {
    let fault = "type.googleapis.com/envoy.extensions.filters.http.fault.v3.HTTPFault";
    let mut text = BOOTSTRAP.replace("ROUTES", routes).replace("FAULT", fault);
    for (name, port) in APPS {
        let address = format!("{{socket_address: {{address: 10.0.0.1, port_value: {port}}}}}");
        let endpoints = format!("[{{lb_endpoints: [{{endpoint: {{address: {address}}}}}]}}]");
        text += &format!(
            "  - {{name: {name}, load_assignment: {{cluster_name: {name}, endpoints: {endpoints}}}}}\n"
        );
    }
    let (bootstrap, problems) = xds::read(&source::parse(&text).unwrap(), xds::BOOTSTRAP);
    assert!(
        problems
            .iter()
            .all(|problem| problem.code == "not-modelled"),
        "{problems:?}"
    );
    Proxy::new(&xds::Snapshot {
        listeners: bootstrap.each("static_resources.listeners").to_vec(),
        clusters: bootstrap.each("static_resources.clusters").to_vec(),
        ..xds::Snapshot::default()
    })
}

fn send(proxy: &Proxy, port: u16, path: &str, number: u64, trace: bool) -> Handled {
    let connection = &Connection {
        source: ([10, 0, 0, 9], 40000).into(),
        destination: ([10, 96, 0, 1], port).into(),
        captured_to: Some(15001),
        tls: None,
    };
    let headers = Headers::from_iter([("End-User", " jason ")]);
    let payload = &Payload::Http(Request::new("GET", "shop.test", path, headers));
    let (now, dice) = (Duration::ZERO, Dice::new(1, number));
    proxy.handle(
        Call {
            connection,
            payload,
            now,
            deadline: None,
            dice,
            trace,
        },
        &mut Apps,
    )
}

/// Status, flags, cluster, attempts, and the path sent or the location given.
fn line(
    Handled {
        answer,
        log,
        uncertain,
        ..
    }: &Handled,
) -> String {
    let location = match &answer.reply {
        Reply::Response(response) => response.headers.first("location"),
        _ => None,
    };
    let target = location
        .or(log.sent.as_ref().map(|sent| &sent.path))
        .map_or("-", |text| text);
    let (status, cluster) = (answer.reply.status(), log.cluster.as_deref().unwrap_or("-"));
    let doubt = if *uncertain { " uncertain" } else { "" };
    format!(
        "{status} {} {cluster} {} {target}{doubt}",
        log.flags, log.attempts
    )
}

#[test]
fn matchers_decide_as_envoys_do() {
    for (matcher, path, matches) in [
        ("prefix: /api", "/apiary", true),
        ("path_separated_prefix: /api", "/apiary", false),
        ("path: /a", "/b/../%61?x", true),
        ("path: /A, case_sensitive: false", "/a", true),
        ("safe_regex: {regex: /a}", "/ab", false),
        (
            "prefix: /, headers: [{name: end-user, string_match: {suffix: son}}]",
            "/",
            true,
        ),
        (
            "prefix: /, headers: [{name: x, string_match: {exact: v}, invert_match: true}]",
            "/",
            false,
        ),
        (
            "prefix: /, headers: [{name: x, present_match: false}]",
            "/",
            true,
        ),
        (
            "prefix: /, query_parameters: [{name: q, string_match: {exact: b}}]",
            "/?q=a&q=b",
            false,
        ),
    ] {
        let proxy = load(&format!(
            "{{match: {{{matcher}}}, route: {{cluster: app}}}}"
        ))
        .unwrap();
        let status = send(&proxy, 80, path, 0, false).log.status;
        assert_eq!(
            status,
            if matches { 200 } else { 404 },
            "{matcher} on {path}"
        );
    }
}

#[test]
fn actions_end_as_envoys_do() {
    for (action, expected) in [
        (
            "route: {cluster: app, prefix_rewrite: /}",
            "200 - app 1 //x?q",
        ),
        (
            "route: {cluster: slow, timeout: 1s, max_stream_duration: {}}",
            "200 - slow 1 /api/x?q",
        ),
        ("route: {cluster: ghost}", "503 NC - 0 -"),
        (
            "route: {cluster: empty, retry_policy: {retry_on: 5xx}}",
            "503 UH empty 1 -",
        ),
        (
            "route: {cluster: down, retry_policy: {retry_on: reset}}",
            "503 URX,UF down 2 -",
        ),
        (
            "route: {cluster: broken, retry_policy: {retry_on: reset}}",
            "503 - broken 1 /api/x?q",
        ),
        (
            "route: {cluster: slow, timeout: 1s, retry_policy: {retry_on: 5xx}}",
            "504 UT slow 1 /api/x?q",
        ),
        (
            "route: {cluster: slow, retry_policy: {retry_on: 5xx, per_try_timeout: 1s}}",
            "504 URX,UT slow 2 /api/x?q",
        ),
        (
            "route: {cluster: app, internal_redirect_policy: {}}",
            "200 - app 1 /api/x?q uncertain",
        ),
        (
            "redirect: {https_redirect: true, path_redirect: new}",
            "301 - - 0 https://shop.test/new?q",
        ),
        ("direct_response: {status: 418}", "418 - - 0 -"),
        (
            r#"route: {cluster: app}, typed_per_filter_config: {envoy.filters.http.fault: {"@type": FAULT,
                abort: {http_status: 500, percentage: {numerator: 100}},
                delay: {fixed_delay: 20s, percentage: {numerator: 100}}}}"#,
            "500 DI,FI app 0 -",
        ),
    ] {
        let proxy = load(&format!("{{match: {{prefix: /api}}, {action}}}")).unwrap();
        assert_eq!(
            line(&send(&proxy, 80, "/api/x?q", 0, false)),
            expected,
            "{action}"
        );
    }
}

#[test]
fn bad_routes_are_rejected() {
    for (route, expected) in [
        (
            "match: {safe_regex: {regex: '(?!a)'}}, route: {cluster: app}",
            "no look-ahead",
        ),
        (
            "match: {safe_regex: {regex: '/id/[a-z0-9]{1,128}'}}, route: {cluster: app}",
            "about 391 instructions",
        ),
        (
            "match: {prefix: /}, route: {weighted_clusters: {clusters: [{name: app}]}}",
            "add up to 0",
        ),
        (
            "match: {prefix: /}, route: {cluster: app}, request_headers_to_remove: [host]",
            "use a rewrite",
        ),
    ] {
        let rejections = load(&format!("{{{route}}}")).err().unwrap();
        assert!(rejections[0].message.contains(expected), "{rejections:?}");
    }
}

#[test]
fn a_port_without_a_listener_stays_with_the_capture_listener() {
    assert_eq!(
        line(&send(&load("").unwrap(), 204, "/a/..", 0, false)),
        "204 - passthrough 1 /a/.."
    );
}

#[test]
fn the_trace_has_every_route_and_the_counters_every_attempt() {
    let retried = "route: {cluster: broken, retry_policy: {retry_on: 5xx, num_retries: 3}}";
    let routes =
        ["/x", "/", "/y"].map(|prefix| format!("{{match: {{prefix: {prefix}}}, {retried}}}"));
    let proxy = load(&routes.join(",")).unwrap();
    let steps = send(&proxy, 80, "/y", 0, true).trace.into_iter();
    let verdicts = steps.filter_map(|step| match step.event {
        Event::Route { verdict, .. } => Some(verdict),
        _ => None,
    });
    assert!(verdicts.eq([Verdict::Missed, Verdict::Matched, Verdict::NotTried]));
    for (name, count) in [("upstream_rq_retry", 3), ("upstream_rq_total", 4)] {
        assert!(
            proxy
                .stats()
                .contains(&(format!("cluster.broken.{name}"), count))
        );
    }
}

#[test]
fn weights_hold_and_tracing_changes_no_outcome() {
    let clusters = "[{name: app, weight: 75}, {name: broken, weight: 25}]";
    let proxy = load(&format!(
        "{{match: {{prefix: /}}, route: {{weighted_clusters: {{clusters: {clusters}}}}}}}"
    ))
    .unwrap();
    let burst = |trace| -> Vec<_> {
        (0..2000)
            .map(|number| send(&proxy, 80, "/", number, trace).log.status)
            .collect()
    };
    let statuses = burst(false);
    assert_eq!(statuses, burst(true));
    assert!(
        statuses
            .iter()
            .filter(|status| **status == 200)
            .count()
            .abs_diff(1500)
            < 100
    );
}
