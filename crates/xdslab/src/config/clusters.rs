//! A summary of clusters.

use source::Order;
use xds::Node;

use super::table::{credited, text};
use super::{Filter, Row, Section, Table};

const HEADINGS: &[&str] = &[
    "SERVICE FQDN",
    "PORT",
    "SUBSET",
    "DIRECTION",
    "TYPE",
    "DESTINATION RULE",
];

pub(super) fn select(clusters: &[Node], filter: &Filter) -> Vec<Node> {
    let port = filter.port.map(|port| format!("|{port}|"));
    let parts = [&filter.fqdn, &filter.subset, &filter.direction, &port];
    let mut kept = clusters.to_vec();
    kept.retain(|cluster| {
        let mut wanted = parts.into_iter().flatten();
        wanted.all(|part| text(cluster, "name").contains(part.as_str()))
    });
    kept.order_by(|a, b| order(text(a, "name")).cmp(&order(text(b, "name"))));
    kept
}

pub(super) fn order(name: &str) -> (&str, &str, u16, &str) {
    match fields(name) {
        Some([direction, port, subset, host]) => {
            (host, subset, port.parse().unwrap_or(0), direction)
        }
        None => (name, "", 0, ""),
    }
}

/// The direction, port, subset and host, in a name of Istio's form.
fn fields(name: &str) -> Option<[&str; 4]> {
    let mut fields = name.splitn(4, '|');
    Some([
        fields.next()?,
        fields.next()?,
        fields.next()?,
        fields.next()?,
    ])
}

pub(super) fn table(clusters: &[Node]) -> Table {
    Table::new(
        Section::Clusters,
        HEADINGS,
        clusters.iter().map(row).collect(),
    )
}

fn row(cluster: &Node) -> Row {
    let name = text(cluster, "name");
    let [direction, port, subset, host] = fields(name).unwrap_or(["-", "-", "", name]);
    let subset = if subset.is_empty() { "-" } else { subset };
    let discovery = cluster.text("type").map_or("STATIC", |name| name);
    let cells = [host, port, subset, direction, discovery, &credited(cluster)];
    Row::new(name, cluster.origin, &cells)
}
