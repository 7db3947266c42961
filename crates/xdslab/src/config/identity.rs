//! Summaries of who a proxy is: its bootstrap and its secrets.

use xds::Node;

use super::table::text;
use super::{Row, Section, Table};

pub(super) fn secrets(secrets: &[Node]) -> Table {
    let row = |secret: &Node| {
        let is_authority = secret.get("validation_context").is_some();
        let kind = if is_authority { "CA" } else { "Cert Chain" };
        let name = text(secret, "name");
        Row::new(name, secret.origin, &[name, kind])
    };
    let rows = secrets.iter().map(row).collect();
    Table::new(Section::Secrets, &["RESOURCE NAME", "TYPE"], rows)
}

pub(super) fn bootstrap(bootstrap: Option<&Node>) -> Table {
    let facts = [
        ("Node:", "node.id"),
        ("Cluster:", "node.cluster"),
        ("Istio Version:", "node.metadata.ISTIO_VERSION"),
        ("Istio Proxy Version:", "node.metadata.ISTIO_PROXY_SHA"),
    ];
    let row = |(label, path)| {
        Some(Row::new(
            "",
            bootstrap?.origin,
            &[label, bootstrap?.text(path)?],
        ))
    };
    Table::new(
        Section::Bootstrap,
        &[],
        facts.into_iter().filter_map(row).collect(),
    )
}
