//! Summaries of who a proxy is: its bootstrap and its secrets.

use translate::{NOT_GENERATED, secret_uses};
use xds::{Node, Snapshot};

use super::table::text;
use super::{Row, Section, Table};

pub(super) fn secrets(snapshot: &Snapshot) -> Table {
    let kind = |is_authority| if is_authority { "CA" } else { "Cert Chain" };
    let row = |secret: &Node| {
        let authority = secret.get("validation_context");
        let certificate = authority.map_or(secret.at("tls_certificate.certificate_chain"), |it| {
            it.get("trusted_ca")
        });
        // A pasted dump may hold a real certificate, which is not shown.
        let holds =
            certificate.and_then(|it| text(it, "inline_string").strip_prefix(NOT_GENERATED));
        let name = text(secret, "name");
        Row::new(
            name,
            secret.origin,
            &[
                name,
                kind(authority.is_some()),
                "ACTIVE",
                holds.unwrap_or("-"),
            ],
        )
    };
    let mut rows: Vec<_> = snapshot.secrets.iter().map(row).collect();
    // With none at all, a paste has left them out.
    if !rows.is_empty() {
        for wanted in secret_uses(&mut snapshot.listeners.iter().chain(&snapshot.clusters)) {
            if snapshot
                .secrets
                .iter()
                .all(|it| it.text("name") != Some(wanted.name))
            {
                let cells = [wanted.name, kind(wanted.is_authority), "WARMING", "missing"];
                rows.push(Row::new(wanted.name, wanted.origin, &cells));
            }
        }
    }
    Table::new(
        Section::Secrets,
        &["RESOURCE NAME", "TYPE", "STATUS", "HOLDS"],
        rows,
    )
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
