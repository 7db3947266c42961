//! A summary of listeners, a row for each filter chain.

use std::cmp::Reverse;

use source::Order;
use translate::{BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER};
use xds::Node;

use super::tables::{Table, text, texts};

pub(super) fn table(listeners: &[Node]) -> Table {
    let mut chains = Vec::new();
    for listener in listeners {
        let address = text(listener, "address.socket_address.address");
        let port = listener.int("address.socket_address.port_value");
        let own = listener.each("filter_chains").iter();
        for chain in own.chain(listener.get("default_filter_chain")) {
            let order = (port.unwrap_or(0), address, Reverse(destination(chain)));
            chains.push((order, chain));
        }
    }
    chains.order_by(|a, b| a.0.cmp(&b.0));
    let rows = chains
        .into_iter()
        .map(|((port, address, leads_to), chain)| {
            vec![
                address.to_owned(),
                port.to_string(),
                criteria(chain),
                leads_to.0,
            ]
        });
    Table {
        headings: &["ADDRESSES", "PORT", "MATCH", "DESTINATION"],
        rows: rows.collect(),
    }
}

fn criteria(chain: &Node) -> String {
    let described = chain.get("filter_chain_match").map(|test| {
        let protocols = match texts(test, "application_protocols")[..] {
            ["istio-peer-exchange", "istio"] => "TCP TLS".to_owned(),
            ref protocols => protocols.join(","),
        };
        [
            ("SNI", texts(test, "server_names").join(",")),
            ("Trans", text(test, "transport_protocol").to_owned()),
            ("App", protocols),
            ("Addr", addresses(test)),
        ]
    });
    let set = described.iter().flatten().filter(|(_, it)| !it.is_empty());
    let parts = set.map(|(label, value)| format!("{label}: {value}"));
    let joined = parts.reduce(|all, part| format!("{all}; {part}"));
    joined.unwrap_or_else(|| "ALL".to_owned())
}

fn addresses(test: &Node) -> String {
    let range = |range: &Node| {
        let length = range.int("prefix_len").unwrap_or(0);
        format!("{}/{length}", text(range, "address_prefix"))
    };
    let ranges: Vec<_> = test.each("prefix_ranges").iter().map(range).collect();
    match test.int("destination_port") {
        Some(port) if ranges.is_empty() => format!("*:{port}"),
        Some(port) => format!("{}:{port}", ranges.join(",")),
        None => ranges.join(","),
    }
}

fn destination(chain: &Node) -> String {
    let last = chain.each("filters").last();
    let config = last.and_then(|filter| filter.get("typed_config"));
    if let Some(table) = config.and_then(|config| config.text("rds.route_config_name")) {
        return format!("Route: {table}");
    }
    let inline = config.and_then(|config| config.get("route_config"));
    let cluster = match inline {
        Some(table) => only_cluster(table),
        None => config.and_then(|config| Some(&**config.text("cluster")?)),
    };
    match cluster {
        None if inline.is_some() => "Inline Route".to_owned(),
        None | Some(BLACK_HOLE_CLUSTER) => "Non-HTTP/Non-TCP".to_owned(),
        Some(cluster) if cluster.ends_with(PASSTHROUGH_CLUSTER) => cluster.to_owned(),
        Some(cluster) => format!("Cluster: {cluster}"),
    }
}

fn only_cluster(table: &Node) -> Option<&str> {
    let [host] = table.each("virtual_hosts") else {
        return None;
    };
    match host.each("routes") {
        [route] => Some(route.text("route.cluster")?),
        _ => None,
    }
}
