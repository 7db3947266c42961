//! Static clusters whose endpoints are loopback addresses.

use foldhash::HashMap;
use xds::{Layer, Message, Node, Snapshot};

use super::{Legend, address_of, filtered};

/// What decides where a request goes and how it fares. Discovery and transport stay behind.
const PORTABLE_FIELDS: &[&str] = &[
    "name",
    "connect_timeout",
    "circuit_breakers",
    "outlier_detection",
    "lb_subset_config",
    "load_balancing_policy",
    "http2_protocol_options",
];

pub(super) fn all(snapshot: &Snapshot, legend: &mut Legend) -> Vec<Message> {
    let mut assignments = HashMap::default();
    for assignment in &snapshot.endpoints {
        assignments.insert(Layer::Endpoint.name_of(assignment), assignment);
    }
    let mut exported = Vec::new();
    for cluster in &snapshot.clusters {
        let name = Layer::Cluster.name_of(cluster);
        if name.starts_with("inbound|") || name.starts_with("InboundPassthrough") {
            continue;
        }
        let discovered = xds::assignment_of(cluster).and_then(|it| assignments.get(it).copied());
        let assignment = match discovered.or(cluster.get("load_assignment")) {
            Some(assignment) => on_loopback(assignment, legend),
            None if is_passthrough(cluster) => anywhere(legend),
            None => Message::new(),
        };
        if cluster.get("health_checks").is_some() {
            legend.leave_out("active health checks");
        }
        exported.push(
            filtered(cluster, &mut is_portable)
                .set("type", "STATIC")
                .set("load_assignment", assignment.set("cluster_name", name)),
        );
    }
    exported
}

fn is_portable(field: &str, value: &Node) -> bool {
    match field {
        "lb_policy" => value.as_text().is_some_and(|it| it != "CLUSTER_PROVIDED"),
        "original_dst_lb_config" => false,
        // Choosing the protocol by ALPN needs TLS.
        "typed_extension_protocol_options" => {
            let mut options = value.fields().iter();
            options.all(|(_, it)| it.get("auto_config").is_none())
        }
        _ => field.ends_with("_lb_config") || PORTABLE_FIELDS.contains(&field),
    }
}

fn is_passthrough(cluster: &Node) -> bool {
    cluster.text("type").is_some_and(|it| it == "ORIGINAL_DST")
}

fn anywhere(legend: &mut Legend) -> Message {
    let address = legend.stand_in(80, "wherever the client asked to go".to_owned());
    let member = Message::new().set("endpoint", Message::new().set("address", address));
    let group = Message::new().set_all("lb_endpoints", [member]);
    Message::new().set_all("endpoints", [group])
}

fn on_loopback(assignment: &Node, legend: &mut Legend) -> Message {
    let groups = assignment.each("endpoints").iter().map(|group| {
        let members = group.each("lb_endpoints").iter();
        let members = members.filter_map(|it| stand_in(it, legend));
        // A dump shows an unset weight as 0, which Envoy would refuse to read.
        let is_set = group.int("load_balancing_weight") != Some(0);
        let mut keeps = |field: &str, _: &Node| is_set || field != "load_balancing_weight";
        filtered(group, &mut keeps).set("lb_endpoints", Node::list(members))
    });
    filtered(assignment, &mut |field, _| field == "policy").set_all("endpoints", groups)
}

fn stand_in(member: &Node, legend: &mut Legend) -> Option<Message> {
    let (host, port) = address_of(member.get("endpoint")?);
    let original = match host.contains(':') {
        true => format!("[{host}]:{port}"),
        false => format!("{host}:{port}"),
    };
    let workload = member.text("metadata.filter_metadata.istio.workload");
    let mut parts = workload.map_or("", |it| it).split(';');
    let meaning = match (parts.next(), parts.next()) {
        (Some(name), Some(namespace)) => format!("{original}, a pod of {namespace}/{name}"),
        _ => original.clone(),
    };
    let endpoint = Message::new().set("address", legend.stand_in(port, meaning));
    let member = Message::from(member).set("metadata", hashed_as(member, original));
    Some(member.set("endpoint", endpoint))
}

/// Consistent hashing places an endpoint by its address, so the old one becomes its key.
fn hashed_as(member: &Node, address: String) -> Message {
    let all = member.at("metadata.filter_metadata");
    let own = all.and_then(|all| all.get("envoy.lb"));
    let key = own.and_then(|own| own.get("hash_key")).cloned();
    let own = own.map(Message::from).unwrap_or_default();
    let own = own.set("hash_key", key.unwrap_or(address.into()));
    Message::new().set("filter_metadata", Message::new().set("envoy.lb", own))
}
