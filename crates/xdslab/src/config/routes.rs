//! A summary of route configurations, a row for each route.

use source::Order;
use translate::{INBOUND_LISTENER, PASSTHROUGH_CLUSTER};
use xds::{Node, Origin, Snapshot};

use super::table::{credited, text, texts};
use super::{Filter, Row, Section, Table};

/// Like Envoy, counts the tables inside listeners, but a sidecar's inbound ones only by name.
pub(super) fn select(snapshot: &Snapshot, filter: &Filter) -> Vec<Node> {
    let mut kept = snapshot.routes.clone();
    for listener in &snapshot.listeners {
        if filter.name.is_some() || text(listener, "name") != INBOUND_LISTENER {
            let tables = xds::terminals(listener).filter_map(|it| it.get("route_config"));
            kept.extend(tables.cloned());
        }
    }
    kept.retain(|table| {
        filter
            .name
            .as_ref()
            .is_none_or(|name| name == text(table, "name"))
    });
    kept.order_by_key(|table| {
        let name = text(table, "name");
        (name.parse().unwrap_or(u32::MAX), name.to_owned())
    });
    kept
}

pub(super) fn brief_table(tables: &[Node]) -> Table {
    let row = |table: &Node| {
        let (name, hosts) = (text(table, "name"), table.each("virtual_hosts").len());
        Row::new(name, table.origin, &[name, &hosts.to_string()])
    };
    Table::new(
        Section::Routes,
        &["NAME", "VIRTUAL HOSTS"],
        tables.iter().map(row).collect(),
    )
}

pub(super) fn table(tables: &[Node]) -> Table {
    let mut rows = Vec::new();
    for table in tables {
        let name = text(table, "name");
        let mut hosts: Vec<_> = table.each("virtual_hosts").iter().collect();
        hosts.order_by_key(|host| text(host, "name"));
        for host in hosts {
            let domains = domains(host);
            let row = |origin: Origin, path: &str, owner: &str| {
                let cells = [name, text(host, "name"), &domains, path, owner];
                Row::new(name, origin.or(host.origin).or(table.origin), &cells)
            };
            if host.each("routes").is_empty() {
                rows.push(row(host.origin, "/*", "404"));
            }
            for (index, route) in host.each("routes").iter().enumerate() {
                if text(route, "route.cluster") != PASSTHROUGH_CLUSTER {
                    rows.push(row(route.origin, &path(route), &credited(route)).at(Some(index)));
                }
            }
        }
    }
    let headings = ["NAME", "VHOST NAME", "DOMAINS", "MATCH", "VIRTUAL SERVICE"];
    Table::new(Section::Routes, &headings, rows)
}

/// The first two that have no port, and are not merely a longer spelling of another.
fn domains(host: &Node) -> String {
    let all = texts(host, "domains");
    let is_redundant = |domain: &str| {
        let suffixes = [".svc", ".svc.cluster.local"].into_iter();
        let mut stems = suffixes.filter_map(|suffix| domain.strip_suffix(suffix));
        let has_port = domain.contains(':') && !domain.ends_with(']');
        (has_port && all.len() > 1) || stems.any(|stem| all.contains(&stem))
    };
    let mut distinct = all.clone();
    distinct.retain(|domain| !is_redundant(domain));
    match distinct.split_at_checked(2) {
        Some((shown, more @ [_, ..])) => format!("{} + {} more...", shown.join(", "), more.len()),
        _ => distinct.join(", "),
    }
}

pub(crate) fn path(route: &Node) -> String {
    let spellings = [
        ("match.prefix", "", "*"),
        ("match.path", "", ""),
        ("match.path_separated_prefix", "PathPrefix:", ""),
        ("match.safe_regex.regex", "regex ", ""),
    ];
    let spell = |(field, before, after)| Some(format!("{before}{}{after}", route.text(field)?));
    spellings.into_iter().find_map(spell).unwrap_or_default()
}
