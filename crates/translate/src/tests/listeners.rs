//! Outbound listeners, in the combinations that no recording covers.

use super::*;

fn entry(name: &str, host: &str, port: &str, rest: &str) -> String {
    let spec = format!("hosts: ['{host}'], ports: [{{name: p, {port}}}], {rest}");
    istio("ServiceEntry", name, &spec)
}

/// Each chain of the listener as `condition -> cluster or route table`, the default one last.
fn chains(lab: &Lab, listener: &str) -> Vec<String> {
    let listener = lab.resource(Layer::Listener, listener);
    let describe = |chain: &Node| {
        let mut words = Vec::new();
        if let Some(when) = chain.get("filter_chain_match") {
            words.extend(when.each("server_names").iter().filter_map(Node::as_text));
            words.extend(
                when.each("prefix_ranges")
                    .iter()
                    .filter_map(|it| it.text("address_prefix")),
            );
            words.extend(when.text("transport_protocol"));
        }
        let config = chain
            .each("filters")
            .last()
            .unwrap()
            .get("typed_config")
            .unwrap();
        let table = config
            .get("rds")
            .and_then(|rds| rds.text("route_config_name"));
        format!(
            "{} -> {}",
            words.into_iter().cloned().collect::<Vec<_>>().join(" "),
            config.text("cluster").or(table).unwrap()
        )
    };
    let all = listener.each("filter_chains").iter();
    all.chain(listener.get("default_filter_chain"))
        .map(describe)
        .collect()
}

/// The ports and the `tls` and `tcp` rules that are left out, each with its reason.
fn left_out(lab: &Lab) -> Vec<String> {
    let fates = lab
        .translation
        .fates
        .iter()
        .filter_map(|fate| match (&fate.part, &fate.outcome) {
            (Part::Port(_) | Part::TcpRule(_) | Part::TlsRule(_), Outcome::LeftOut(reason)) => {
                Some(format!("{} {:?}: {reason}", fate.resource.name, fate.part))
            }
            _ => None,
        });
    fates.collect()
}

#[test]
fn entries_share_a_port_where_their_traffic_can_be_told_apart() {
    let lab = lab(&[
        entry("a", "a.example", "number: 9080, protocol: TCP", ""),
        entry("b", "b.example", "number: 9080, protocol: TLS", ""),
        entry(
            "c",
            "c.example",
            "number: 9080, protocol: TCP",
            "addresses: [10.1.0.0/16]",
        ),
        entry(
            "d",
            "d.example",
            "number: 9080, protocol: TCP",
            "addresses: [10.1.2.3/16]",
        ),
    ]);
    let expected = [
        "b.example -> outbound|9080||b.example",
        "10.1.0.0 -> outbound|9080||c.example",
        "raw_buffer -> 9080",
        " -> outbound|9080||a.example",
    ];
    assert_eq!(chains(&lab, "0.0.0.0_9080"), expected);
    let [lost] = &left_out(&lab)[..] else {
        panic!("{:?}", left_out(&lab))
    };
    assert!(
        lost.starts_with("d Port(9080): another service has this port"),
        "{lost}"
    );
}

#[test]
fn a_database_keeps_its_port_from_http() {
    let lab = lab(&[entry(
        "db",
        "db.example",
        "number: 9080, protocol: MYSQL",
        "",
    )]);
    assert_eq!(
        chains(&lab, "0.0.0.0_9080"),
        [" -> outbound|9080||db.example"]
    );
    assert!(left_out(&lab)[0].starts_with("shop Port(9080)"));
}

#[test]
fn a_port_of_the_proxy_gets_no_listener() {
    let lab = lab(&[entry(
        "odd",
        "odd.example",
        "number: 15001, protocol: HTTP",
        "",
    )]);
    assert_eq!(
        left_out(&lab),
        ["odd Port(15001): the sidecar keeps this port for itself"]
    );
}

#[test]
fn an_alias_is_a_server_name_of_its_target() {
    let alias = "{apiVersion: v1, kind: Service, metadata: {name: pay, namespace: ops}, spec: {type: ExternalName, externalName: bank.example}}";
    let lab = lab(&[
        entry("bank", "bank.example", "number: 443, protocol: TLS", ""),
        alias.to_owned(),
    ]);
    let names =
        "bank.example pay.ops pay.ops.svc pay.ops.svc.cluster.local pay.ops.svc.cluster.local.";
    assert_eq!(
        chains(&lab, "0.0.0.0_443")[0],
        format!("{names} -> outbound|443||bank.example")
    );
}

#[test]
fn a_stream_rule_that_is_left_out_says_why() {
    let tcp = format!(
        "{{match: [{{port: 1}}], {TO_SHOP}}}, {{match: [{{sourceNamespace: x}}], {TO_SHOP}}}, {{{TO_SHOP}}}, {{{TO_SHOP}}}"
    );
    let tls = format!("{{match: [{{sniHosts: [a.example]}}], {TO_SHOP}}}");
    let lab = lab(&[
        entry("a", "a.example", "number: 7000, protocol: TCP", ""),
        istio(
            "VirtualService",
            "a",
            &format!("hosts: [a.example], tcp: [{tcp}], tls: [{tls}]"),
        ),
        istio(
            "VirtualService",
            "shop",
            &format!("hosts: [shop], tcp: [{{{TO_SHOP}}}]"),
        ),
    ]);
    let expected = [
        "a TlsRule(0): the host has no port that is declared as TLS or HTTPS",
        "a TcpRule(0): its match is for another port",
        "a TcpRule(1): its match is for another sender",
        "a TcpRule(3): rule 3 comes first and matches every request",
        "shop TcpRule(0): the host has only HTTP and TLS ports",
    ];
    assert_eq!(left_out(&lab), expected);
    let listener = lab.resource(Layer::Listener, "0.0.0.0_7000");
    let origin = lab.origin(listener, "filter_chains.0.filters.1.typed_config.cluster");
    assert_eq!(origin, "destination: {host: shop}");
}
