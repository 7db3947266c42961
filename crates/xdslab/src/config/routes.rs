//! A summary of route configurations, a row for each route.

use source::Order;
use translate::PASSTHROUGH_CLUSTER;
use xds::Node;

use super::tables::{Table, credited, text, texts};

pub(super) fn table(tables: &[Node]) -> Table {
    let mut rows = Vec::new();
    for table in tables {
        for host in table.each("virtual_hosts") {
            let place = [text(table, "name"), text(host, "name"), &domains(host)].map(String::from);
            let routes = host.each("routes").iter();
            for route in routes.filter(|it| text(it, "route.cluster") != PASSTHROUGH_CLUSTER) {
                rows.push([&place[..], &[path(route), credited(route)]].concat());
            }
        }
    }
    // The sort is stable, so routes keep their order.
    rows.order_by(|a, b| a[..2].cmp(&b[..2]));
    let headings = &["NAME", "VHOST NAME", "DOMAINS", "MATCH", "VIRTUAL SERVICE"];
    Table { headings, rows }
}

/// The first two that are not merely a longer spelling of another.
fn domains(host: &Node) -> String {
    let all = texts(host, "domains");
    let is_longer_spelling = |domain: &str| {
        let suffixes = [".svc", ".svc.cluster.local"].into_iter();
        let without_port = domain.rsplit_once(':').map(|(name, _)| name);
        let mut stems = suffixes
            .filter_map(|suffix| domain.strip_suffix(suffix))
            .chain(without_port);
        stems.any(|stem| all.contains(&stem))
    };
    let mut distinct = all.clone();
    distinct.retain(|domain| !is_longer_spelling(domain));
    match distinct.split_at_checked(2) {
        Some((shown, more @ [_, ..])) => format!("{} + {} more...", shown.join(", "), more.len()),
        _ => distinct.join(", "),
    }
}

fn path(route: &Node) -> String {
    let spellings = [
        ("match.prefix", "", "*"),
        ("match.path", "", ""),
        ("match.path_separated_prefix", "PathPrefix:", ""),
        ("match.safe_regex.regex", "regex ", ""),
    ];
    let spell = |(field, before, after)| Some(format!("{before}{}{after}", route.text(field)?));
    spellings.into_iter().find_map(spell).unwrap_or_default()
}
