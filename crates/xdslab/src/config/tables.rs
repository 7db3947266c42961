//! Summaries of clusters, endpoints, secrets and the bootstrap.

use source::Order;
use xds::{Layer, Node, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    pub headings: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

/// The text at `path`, or nothing.
pub(super) fn text<'a>(node: &'a Node, path: &str) -> &'a str {
    node.text(path).map_or("", |text| text)
}

pub(super) fn texts<'a>(node: &'a Node, path: &str) -> Vec<&'a str> {
    let items = node.each(path).iter();
    items.filter_map(|item| Some(&**item.as_text()?)).collect()
}

/// The Istio resource that a route's or a cluster's metadata credits, as `NAME.NAMESPACE`.
pub(super) fn credited(node: &Node) -> String {
    let mut path = text(node, "metadata.filter_metadata.istio.config").rsplit('/');
    match (path.next(), path.nth(1)) {
        (Some(name), Some(namespace)) => format!("{name}.{namespace}"),
        _ => String::new(),
    }
}

pub(super) fn clusters(clusters: &[Node]) -> Table {
    let mut rows: Vec<_> = clusters.iter().map(cluster_row).collect();
    rows.order_by_key(|row| (row[0].clone(), row[1].parse::<u16>().ok(), row[2].clone()));
    let headings = &[
        "SERVICE FQDN",
        "PORT",
        "SUBSET",
        "DIRECTION",
        "TYPE",
        "DESTINATION RULE",
    ];
    Table { headings, rows }
}

fn cluster_row(cluster: &Node) -> Vec<String> {
    let name = text(cluster, "name");
    let [host, port, subset, direction] = match name.split('|').collect::<Vec<_>>()[..] {
        [direction, port, "", host] => [host, port, "-", direction],
        [direction, port, subset, host] => [host, port, subset, direction],
        _ => [name, "-", "-", "-"],
    };
    let discovery = cluster.text("type").map_or("STATIC", |name| name);
    let cells = [host, port, subset, direction, discovery, &credited(cluster)];
    cells.map(String::from).into()
}

pub(super) fn endpoints(snapshot: &Snapshot) -> Table {
    let inline = snapshot.clusters.iter();
    let inline = inline.filter_map(|cluster| cluster.get("load_assignment"));
    let mut rows = Vec::new();
    for assignment in snapshot.endpoints.iter().chain(inline) {
        let localities = assignment.each("endpoints").iter();
        for endpoint in localities.flat_map(|locality| locality.each("lb_endpoints")) {
            let health = endpoint.text("health_status").map_or("HEALTHY", |it| it);
            let cluster = Layer::Endpoint.name_of(assignment);
            // No request has been sent, so nothing has been ejected.
            rows.push(
                [&address(endpoint), health, "OK", cluster]
                    .map(String::from)
                    .into(),
            );
        }
    }
    rows.order_by(Ord::cmp);
    let headings = &["ENDPOINT", "STATUS", "OUTLIER CHECK", "CLUSTER"];
    Table { headings, rows }
}

fn address(endpoint: &Node) -> String {
    let Some(socket) = endpoint.at("endpoint.address.socket_address") else {
        return format!("unix://{}", text(endpoint, "endpoint.address.pipe.path"));
    };
    let port = socket.int("port_value").unwrap_or(0);
    match text(socket, "address") {
        ipv6 if ipv6.contains(':') => format!("[{ipv6}]:{port}"),
        host => format!("{host}:{port}"),
    }
}

pub(super) fn secrets(secrets: &[Node]) -> Table {
    let row = |secret: &Node| {
        let is_authority = secret.get("validation_context").is_some();
        let kind = if is_authority { "CA" } else { "Cert Chain" };
        vec![text(secret, "name").to_owned(), kind.to_owned()]
    };
    Table {
        headings: &["RESOURCE NAME", "TYPE"],
        rows: secrets.iter().map(row).collect(),
    }
}

pub(super) fn bootstrap(bootstrap: Option<&Node>) -> Table {
    let row = |node| ["node.id", "node.cluster"].map(|path| text(node, path).to_owned());
    Table {
        headings: &["NODE", "CLUSTER"],
        rows: bootstrap.map(row).into_iter().map(Vec::from).collect(),
    }
}
