//! A snapshot in the shape of Envoy's `/config_dump?include_eds`.

use super::text::message_to_text;
use crate::schema::TYPE_KEY;
use crate::{Layer, Message, Node, Snapshot, message_to_json};

const CONFIG_DUMP: &str = "envoy.admin.v3.ConfigDump";

pub fn config_dump(snapshot: &Snapshot) -> serde_json::Value {
    message_to_json(&dump(snapshot), CONFIG_DUMP)
}

/// The text that pretty-printing [`config_dump`] would give, made faster and in less memory.
pub fn config_dump_text(snapshot: &Snapshot) -> String {
    message_to_text(&dump(snapshot), CONFIG_DUMP)
}

fn dump(snapshot: &Snapshot) -> Node {
    let list = |name, field, layer| {
        let resources = snapshot.layer(layer).iter();
        section(name).set_all(field, resources.map(|resource| entry(layer, resource)))
    };
    // istioctl wants every section, even an empty one.
    let mut sections = vec![
        section("Bootstrap").set_some("bootstrap", snapshot.bootstrap.clone()),
        list("Clusters", "dynamic_active_clusters", Layer::Cluster),
        list("Endpoints", "dynamic_endpoint_configs", Layer::Endpoint),
        list("Listeners", "dynamic_listeners", Layer::Listener),
        section("ScopedRoutes"),
        list("Routes", "dynamic_route_configs", Layer::Route),
        list("Secrets", "dynamic_active_secrets", Layer::Secret),
    ];
    if !snapshot.extensions.is_empty() {
        let filters = snapshot.extensions.iter().map(extension);
        sections.insert(2, section("Ecds").set_all("ecds_filters", filters));
    }
    Message::new().set_all("configs", sections).into()
}

fn section(name: &str) -> Message {
    let url = format!("type.googleapis.com/envoy.admin.v3.{name}ConfigDump");
    Message::new().set(TYPE_KEY, url)
}

fn extension(config: &Node) -> Message {
    let url = format!("type.googleapis.com/{}", crate::EXTENSION_CONFIG);
    Message::new().set("ecds_filter", Message::from(config).set(TYPE_KEY, url))
}

fn entry(layer: Layer, resource: &Node) -> Message {
    let url = format!("type.googleapis.com/{}", layer.message());
    let any = Message::from(resource).set(TYPE_KEY, url);
    let named = || Message::new().set("name", layer.name_of(resource));
    match layer {
        Layer::Listener => named().set("active_state", Message::new().set("listener", any)),
        Layer::Route => Message::new().set("route_config", any),
        Layer::Cluster => Message::new().set("cluster", any),
        Layer::Endpoint => Message::new().set("endpoint_config", any),
        Layer::Secret => named().set("secret", any),
    }
}
