//! A listener and a connection in, what became of it out.

use std::time::Duration;

use super::Apps;
use crate::*;

/// Short names for the extensions, and for the pieces that most cases share.
const WORDS: [(&str, &str); 12] = [
    (
        "$TCP",
        "{name: tcp, typed_config: {$TYPE.network.tcp_proxy.v3.TcpProxy, stat_prefix: t, cluster: app}}",
    ),
    (
        "$MANAGER",
        "$TYPE.network.http_connection_manager.v3.HttpConnectionManager, stat_prefix: h",
    ),
    (
        "$ROUTES",
        "route_config: {virtual_hosts: [{name: v, domains: ['*'], routes: [{match: {prefix: /}, route: {cluster: app}}]}]}",
    ),
    ("$ROUTER", "{name: envoy.filters.http.router}"),
    ("$HTTP_RBAC", "$TYPE.http.rbac.v3.RBAC"),
    (
        "$NETWORK_RBAC",
        "$TYPE.network.rbac.v3.RBAC, stat_prefix: r",
    ),
    ("$ANYONE", "principals: [{any: true}]"),
    ("$ANYTHING", "permissions: [{any: true}]"),
    (
        "$INSPECT_TLS",
        "name: tls, typed_config: {$TYPE.listener.tls_inspector.v3.TlsInspector}",
    ),
    (
        "$INSPECT_HTTP",
        "name: http, typed_config: {$TYPE.listener.http_inspector.v3.HttpInspector}",
    ),
    (
        "$TLS",
        "'@type': type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext",
    ),
    (
        "$TYPE",
        "'@type': type.googleapis.com/envoy.extensions.filters",
    ),
];

const PEER: &str = "spiffe://mesh/ns/shop/sa/cart";
const MUTUAL: &str = "transport_socket: {name: tls, typed_config: {$TLS, require_client_certificate: true, common_tls_context: {validation_context: {}}}}";

fn start(listener: &str) -> Result<Proxy, Vec<Rejection>> {
    let text = format!(
        "static_resources: {{listeners: [{{address: {{socket_address: {{address: 0.0.0.0, port_value: 80}}}}, {listener}}}],
          clusters: [{{name: app, load_assignment: {{cluster_name: app, endpoints: [{{lb_endpoints: [
            {{endpoint: {{address: {{socket_address: {{address: 10.0.0.1, port_value: 200}}}}}}}}]}}]}}}}]}}"
    );
    let text = WORDS
        .iter()
        .fold(text, |text, (word, meaning)| text.replace(word, meaning));
    let (bootstrap, problems) = xds::read(&source::parse(&text).unwrap(), xds::BOOTSTRAP);
    assert!(
        problems.iter().all(|it| it.code == "not-modelled"),
        "{problems:?}"
    );
    Proxy::new(&xds::Snapshot {
        listeners: bootstrap.each("static_resources.listeners").to_vec(),
        clusters: bootstrap.each("static_resources.clusters").to_vec(),
        ..xds::Snapshot::default()
    })
}

/// From 10.0.0.9:40000 to 10.96.0.1:80.
fn connect(listener: &str, tls: Option<Tls>, headers: &[(&str, &str)]) -> Handled {
    let connection = &Connection {
        source: ([10, 0, 0, 9], 40000).into(),
        destination: ([10, 96, 0, 1], 80).into(),
        captured_to: None,
        tls,
    };
    let request = Request::new("GET", "shop", "/a/b?q", headers.iter().copied().collect());
    let (payload, dice) = (&Payload::Http(request), Dice::new(1, 0));
    let call = Call {
        connection,
        payload,
        now: Duration::ZERO,
        deadline: None,
        dice,
        trace: true,
    };
    start(listener).unwrap().handle(call, &mut Apps)
}

fn hello(identity: Option<&str>) -> Option<Tls> {
    Some(Tls {
        sni: Some("a.shop.test".into()),
        alpn: ["h2".into(), "http/1.1".into()].into(),
        identity: identity.map(Into::into),
        ..Tls::default()
    })
}

fn manager(chain: &str, settings: &str, filters: &str) -> String {
    format!(
        "filter_chains: [{{filters: [{{name: http, typed_config: {{$MANAGER, $ROUTES, \
        http_filters: [{filters} $ROUTER], {settings}}}}}], {chain}}}]"
    )
}

#[test]
fn chains_narrow_without_backtracking() {
    let both = "{$INSPECT_TLS}, {$INSPECT_HTTP}";
    let skipped = "{$INSPECT_TLS, filter_disabled: {destination_port_range: {start: 80, end: 81}}}";
    for (inspectors, tls, matches, expected) in [
        ("", false, ["", "destination_port: 80"], Some(1)),
        ("", false, ["", "destination_port: 81"], Some(0)),
        (
            "",
            false,
            ["", "destination_port: 80, transport_protocol: tls"],
            None,
        ),
        (
            "",
            false,
            [
                "prefix_ranges: {address_prefix: 10.96.0.0, prefix_len: 16}",
                "prefix_ranges: {address_prefix: 10.0.0.0, prefix_len: 8}",
            ],
            Some(0),
        ),
        (
            "",
            false,
            [
                "source_ports: [40000]",
                "source_prefix_ranges: {address_prefix: 10.0.0.9, prefix_len: 32}",
            ],
            Some(1),
        ),
        (
            "",
            false,
            ["source_type: SAME_IP_OR_LOOPBACK", "source_type: EXTERNAL"],
            Some(1),
        ),
        (
            "",
            false,
            ["", "application_protocols: [http/1.1]"],
            Some(0),
        ),
        (
            both,
            false,
            ["", "application_protocols: [http/1.1]"],
            Some(1),
        ),
        (
            both,
            true,
            ["server_names: ['*.test']", "server_names: ['*.shop.test']"],
            Some(1),
        ),
        (
            both,
            true,
            [
                "server_names: [A.shop.test]",
                "server_names: ['*.shop.test']",
            ],
            Some(0),
        ),
        (
            both,
            true,
            [
                "transport_protocol: tls",
                "server_names: ['*.test'], transport_protocol: raw_buffer",
            ],
            None,
        ),
        (
            both,
            true,
            [
                "application_protocols: [http/1.1]",
                "application_protocols: [h2]",
            ],
            Some(1),
        ),
        (
            skipped,
            true,
            ["transport_protocol: raw_buffer", "transport_protocol: tls"],
            Some(0),
        ),
    ] {
        let chains = matches.map(|it| format!("{{filter_chain_match: {{{it}}}, filters: [$TCP]}}"));
        let listener = format!(
            "listener_filters: [{inspectors}], filter_chains: [{}]",
            chains.join(",")
        );
        let handled = connect(&listener, hello(None).filter(|_| tls), &[]);
        let chosen = handled.trace.into_iter().find_map(|step| match step.event {
            Event::FilterChain { chosen, .. } => chosen?.index,
            _ => None,
        });
        assert_eq!(chosen, expected, "{matches:?}");
    }
}

#[test]
fn mutual_tls_needs_a_handshake_and_a_certificate() {
    let listener = manager(MUTUAL, "", "");
    let reply = |tls| connect(&listener, tls, &[]).answer.reply;
    assert_eq!(reply(None), Reply::Closed);
    assert_eq!(reply(hello(None)), Reply::HandshakeFailed);
    assert_eq!(reply(hello(Some(PEER))).status(), 200);
}

#[test]
fn policies_match_as_envoys_do() {
    let permissions = [
        ("url_path: {path: {exact: /a/b}}", true),
        ("header: {name: ':path', exact_match: /a/b}", false),
        ("header: {name: role, exact_match: b}", true),
        (
            "header: {name: role, exact_match: b, invert_match: true}",
            false,
        ),
        (
            "uri_template: {name: t, typed_config: {path_template: '/*/b', '@type':
              type.googleapis.com/envoy.extensions.path.match.uri_template.v3.UriTemplateMatchConfig}}",
            true,
        ),
        ("destination_port: 80", true),
        ("destination_port_range: {start: 1, end: 80}", false),
        (
            "destination_ip: {address_prefix: 10.96.0.0, prefix_len: 12}",
            true,
        ),
        ("requested_server_name: {suffix: .test}", true),
        (
            "and_rules: {rules: [{any: true}, {not_rule: {any: true}}]}",
            false,
        ),
    ];
    let principals = [
        (
            "authenticated: {principal_name: {safe_regex: {regex: '.*/ns/shop/.*'}}}",
            true,
        ),
        (
            "filter_state: {key: io.istio.peer_principal, string_match: {suffix: /web}}",
            false,
        ),
        ("remote_ip: {address_prefix: 1.2.3.4, prefix_len: 32}", true),
        (
            "direct_remote_ip: {address_prefix: 1.2.3.4, prefix_len: 32}",
            false,
        ),
        (
            "not_id: {metadata: {filter: jwt, path: [{key: iss}], value: {present_match: true}}}",
            true,
        ),
    ];
    let permissions =
        permissions.map(|(it, holds)| (format!("permissions: [{{{it}}}], $ANYONE"), holds));
    let principals =
        principals.map(|(it, holds)| (format!("principals: [{{{it}}}], $ANYTHING"), holds));
    for (policy, holds) in permissions.into_iter().chain(principals) {
        for (action, denies) in [("ALLOW", !holds), ("DENY", holds), ("LOG", false)] {
            let rules = format!("rules: {{action: {action}, policies: {{p: {{{policy}}}}}}}");
            let filter = format!("{{name: rbac, typed_config: {{$HTTP_RBAC, {rules}}}}},");
            let headers = [("role", "a"), ("role", "b"), ("x-forwarded-for", "1.2.3.4")];
            let handled = connect(&manager(MUTUAL, "", &filter), hello(Some(PEER)), &headers);
            let expected = (if denies { 403 } else { 200 }, false);
            assert_eq!((handled.log.status, handled.uncertain), expected, "{rules}");
        }
    }
}

#[test]
fn the_access_log_tells_of_requests_and_of_connections() {
    let denial =
        "rules: {action: DENY, policies: {z: {$ANYONE, $ANYTHING}, a b: {$ANYONE, $ANYTHING}}}";
    for (listener, expected) in [
        (
            manager(
                "",
                "",
                &format!("{{name: rbac, typed_config: {{$HTTP_RBAC, {denial}}}}},"),
            ),
            r#""GET /a/b?q HTTP/1.1" 403 - rbac_access_denied_matched_policy[a_b] - "-" 0 19 0 - "-" "curl" "7" "shop" "-" app"#,
        ),
        (
            format!(
                "filter_chains: [{{filters: [{{name: rbac, typed_config: {{$NETWORK_RBAC, {denial}}}}}, $TCP]}}]"
            ),
            r#""- - -" 0 - - rbac_access_denied_matched_policy[a_b] "-" 0 0 0 - "-" "-" "-" "-" "-" app"#,
        ),
        (
            "filter_chains: [{filters: [$TCP]}]".to_owned(),
            r#""- - -" 0 - - - "-" 0 0 0 - "-" "-" "-" "-" "10.0.0.1:200" app"#,
        ),
    ] {
        let handled = connect(
            &listener,
            None,
            &[("user-agent", "curl"), ("x-request-id", "7")],
        );
        let expected =
            format!("[1970-01-01T00:00:00.000Z] {expected} - 10.96.0.1:80 10.0.0.9:40000 - -");
        assert_eq!(handled.access_log_line(), Some(expected));
    }
}

#[test]
fn the_manager_adds_and_drops_headers() {
    let id = [("x-request-id", "7")];
    let websocket = [("connection", "Upgrade"), ("upgrade", "websocket")];
    for (settings, headers, name, expected) in [
        ("", &[][..], "x-request-id", "a UUID"),
        ("generate_request_id: false", &[], "x-request-id", "none"),
        ("", &id, "x-request-id", "7"),
        ("use_remote_address: true", &id, "x-request-id", "a UUID"),
        (
            "use_remote_address: true, preserve_external_request_id: true",
            &id,
            "x-request-id",
            "7",
        ),
        (
            "",
            &[("connection", "close, X-Hop"), ("x-hop", "1")],
            "x-hop",
            "none",
        ),
        (
            "",
            &[("connection", "x-forwarded-for")],
            "connection",
            "refused",
        ),
        ("", &[("te", "gzip, trailers")], "te", "trailers"),
        ("", &websocket, "upgrade", "refused"),
        (
            "upgrade_configs: [{upgrade_type: WebSocket}]",
            &websocket,
            "upgrade",
            "websocket",
        ),
        (
            "",
            &[("connection", "upgrade"), ("upgrade", "h2c")],
            "upgrade",
            "none",
        ),
        ("", &[("expect", "100-continue")], "expect", "none"),
        ("via: edge", &[("via", "cdn")], "via", "cdn, edge"),
    ] {
        let sent = connect(&manager("", settings, ""), None, headers).log.sent;
        let got = match sent.as_ref().map(|sent| sent.headers.first(name)) {
            None => "refused",
            Some(None) => "none",
            Some(Some(id)) if id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) => "a UUID",
            Some(Some(value)) => value,
        };
        assert_eq!(got, expected, "{settings} {headers:?}");
    }
}

#[test]
fn the_parser_refuses_what_envoys_does() {
    let long = "a".repeat(2000);
    for (settings, headers, expected) in [
        ("", &[("bad name", "x")][..], "400 DPE"),
        ("", &[("x-big", &*long)], "200 -"),
        ("max_request_headers_kb: 1", &[("x-big", &*long)], "431 DPE"),
        ("", &[("x", "1"); 100], "431 DPE"),
        ("codec_type: HTTP2", &[], "0 DPE"),
    ] {
        let Log { status, flags, .. } = connect(&manager("", settings, ""), None, headers).log;
        assert_eq!(format!("{status} {flags}"), expected, "{settings}");
    }
}

#[test]
fn bad_listeners_are_rejected() {
    let chain = |matcher| format!("{{filter_chain_match: {{{matcher}}}, filters: [$TCP]}}");
    let overlapping = ["server_names: [a, b]", "server_names: [b, c]"]
        .map(chain)
        .join(",");
    let guarded = |rules| {
        format!(
            "filter_chains: [{{filters: [{{name: r, typed_config: {{$NETWORK_RBAC, rules: {rules}}}}}, $TCP]}}]"
        )
    };
    for (listener, expected) in [
        ("name: bare".to_owned(), "a listener needs a filter chain"),
        (
            format!("filter_chains: [{overlapping}]"),
            "two filter chains of a listener match the same connections",
        ),
        (
            format!("filter_chains: [{}]", chain("destination_port: 70000")),
            "destination_port must be at most 65535, found 70000",
        ),
        (
            "filter_chains: [{filters: [$TCP, $TCP]}]".to_owned(),
            "the network filter \"tcp\" comes after one that must be last",
        ),
        (
            manager("", "", "$ROUTER,"),
            "the HTTP filter \"envoy.filters.http.router\" comes after the router, which must be last",
        ),
        (
            manager("", r#"server_name: "a\nb""#, ""),
            "server_name must not hold a line break or a NUL",
        ),
        (manager("", "", "{name: ''},"), "HttpFilter needs name"),
        (
            guarded("{policies: {p: {$ANYONE}}}"),
            "Policy needs permissions",
        ),
        (
            guarded("{policies: {p: {$ANYONE, permissions: [{header: {name: a}}]}}}"),
            "the network RBAC filter cannot match on a header: use the HTTP one",
        ),
    ] {
        let messages: Vec<_> = start(&listener)
            .err()
            .into_iter()
            .flatten()
            .map(|it| it.message)
            .collect();
        assert_eq!(messages, [expected]);
    }
}

#[test]
fn a_regex_near_the_size_limit_is_in_doubt() {
    let doubts = |repeats: u32| {
        let path = format!("url_path: {{path: {{safe_regex: {{regex: 'a{{{repeats}}}'}}}}}}");
        let rules = format!("rules: {{policies: {{p: {{$ANYONE, permissions: [{{{path}}}]}}}}}}");
        let filter = format!("{{name: rbac, typed_config: {{$HTTP_RBAC, {rules}}}}},");
        start(&manager("", "", &filter))
            .ok()
            .map(|proxy| proxy.doubts().len())
    };
    assert_eq!([10, 95, 200].map(doubts), [Some(0), Some(1), None]);
}
