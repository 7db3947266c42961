//! A proxy's configuration, in the forms that `istioctl proxy-config` offers.

mod listeners;
mod routes;
mod tables;

use std::rc::Rc;

use serde_json::Value;
use translate::Translation;
use xds::{Layer, Node, Snapshot};

pub use tables::Table;

/// A part of a proxy's configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Section {
    Listeners,
    Routes,
    Clusters,
    Endpoints,
    Secrets,
    Bootstrap,
    All,
}

impl Section {
    fn layer(self) -> Option<Layer> {
        match self {
            Section::Listeners => Some(Layer::Listener),
            Section::Routes => Some(Layer::Route),
            Section::Clusters => Some(Layer::Cluster),
            Section::Endpoints => Some(Layer::Endpoint),
            Section::Secrets => Some(Layer::Secret),
            Section::Bootstrap | Section::All => None,
        }
    }
}

/// The xDS that one proxy gets.
#[derive(Clone)]
pub struct ProxyConfig(pub(crate) Rc<Translation>);

impl ProxyConfig {
    fn snapshot(&self) -> &Snapshot {
        &self.0.snapshot
    }

    /// A list of resources as proto JSON. `All` has the shape of Envoy's `/config_dump?include_eds`.
    pub fn json(&self, section: Section) -> String {
        match section {
            Section::All => xds::config_dump_text(self.snapshot()),
            _ => format!("{:#}", self.value(section)),
        }
    }

    /// What [`json`](Self::json) holds, as YAML.
    #[cfg(feature = "yaml")]
    pub fn yaml(&self, section: Section) -> String {
        xds::to_yaml(&self.value(section))
    }

    /// Like Envoy, counts the tables inside listeners among the routes.
    fn resources(&self, layer: Layer) -> Vec<Node> {
        match layer {
            Layer::Route => self.snapshot().tables().cloned().collect(),
            _ => self.snapshot().layer(layer).to_vec(),
        }
    }

    fn value(&self, section: Section) -> Value {
        let snapshot = self.snapshot();
        if let Some(layer) = section.layer() {
            let resources = self.resources(layer);
            let resources = resources.iter();
            return resources.map(|node| xds::to_json(node, layer)).collect();
        }
        match (section, &snapshot.bootstrap) {
            (Section::All, _) => xds::config_dump(snapshot),
            (_, Some(bootstrap)) => xds::message_to_json(bootstrap, xds::BOOTSTRAP),
            (_, None) => Value::Null,
        }
    }

    /// A summary: one table, or for `All` one for each of the four main layers.
    pub fn tables(&self, section: Section) -> Vec<Table> {
        let snapshot = self.snapshot();
        let table = |layer| match layer {
            Layer::Listener => listeners::table(&snapshot.listeners),
            Layer::Route => routes::table(&self.resources(layer)),
            Layer::Cluster => tables::clusters(&snapshot.clusters),
            Layer::Endpoint => tables::endpoints(snapshot),
            Layer::Secret => tables::secrets(&snapshot.secrets),
        };
        let chain = [
            Layer::Listener,
            Layer::Route,
            Layer::Cluster,
            Layer::Endpoint,
        ];
        match (section, section.layer()) {
            (_, Some(layer)) => vec![table(layer)],
            (Section::All, _) => chain.map(table).into(),
            _ => vec![tables::bootstrap(snapshot.bootstrap.as_ref())],
        }
    }
}
