//! Tells what a piece of Envoy configuration is, by its `@type` or else by its fields.

use source::Node;

use crate::schema::TYPE_KEY;
use crate::{BOOTSTRAP, Layer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Bootstrap,
    Resource(Layer),
    /// A cluster's hosts, as `/clusters?format=json` and `istioctl proxy-config endpoint` list them.
    Status,
    List,
    /// What the admin endpoint prints, or a part of that.
    Dump,
    /// A discovery response, or other wrapping around resources.
    Envelope,
}

/// Each shape with fields that no other has.
const TELLTALES: [(Shape, &str); 8] = [
    (
        Shape::Bootstrap,
        "static_resources dynamic_resources layered_runtime",
    ),
    (
        Shape::Dump,
        "dynamic_listeners dynamic_active_clusters dynamic_route_configs",
    ),
    (Shape::Status, "host_statuses"),
    (Shape::Resource(Layer::Route), "virtual_hosts"),
    (
        Shape::Resource(Layer::Listener),
        "filter_chains default_filter_chain listener_filters",
    ),
    (
        Shape::Resource(Layer::Cluster),
        "load_assignment eds_cluster_config lb_policy connect_timeout",
    ),
    (Shape::Resource(Layer::Endpoint), "cluster_name"),
    (Shape::Envelope, "route_config cluster_statuses"),
];

const LAYERS: [(Layer, &str); 5] = [
    (Layer::Listener, "ListenersConfigDump"),
    (Layer::Route, "RoutesConfigDump"),
    (Layer::Cluster, "ClustersConfigDump"),
    (Layer::Endpoint, "EndpointsConfigDump"),
    (Layer::Secret, "SecretsConfigDump"),
];
const ADMIN_PACKAGE: &str = "envoy.admin.v3.";

impl Shape {
    pub fn of(node: &Node) -> Option<Shape> {
        if node.get("kind").or(node.get("apiVersion")).is_some() {
            return None;
        }
        if node.items().iter().any(|item| Shape::of(item).is_some()) {
            return Some(Shape::List);
        }
        let has_any = |names: &str| names.split(' ').any(|name| field(node, name).is_some());
        let told = || TELLTALES.iter().find(|(_, names)| has_any(names));
        Shape::declared(node)
            .or_else(|| told().map(|(shape, _)| *shape))
            .or_else(|| Shape::by_contents(node))
    }

    /// For fields whose names are too common to tell by.
    fn by_contents(node: &Node) -> Option<Shape> {
        let is_typed = |item: &Node| type_name(item.get("resource").unwrap_or(item)).is_some();
        let lists_typed = |name| {
            node.get(name)
                .is_some_and(|it| it.items().iter().any(is_typed))
        };
        let has_socket = |owner: &Node| {
            let address = owner.get("address");
            address.is_some_and(|it| field(it, "socket_address").is_some())
        };
        let kind = node.get("type").and_then(Node::as_str).unwrap_or_default();
        if lists_typed("configs") || node.get("bootstrap").and_then(Shape::of).is_some() {
            Some(Shape::Dump)
        } else if lists_typed("resources") {
            Some(Shape::Envelope)
        } else if node.get("admin").is_some_and(has_socket) {
            Some(Shape::Bootstrap)
        } else if has_socket(node) {
            Some(Shape::Resource(Layer::Listener))
        } else {
            let kinds = ["STATIC", "STRICT_DNS", "LOGICAL_DNS", "EDS", "ORIGINAL_DST"];
            kinds
                .contains(&kind)
                .then_some(Shape::Resource(Layer::Cluster))
        }
    }

    pub fn declared(node: &Node) -> Option<Shape> {
        match type_name(node)? {
            BOOTSTRAP => Some(Shape::Bootstrap),
            "envoy.service.discovery.v3.Resource" => Some(Shape::Envelope),
            name if name.starts_with(ADMIN_PACKAGE) => Some(Shape::Dump),
            name => {
                let (layer, _) = LAYERS.iter().find(|(layer, _)| layer.message() == name)?;
                Some(Shape::Resource(*layer))
            }
        }
    }

    /// What stands under a [`squash`]ed key of the wrapping without naming its type.
    pub fn under(key: &str) -> Option<Shape> {
        match key {
            "bootstrap" => Some(Shape::Bootstrap),
            "routeconfig" => Some(Shape::Resource(Layer::Route)),
            "clusterstatuses" => Some(Shape::List),
            _ => None,
        }
    }
}

/// The layer that this section of a dump lists.
pub(super) fn section(node: &Node) -> Option<Layer> {
    let name = type_name(node)?.strip_prefix(ADMIN_PACKAGE)?;
    let (layer, _) = LAYERS.iter().find(|(_, section)| *section == name)?;
    Some(*layer)
}

pub(super) fn type_name(node: &Node) -> Option<&str> {
    node.get(TYPE_KEY)?.as_str()?.rsplit('/').next()
}

/// The field with this snake_case name, in either spelling.
pub(super) fn field<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    let mut entries = node.entries().iter();
    let entry = entries.find(|entry| letters(&entry.key).eq(letters(name)))?;
    Some(&entry.value)
}

/// What a name's snake_case and camelCase spellings have in common.
pub(super) fn squash(name: &str) -> String {
    letters(name).collect()
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    let kept = name.chars().filter(|letter| *letter != '_');
    kept.map(|letter| letter.to_ascii_lowercase())
}
