//! Turns the status of a cluster's hosts back into the assignment that they came from.

use source::{Diagnostic, Value};

use super::shape::field;
use crate::{Message, Node, read};

/// What sets a group of endpoints apart: its locality and priority.
type Group = (Option<Node>, Option<i64>);

pub(super) fn assignment(status: &source::Node, diagnostics: &mut Vec<Diagnostic>) -> Node {
    let mut groups: Vec<(Group, Vec<Node>)> = Vec::new();
    for host in field(status, "host_statuses").map_or(&[][..], source::Node::items) {
        let mut part = |name, message| {
            let (node, found) = read(field(host, name)?, message);
            diagnostics.extend(found);
            Some(node)
        };
        let locality = part("locality", "envoy.config.core.v3.Locality");
        let group = (locality, number(host, "priority"));
        let address = part("address", "envoy.config.core.v3.Address");
        let endpoint = Message::new()
            .set("endpoint", Message::new().set_some("address", address))
            .set_some("health_status", health(host))
            .set_some("load_balancing_weight", number(host, "weight"))
            .because(host.span);
        match groups.iter_mut().find(|(known, _)| *known == group) {
            Some((_, endpoints)) => endpoints.push(endpoint),
            None => groups.push((group, vec![endpoint])),
        }
    }
    let groups = groups.into_iter().map(|((locality, priority), endpoints)| {
        Message::new()
            .set_some("locality", locality)
            .set_all("lb_endpoints", endpoints)
            .set_some("priority", priority)
    });
    let name = field(status, "eds_service_name").or(status.get("name"));
    Message::new()
        .set_some("cluster_name", name.and_then(source::Node::as_str))
        .set_all("endpoints", groups)
        .because(status.span)
}

/// A host that the proxy itself has found wanting is unhealthy, whatever EDS says.
fn health(host: &source::Node) -> Option<&str> {
    let status = field(host, "health_status")?;
    let has = |flag| field(status, flag).is_some_and(|it| it.value == Value::Bool(true));
    if has("failed_outlier_check") || has("failed_active_health_check") {
        return Some("UNHEALTHY");
    }
    field(status, "eds_health_status")?.as_str()
}

fn number(host: &source::Node, name: &str) -> Option<i64> {
    match field(host, name)?.value {
        Value::Int(number) => Some(number),
        _ => None,
    }
}
