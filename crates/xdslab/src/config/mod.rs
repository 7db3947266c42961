//! A proxy's configuration, in the forms that `istioctl proxy-config` offers.

mod clusters;
mod endpoints;
mod extensions;
mod filter;
mod identity;
mod listeners;
mod routes;
mod table;

use std::rc::Rc;

use serde_json::Value;
use translate::Translation;
use xds::{Layer, Node, Snapshot};

pub use filter::Filter;
pub(crate) use routes::path as route_path;
pub use table::{Row, Table};
pub(crate) use table::{credit, text};

/// A part of a proxy's configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Section {
    Listeners,
    Routes,
    Clusters,
    Endpoints,
    Secrets,
    /// The settings of filters that get them apart from their listeners (ECDS).
    Extensions,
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
            Section::Extensions | Section::Bootstrap | Section::All => None,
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

    /// The resources of one section that a filter allows.
    pub fn select(&self, section: Section, filter: Filter) -> Selection<'_> {
        Selection {
            snapshot: self.snapshot(),
            section,
            filter,
        }
    }

    /// [`Selection::json`] of a whole section.
    pub fn json(&self, section: Section) -> String {
        self.select(section, Filter::default()).json()
    }

    /// [`Selection::yaml`] of a whole section.
    #[cfg(feature = "yaml")]
    pub fn yaml(&self, section: Section) -> String {
        self.select(section, Filter::default()).yaml()
    }

    /// [`Selection::tables`] of a whole section.
    pub fn tables(&self, section: Section) -> Vec<Table> {
        self.select(section, Filter::default()).tables()
    }
}

/// Some of a proxy's configuration.
pub struct Selection<'a> {
    snapshot: &'a Snapshot,
    section: Section,
    filter: Filter,
}

impl Selection<'_> {
    /// A list of resources as proto JSON. `All` is Envoy's `/config_dump?include_eds`, unfiltered.
    pub fn json(&self) -> String {
        match self.section {
            Section::All => xds::config_dump_text(self.snapshot),
            _ => format!("{:#}", self.value()),
        }
    }

    /// [`json`](Self::json) in pieces, so that a large mesh's is never held whole.
    pub fn stream_json(&self, mut out: impl FnMut(&str)) {
        match self.section {
            Section::All => xds::Dump::of(self.snapshot).stream(&mut out),
            _ => out(&self.json()),
        }
    }

    /// What [`json`](Self::json) holds, as YAML.
    #[cfg(feature = "yaml")]
    pub fn yaml(&self) -> String {
        xds::to_yaml(&self.value())
    }

    /// A summary: one table, or for `All` one for each section, in istioctl's order.
    pub fn tables(&self) -> Vec<Table> {
        let bootstrap = || identity::bootstrap(self.snapshot.bootstrap.as_ref());
        match (self.section, self.section.layer()) {
            (_, Some(layer)) => vec![self.table(layer)],
            (Section::Extensions, _) => vec![extensions::table(&self.snapshot.extensions)],
            (Section::All, _) => {
                let layers = [
                    Layer::Cluster,
                    Layer::Listener,
                    Layer::Route,
                    Layer::Secret,
                    Layer::Endpoint,
                ];
                let mut tables = vec![bootstrap()];
                tables.extend(layers.map(|layer| self.table(layer).labelled()));
                tables
            }
            _ => vec![bootstrap()],
        }
    }

    fn table(&self, layer: Layer) -> Table {
        let resources = self.resources(layer);
        match layer {
            Layer::Listener => listeners::table(&resources, self.filter.brief),
            Layer::Route if self.filter.brief => routes::brief_table(&resources),
            Layer::Route => routes::table(&resources),
            Layer::Cluster => clusters::table(&resources),
            Layer::Secret => identity::secrets(self.snapshot),
            Layer::Endpoint if self.section == Section::All => {
                endpoints::table_with_localities(&resources)
            }
            Layer::Endpoint => endpoints::table(&resources),
        }
    }

    fn resources(&self, layer: Layer) -> Vec<Node> {
        let (snapshot, filter) = (self.snapshot, &self.filter);
        match layer {
            Layer::Listener => listeners::select(&snapshot.listeners, filter),
            Layer::Route => routes::select(snapshot, filter),
            Layer::Cluster => clusters::select(&snapshot.clusters, filter),
            Layer::Secret => snapshot.secrets.clone(),
            Layer::Endpoint => {
                let inline = snapshot
                    .clusters
                    .iter()
                    .filter_map(|it| it.get("load_assignment"));
                let all: Vec<_> = snapshot.endpoints.iter().chain(inline).cloned().collect();
                endpoints::select(&all, filter)
            }
        }
    }

    fn value(&self) -> Value {
        if let Some(layer) = self.section.layer() {
            let resources = self.resources(layer);
            let resources = resources.iter();
            return resources.map(|node| xds::to_json(node, layer)).collect();
        }
        match (self.section, &self.snapshot.bootstrap) {
            (Section::Extensions, _) => (self.snapshot.extensions.iter())
                .map(|node| xds::message_to_json(node, xds::EXTENSION_CONFIG))
                .collect(),
            (Section::All, _) => xds::config_dump(self.snapshot),
            (_, Some(bootstrap)) => xds::message_to_json(bootstrap, xds::BOOTSTRAP),
            (_, None) => Value::Null,
        }
    }
}
