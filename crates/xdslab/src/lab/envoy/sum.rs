//! Adds up the resources of several documents.

use foldhash::HashSet;
use xds::{Found, Layer, Message, Snapshot};

#[derive(Clone, Default)]
pub(super) struct Sum {
    pub snapshot: Snapshot,
    /// The layers in which a resource that is absent is missing, and so is not assumed.
    whole: HashSet<Layer>,
}

impl Sum {
    /// A resource replaces those of its name in earlier documents, as an update would.
    pub fn add(&mut self, found: &Found) {
        use Layer::{Cluster, Endpoint, Listener, Route, Secret};
        for layer in [Listener, Route, Cluster, Endpoint, Secret] {
            let new = found.snapshot.layer(layer);
            let names: HashSet<_> = new.iter().map(|it| layer.name_of(it)).collect();
            let all = self.snapshot.layer_mut(layer);
            all.retain(|old| layer.name_of(old).is_empty() || !names.contains(layer.name_of(old)));
            all.extend_from_slice(new);
        }
        if found.snapshot.bootstrap.is_some() {
            self.snapshot
                .bootstrap
                .clone_from(&found.snapshot.bootstrap);
        }
        self.whole.extend(&found.whole);
    }

    pub fn lacks(&self, layer: Layer) -> bool {
        !self.whole.contains(&layer)
    }

    /// Envoy lists the tables inside its listeners among its routes too, so those copies go.
    /// The rest need names, for a listener to ask for them by.
    pub fn tidy(&mut self) {
        let mut routes = std::mem::take(&mut self.snapshot.routes);
        let inline = self.snapshot.inline_tables();
        let mut copied: HashSet<_> = inline.map(|it| Layer::Route.name_of(it)).collect();
        let managers = self.snapshot.listeners.iter().flat_map(xds::terminals);
        for name in managers.filter_map(|manager| manager.text("rds.route_config_name")) {
            copied.remove(name.as_str());
        }
        routes.retain(|table| !copied.contains(Layer::Route.name_of(table)));
        let unnamed = routes
            .iter_mut()
            .filter(|it| Layer::Route.name_of(it).is_empty());
        for (number, table) in (1..).zip(unnamed) {
            let named = Message::from(&*table).set("name", format!("unnamed-{number}"));
            *table = named.because(table.origin);
        }
        let mut seen = HashSet::default();
        routes.retain(|table| seen.insert(Layer::Route.name_of(table).to_owned()));
        self.snapshot.routes = routes;
    }
}
