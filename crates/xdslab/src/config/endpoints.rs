//! Summaries of endpoints.

use source::Order;
use xds::{Layer, Message, Node};

use super::filter::allows;
use super::table::text;
use super::{Filter, Row, Section, Table, clusters};

/// The assignments with only the endpoints that the filter allows.
pub(super) fn select(assignments: &[Node], filter: &Filter) -> Vec<Node> {
    let narrows = filter.port.is_some() || filter.address.is_some() || filter.status.is_some();
    let wanted = |endpoint: &Node| {
        let (host, port) = socket(endpoint);
        let wanted = allows(&filter.address, host) && filter.allows_port(port);
        (wanted && allows(&filter.status, health(endpoint))).then(|| endpoint.clone())
    };
    let mut kept = Vec::new();
    for assignment in assignments {
        if !allows(&filter.cluster, Layer::Endpoint.name_of(assignment)) {
            continue;
        }
        kept.extend(match narrows {
            true => narrowed(assignment, "endpoints", &|it| {
                narrowed(it, "lb_endpoints", &wanted)
            }),
            false => Some(assignment.clone()),
        });
    }
    let name = |assignment| Layer::Endpoint.name_of(assignment);
    let mut sorted: Vec<&Node> = kept.iter().collect();
    sorted.order_by_key(|assignment| clusters::order(name(assignment)));
    sorted.into_iter().cloned().collect()
}

/// `node` with what `keep` leaves of one of its lists, unless that is nothing.
fn narrowed(node: &Node, list: &'static str, keep: &dyn Fn(&Node) -> Option<Node>) -> Option<Node> {
    let items: Vec<_> = node.each(list).iter().filter_map(keep).collect();
    (!items.is_empty()).then(|| {
        Message::from(node)
            .set_all(list, items)
            .because(node.origin)
    })
}

/// By address, as Envoy's `/clusters` has them.
pub(super) fn table(assignments: &[Node]) -> Table {
    let mut members = members(assignments);
    members.order_by_key(|member| (socket(member.endpoint), member.cluster));
    // No request has been sent, so nothing has been ejected.
    let rows = members.iter().map(|member| member.row("OK")).collect();
    let headings = ["ENDPOINT", "STATUS", "OUTLIER CHECK", "CLUSTER"];
    Table::new(Section::Endpoints, &headings, rows)
}

/// By cluster, as a dump has them.
pub(super) fn table_with_localities(assignments: &[Node]) -> Table {
    let row = |member: &Member| {
        let levels = ["locality.region", "locality.zone", "locality.sub_zone"];
        let path = levels.map(|level| text(member.group, level)).join("/");
        member.row(path.trim_end_matches('/'))
    };
    let rows = members(assignments).iter().map(row).collect();
    Table::new(
        Section::Endpoints,
        &["NAME", "STATUS", "LOCALITY", "CLUSTER"],
        rows,
    )
}

struct Member<'a> {
    cluster: &'a str,
    group: &'a Node,
    endpoint: &'a Node,
}

impl Member<'_> {
    fn row(&self, third: &str) -> Row {
        let address = match socket(self.endpoint) {
            ("", _) => format!(
                "unix://{}",
                text(self.endpoint, "endpoint.address.pipe.path")
            ),
            (ipv6, port) if ipv6.contains(':') => format!("[{ipv6}]:{port}"),
            (host, port) => format!("{host}:{port}"),
        };
        let cells = [&address, health(self.endpoint), third, self.cluster];
        Row::new(
            self.cluster,
            self.endpoint.origin.or(self.group.origin),
            &cells,
        )
    }
}

fn members(assignments: &[Node]) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    for assignment in assignments {
        let cluster = Layer::Endpoint.name_of(assignment);
        for group in assignment.each("endpoints") {
            for endpoint in group.each("lb_endpoints") {
                members.push(Member {
                    cluster,
                    group,
                    endpoint,
                });
            }
        }
    }
    members
}

fn socket(endpoint: &Node) -> (&str, i64) {
    let port = endpoint.int("endpoint.address.socket_address.port_value");
    (
        text(endpoint, "endpoint.address.socket_address.address"),
        port.unwrap_or(0),
    )
}

fn health(endpoint: &Node) -> &str {
    endpoint.text("health_status").map_or("HEALTHY", |it| it)
}
