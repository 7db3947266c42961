//! Edges on which the engine once disagreed with a real Envoy. The answers are Envoy's.

use std::time::Duration;

use crate::*;

const LISTENER: &str = r#"
address: {socket_address: {address: 0.0.0.0, port_value: 80}}
filter_chains:
- filters:
  - name: http
    typed_config:
      "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
      stat_prefix: web
      strip_trailing_host_dot: true
      path_with_escaped_slashes_action: REJECT_REQUEST
      http_filters: [{name: envoy.filters.http.router}]
      route_config:
        ignore_path_parameters_in_path_matching: true
        response_headers_to_add: [{header: {key: x-path, value: "%REQ(:path)%"}}]
        virtual_hosts: [{name: all, domains: ["*"], routes: [{name: r, ROUTE}]}]
"#;
const CLUSTER: &str = "{name: app, load_assignment: {cluster_name: app, endpoints: [{lb_endpoints:
    [{endpoint: {address: {socket_address: {address: 10.0.0.1, port_value: 80}}}}]}]}}";

const FORWARD: &str = "match: {prefix: /a}, route: {cluster: app}";
const NEW_HOST: &str = "match: {prefix: /}, route: {cluster: app, host_rewrite_literal: new, append_x_forwarded_host: true}";
const TO_HTTPS: &str = "match: {prefix: /}, redirect: {https_redirect: true}";
const TEMPLATE: &str = r#"match: {path_match_policy: {name: template, typed_config: {path_template: "/{id}/b",
    "@type": type.googleapis.com/envoy.extensions.path.match.uri_template.v3.UriTemplateMatchConfig}}}"#;

struct App;

impl Upstream for App {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        Answer {
            reply: Reply::Response(Response::new(200)),
            ended: dispatch.now,
        }
    }
}

fn load(route: &str) -> Result<Proxy, Vec<Rejection>> {
    let read = |text: &str, layer: xds::Layer| {
        vec![xds::read(&source::parse(text).unwrap(), layer.message()).0]
    };
    let route = route.replace('\n', " ");
    Proxy::new(&xds::Snapshot {
        listeners: read(&LISTENER.replace("ROUTE", &route), xds::Layer::Listener),
        clusters: read(CLUSTER, xds::Layer::Cluster),
        ..xds::Snapshot::default()
    })
}

/// `request` is a path and `name=value` headers. `fact` is `status`, `route`, a header of the
/// response, or `>` and a header that the upstream gets.
fn check(route: &str, request: &str, fact: &str, expected: &str) {
    let mut words = request.split(' ');
    let path = words.next().unwrap();
    let headers = words.map(|word| word.split_once('=').unwrap()).collect();
    let call = Call {
        connection: &Connection {
            source: ([10, 0, 0, 9], 40000).into(),
            destination: ([10, 96, 0, 1], 80).into(),
            captured_to: None,
            tls: None,
        },
        payload: &Payload::Http(Request::new("GET", "shop.test", path, headers)),
        now: Duration::ZERO,
        deadline: None,
        dice: Dice::new(1, 0),
        trace: true,
    };
    let Handled { answer, log, .. } = load(route).unwrap().handle(call, &mut App);
    let Reply::Response(response) = answer.reply else {
        panic!("{request} got no response");
    };
    let got = match (fact, fact.strip_prefix('>')) {
        ("status", _) => Some(response.status.to_string()),
        ("route", _) => log.route.map(String::from),
        (_, Some(name)) => log.sent.unwrap().header(name).map(String::from),
        (name, None) => response.headers.get(name).map(String::from),
    };
    assert_eq!(
        got.as_deref().unwrap_or("-"),
        expected,
        "{fact} of {request}"
    );
}

#[test]
fn a_command_cuts_a_header_by_bytes() {
    let added = r#"request_headers_to_add: [{header: {key: x-cut, value: "%REQ(x-a):3%"}}]"#;
    check(
        &format!("{FORWARD}, {added}"),
        "/a x-a=aébc",
        ">x-cut",
        "aé",
    );
}

#[test]
fn a_target_must_be_ascii() {
    check(FORWARD, "/aé", "status", "400");
    check(FORWARD, "/a?q=é", "status", "400");
}

#[test]
fn a_refused_request_has_a_route_if_it_names_its_protocol() {
    check(FORWARD, "/a%2Fb", "route", "-");
    check(FORWARD, "/a%2Fb x-forwarded-proto=http", "x-path", "/a/b");
    check(TO_HTTPS, "/a#b x-forwarded-proto=http", "route", "r");
    check(TO_HTTPS, "/a#b x-forwarded-proto=http", "x-path", "-");
}

#[test]
fn request_headers_are_tidied() {
    check(
        FORWARD,
        "/a user-agent=a user-agent= user-agent=b",
        ">user-agent",
        "a,b",
    );
    check(FORWARD, "/a x-a=a x-a= x-a=b", ">x-a", "a,,b");
    check(FORWARD, "/a host=a.:80", ">host", "a:80");
    check(FORWARD, "/a host=a:b.", ">host", "a:b");
    check(
        FORWARD,
        "/a referer=http://a/b?c",
        ">referer",
        "http://a/b?c",
    );
    for unfit in ["http://a/#b", "http://u@a/", "a:b", "a,http://b", "/{a}"] {
        check(FORWARD, &format!("/a referer={unfit}"), ">referer", "-");
    }
}

#[test]
fn a_rewritten_host_is_passed_on_unless_it_adds_nothing() {
    check(NEW_HOST, "/ host=", ">x-envoy-original-host", "-");
    check(NEW_HOST, "/ host=", ">x-forwarded-host", "-");
    check(
        NEW_HOST,
        "/ x-forwarded-host=a",
        ">x-forwarded-host",
        "a,shop.test",
    );
    check(
        NEW_HOST,
        "/ x-forwarded-host=",
        ">x-forwarded-host",
        "shop.test",
    );
    check(
        NEW_HOST,
        "/ host=b x-forwarded-host=a,b",
        ">x-forwarded-host",
        "a,b",
    );
}

#[test]
fn redirects_follow_the_forwarded_protocol_and_rewrite_the_request() {
    check(TO_HTTPS, "/ host=a:80", "location", "https://a/");
    check(
        TO_HTTPS,
        "/ host=a:80 x-forwarded-proto=ftp",
        "location",
        "https://a:80/",
    );
    let created = "match: {prefix: /}, direct_response: {status: 201}";
    check(
        created,
        "/ host=a:443 x-forwarded-proto=HTTPS",
        "location",
        "https://a/",
    );
    check(
        created,
        "/ host=a:443 x-forwarded-proto=https",
        "location",
        "https://a:443/",
    );
    let new_port = "match: {prefix: /}, redirect: {port_redirect: 81}";
    check(new_port, "/ host=[::1]:80:", "location", "http://[::1]:81/");
    let rewrite = "match: {prefix: /a}, redirect: {prefix_rewrite: /b}";
    check(rewrite, "/a/c?q", "x-path", "/b/c?q");
}

#[test]
fn ignored_path_parameters_stay_for_templates_and_rewrites() {
    let template = format!("{TEMPLATE}, route: {{cluster: app}}");
    check(&template, "/a/b", "status", "200");
    check(&template, "/a/b;v", "status", "404");
    let exact = "match: {path: /a}, route: {cluster: app, prefix_rewrite: /new}";
    check(exact, "/a;v=1", ">:path", "/new;v=1");
}

#[test]
fn a_template_has_no_prefix_to_rewrite() {
    let route = format!("{TEMPLATE}, route: {{cluster: app, prefix_rewrite: /}}");
    let refusal = format!("{:?}", load(&route).err());
    assert!(refusal.contains("has no prefix"), "{refusal}");
}
