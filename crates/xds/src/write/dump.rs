//! Configuration in the shape of Envoy's `/config_dump?include_eds`.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::text::{message_to_text, stream};
use super::walk;
use crate::schema::TYPE_KEY;
use crate::{Dump, Failure, Held, Layer, Message, Node, Snapshot, State, message_to_json};

const CONFIG_DUMP: &str = "envoy.admin.v3.ConfigDump";

pub fn config_dump(snapshot: &Snapshot) -> serde_json::Value {
    Dump::of(snapshot).to_json()
}

/// The text that pretty-printing [`config_dump`] would give, made faster and in less memory.
pub fn config_dump_text(snapshot: &Snapshot) -> String {
    Dump::of(snapshot).to_text()
}

impl Dump {
    pub fn to_json(&self) -> serde_json::Value {
        message_to_json(&self.to_node(), CONFIG_DUMP)
    }

    pub(crate) fn to_text(&self) -> String {
        message_to_text(&self.to_node(), CONFIG_DUMP)
    }

    /// The text, in pieces.
    pub fn stream(&self, out: &mut dyn FnMut(&str)) {
        stream(&self.to_node(), CONFIG_DUMP, out);
    }

    fn to_node(&self) -> Node {
        use State::{Active, Static, Warming};
        let lists = |name, layer, fields: &[(&'static str, State)]| {
            fields
                .iter()
                .fold(section(name), |section, (field, state)| {
                    section.set_all(field, self.each(layer, *state).map(entry))
                })
        };
        let clusters = [
            ("static_clusters", Static),
            ("dynamic_active_clusters", Active),
            ("dynamic_warming_clusters", Warming),
        ];
        let secrets = [
            ("static_secrets", Static),
            ("dynamic_active_secrets", Active),
            ("dynamic_warming_secrets", Warming),
        ];
        // istioctl wants every section, even an empty one.
        let mut sections = vec![
            section("Bootstrap").set_some("bootstrap", self.bootstrap.clone()),
            lists("Clusters", Layer::Cluster, &clusters).versioned(&self.clusters_version),
            lists(
                "Endpoints",
                Layer::Endpoint,
                &[("dynamic_endpoint_configs", Active)],
            ),
            lists(
                "Listeners",
                Layer::Listener,
                &[("static_listeners", Static)],
            )
            .set_all("dynamic_listeners", self.dynamic_listeners())
            .versioned(&self.listeners_version),
            section("ScopedRoutes"),
            lists("Routes", Layer::Route, &[("dynamic_route_configs", Active)]),
            lists("Secrets", Layer::Secret, &secrets),
        ];
        if !self.extensions.is_empty() {
            let filters = self.extensions.iter().map(|(version, config)| {
                let filter = packed(config, crate::EXTENSION_CONFIG);
                Message::new().set("ecds_filter", filter).versioned(version)
            });
            sections.insert(2, section("Ecds").set_all("ecds_filters", filters));
        }
        Message::new().set_all("configs", sections).into()
    }

    /// One entry for each name, with all its states. Envoy then repeats each failure, nameless.
    fn dynamic_listeners(&self) -> Vec<Node> {
        let mut entries: Vec<Node> = Vec::new();
        let mut places: HashMap<SmolStr, usize> = HashMap::default();
        let mut put = |listener: &Node, field: &str, state: Message| {
            let name = Layer::Listener.name_of(listener);
            let place = *places.entry(name.into()).or_insert(entries.len());
            match entries.get_mut(place).filter(|_| !name.is_empty()) {
                Some(entry) if entry.get(field).is_some() => {}
                Some(entry) => *entry = entry.with(field, state.into()),
                None => entries.push(Message::new().set("name", name).entry(field, state).into()),
            }
        };
        for (field, state) in [
            ("active_state", State::Active),
            ("warming_state", State::Warming),
            ("draining_state", State::Draining),
        ] {
            for held in self.each(Layer::Listener, state) {
                put(&held.resource, field, entry(held));
            }
        }
        for failure in self.failures.iter().filter(|it| !it.is_duplicate) {
            put(&failure.listener, "error_state", error_state(failure));
        }
        let nameless = |it| Node::from(Message::new().set("error_state", error_state(it)));
        entries.extend(self.failures.iter().map(nameless));
        entries
    }
}

impl Message {
    fn versioned(self, version: &SmolStr) -> Message {
        self.set_some(
            "version_info",
            (!version.is_empty()).then(|| version.clone()),
        )
    }
}

fn section(name: &str) -> Message {
    let url = format!("type.googleapis.com/envoy.admin.v3.{name}ConfigDump");
    Message::new().set(TYPE_KEY, url)
}

fn packed(resource: &Node, message: &str) -> Message {
    walk::packed(resource, source::joined(&["type.googleapis.com/", message]))
}

fn entry(held: &Held) -> Message {
    let (layer, entry) = (held.layer, Message::new().versioned(&held.version));
    let any = packed(&held.resource, layer.message());
    match layer {
        Layer::Listener => entry.set("listener", any),
        Layer::Route => entry.set("route_config", any),
        Layer::Cluster => entry.set("cluster", any),
        Layer::Endpoint => Message::new().set("endpoint_config", any),
        Layer::Secret => entry
            .set("name", layer.name_of(&held.resource))
            .set("secret", any),
    }
}

fn error_state(failure: &Failure) -> Message {
    let listener = packed(&failure.listener, Layer::Listener.message());
    let state = Message::new().set("failed_configuration", listener);
    state.set("details", failure.details.as_str())
}
