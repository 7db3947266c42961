//! A summary of listeners, a row for each filter chain.

use source::Order;
use translate::BLACK_HOLE_CLUSTER;
use xds::{Node, filter_chains};

use super::filter::allows;
use super::table::{text, texts};
use super::{Filter, Row, Section, Table, routes};

/// istioctl's names for the lists of application protocols that it knows.
const KNOWN_PROTOCOLS: [(&str, &str); 4] = [
    ("istio-peer-exchange,istio", "TCP TLS"),
    ("http/1.0,http/1.1,h2c", "HTTP"),
    (
        "istio,istio-http/1.0,istio-http/1.1,istio-h2",
        "Istio HTTP Plain",
    ),
    (
        "http/1.0,http/1.1,h2c,istio-http/1.0,istio-http/1.1,istio-h2",
        "HTTP TLS",
    ),
];

/// What a filter chain ends in.
enum Terminal<'a> {
    Http(&'a Node),
    Tcp(&'a Node),
    /// Also a TCP proxy that only closes the connection.
    Other,
}

fn terminal(chain: &Node) -> Terminal<'_> {
    let Some(config) = xds::terminal(chain) else {
        return Terminal::Other;
    };
    match text(config, "@type").rsplit('.').next() {
        Some("HttpConnectionManager") => Terminal::Http(config),
        Some("TcpProxy") if text(config, "cluster") != BLACK_HOLE_CLUSTER => Terminal::Tcp(config),
        _ => Terminal::Other,
    }
}

pub(super) fn select(listeners: &[Node], filter: &Filter) -> Vec<Node> {
    let mut kept = listeners.to_vec();
    kept.retain(|listener| {
        filter.allows_port(port(listener))
            && addresses(listener)
                .iter()
                .any(|it| allows(&filter.address, it))
            && allows(&filter.listener_type, kind(listener))
    });
    kept.order_by_key(|listener| (port(listener), addresses(listener).join(",")));
    kept
}

pub(super) fn table(listeners: &[Node], brief: bool) -> Table {
    let mut rows = Vec::new();
    for listener in listeners {
        let name = text(listener, "name");
        let (address, port) = (addresses(listener).join(","), port(listener).to_string());
        if brief {
            rows.push(Row::new(
                name,
                listener.origin,
                &[&address, &port, kind(listener)],
            ));
            continue;
        }
        let first = rows.len();
        for (index, chain) in filter_chains(listener) {
            let cells = [&*address, &port, &criteria(chain), &destination(chain)];
            rows.push(Row::new(name, chain.origin.or(listener.origin), &cells).at(index));
        }
        rows[first..].order_by(|a, b| b.cells.last().cmp(&a.cells.last()));
    }
    let headings: &[&str] = match brief {
        true => &["ADDRESSES", "PORT", "TYPE"],
        false => &["ADDRESSES", "PORT", "MATCH", "DESTINATION"],
    };
    Table::new(Section::Listeners, headings, rows)
}

fn port(listener: &Node) -> i64 {
    listener
        .int("address.socket_address.port_value")
        .unwrap_or(0)
}

fn addresses(listener: &Node) -> Vec<&str> {
    let holders = std::iter::once(listener).chain(listener.each("additional_addresses"));
    let addresses = holders.map(|it| match text(it, "address.pipe.path") {
        "" => text(it, "address.socket_address.address"),
        path => path,
    });
    addresses.collect()
}

fn kind(listener: &Node) -> &'static str {
    let (mut http, mut tcp) = (false, false);
    for (_, chain) in filter_chains(listener) {
        match terminal(chain) {
            Terminal::Http(_) => http = true,
            Terminal::Tcp(_) => tcp = true,
            Terminal::Other => {}
        }
    }
    match (http, tcp) {
        (true, true) => "HTTP+TCP",
        (true, false) => "HTTP",
        (false, true) => "TCP",
        (false, false) => "UNKNOWN",
    }
}

fn criteria(chain: &Node) -> String {
    let described = chain.get("filter_chain_match").map(|test| {
        let protocols = texts(test, "application_protocols").join(",");
        let known = KNOWN_PROTOCOLS.iter().find(|(list, _)| *list == protocols);
        [
            ("SNI", texts(test, "server_names").join(",")),
            ("Trans", text(test, "transport_protocol").to_owned()),
            (
                "App",
                known.map_or(protocols, |(_, name)| (*name).to_owned()),
            ),
            ("Addr", dialled(test)),
        ]
    });
    let set = described.iter().flatten().filter(|(_, it)| !it.is_empty());
    let parts = set.map(|(label, value)| format!("{label}: {value}"));
    let joined = parts.reduce(|all, part| format!("{all}; {part}"));
    joined.unwrap_or_else(|| "ALL".to_owned())
}

fn dialled(test: &Node) -> String {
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
    match terminal(chain) {
        Terminal::Other => "Non-HTTP/Non-TCP".to_owned(),
        Terminal::Tcp(proxy) => cluster(text(proxy, "cluster")),
        Terminal::Http(manager) => match (manager.get("route_config"), xds::table_of(manager)) {
            (Some(table), _) => only_cluster(table).map_or_else(|| inline(table), cluster),
            (None, Some(name)) => format!("Route: {name}"),
            (None, None) => "HTTP".to_owned(),
        },
    }
}

fn cluster(name: &str) -> String {
    let lead = if name.contains("Cluster") {
        ""
    } else {
        "Cluster: "
    };
    format!("{lead}{name}")
}

/// The cluster to which a table sends every request.
fn only_cluster(table: &Node) -> Option<&str> {
    let [host] = table.each("virtual_hosts") else {
        return None;
    };
    match (&texts(host, "domains")[..], host.each("routes")) {
        (["*"], [route]) if text(route, "match.prefix") == "/" => {
            Some(route.text("route.cluster")?)
        }
        _ => None,
    }
}

fn inline(table: &Node) -> String {
    let host = |host: &Node| {
        let paths: Vec<_> = host.each("routes").iter().map(routes::path).collect();
        match &texts(host, "domains")[..] {
            ["*"] => paths.join(", "),
            domains => format!("{} {}", domains.join("/"), paths.join(", ")),
        }
    };
    let hosts: Vec<_> = table.each("virtual_hosts").iter().map(host).collect();
    format!("Inline Route: {}", hosts.join("; "))
}
