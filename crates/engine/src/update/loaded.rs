//! The snapshot that a proxy was loaded with, entered in the ledger as its first update.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use smol_str::SmolStr;
use xds::{Dump, Held, Layer, Node, Snapshot, State};

use super::File;
use super::ledger::{At, Built, Entry, Instance, Ledger, Section};
use super::watch::{Outcome, Watch, Wish};
use crate::Proxy;
use crate::compile::Config;
use crate::listener::Listener;

pub(crate) struct Loaded {
    pub snapshot: Snapshot,
    /// In the snapshot's order, until the ledger takes them.
    listeners: std::cell::Cell<Vec<Rc<Listener>>>,
    pub(super) version: SmolStr,
    pub(super) files: Option<HashMap<SmolStr, File>>,
    /// It holds the first answer to every subscription.
    pub(super) is_whole: bool,
}

impl Loaded {
    pub fn new(snapshot: Snapshot, listeners: Vec<Rc<Listener>>) -> Loaded {
        Loaded {
            snapshot,
            listeners: listeners.into(),
            version: "0".into(),
            files: None,
            is_whole: true,
        }
    }

    /// With neither static listeners nor config sources, all is taken to come from a control plane.
    fn section(&self, layer: Layer, stats: &str, field: &str) -> Section {
        let bootstrap = self.snapshot.bootstrap.as_ref().map(Config::root);
        let has = |path| bootstrap.is_some_and(|it| it.has(path));
        let source = bootstrap.and_then(|it| it.child("dynamic_resources")?.child(field));
        let watch = Watch::new(Wish::new(layer, "", stats, source), Rc::default(), None);
        let mut version = SmolStr::default();
        if source.is_some() || !has("dynamic_resources") && !has("static_resources.listeners") {
            watch.waiting.set(Some(Duration::ZERO));
            if self.is_whole {
                version = self.version.clone();
                watch.answer(&version, true);
            }
        }
        Section {
            watch,
            entries: Vec::new(),
            version,
        }
    }
}

impl Ledger {
    pub(super) fn open(proxy: &Proxy) -> Ledger {
        let loaded = &proxy.loaded;
        let versioned = |config: &Node| (loaded.version.clone(), config.clone());
        let mut ledger = Ledger {
            clusters: loaded.section(Layer::Cluster, "cluster_manager.cds", "cds_config"),
            listeners: loaded.section(Layer::Listener, "listener_manager.lds", "lds_config"),
            draining: Vec::new(),
            failures: Vec::new(),
            secrets: Vec::new(),
            extensions: loaded.snapshot.extensions.iter().map(versioned).collect(),
            watches: Vec::new(),
            shared: HashMap::default(),
            tallies: HashMap::default(),
            files: loaded.files.clone(),
            counts: BTreeMap::new(),
            next_tick: None,
            has_moved: false,
        };
        let mut listeners = loaded.listeners.take().into_iter();
        let mut named = HashMap::default();
        for mut held in Dump::of(&loaded.snapshot).resources {
            if held.state != State::Static {
                held.version = loaded.version.clone();
            }
            let name = held.layer.name_of(&held.resource);
            named.insert((held.layer, SmolStr::new(name)), held.resource.clone());
            let built = match held.layer {
                Layer::Cluster => proxy.resources.clusters.get(name).map(Built::Cluster),
                Layer::Listener => listeners.next().map(Built::Listener),
                _ => None,
            };
            match built {
                Some(built) => ledger.enter(held, built),
                None if held.layer == Layer::Secret => ledger.secrets.push(held),
                None => {}
            }
        }
        for watch in ledger.live_watches() {
            if let Some(node) = named.get(&(watch.wish.layer, watch.wish.name.clone()))
                && !watch.wish.name.is_empty()
            {
                watch.held.replace(Some(versioned(node)));
                watch.answer(&loaded.version, true);
                if watch.wish.layer == Layer::Route {
                    watch.count(Outcome::Reload);
                }
            }
        }
        if ledger.clusters.entries.iter().any(|it| !it.is_static) {
            ledger.clusters.watch.count(Outcome::Reload);
        }
        ledger
    }

    fn enter(&mut self, held: Held, built: Built) {
        let Held {
            layer,
            state,
            version,
            resource: node,
        } = held;
        self.count(match layer {
            Layer::Cluster => "cluster_manager.cluster_added",
            _ => "listener_manager.listener_added",
        });
        let wishes = Wish::all_of(layer, &node).into_iter();
        let watches = wishes.map(|wish| self.watch(wish, &built).0).collect();
        self.section(layer).entries.push(Entry {
            name: layer.name_of(&node).into(),
            is_static: state == State::Static,
            active: Some(Instance {
                node,
                version,
                built,
                watches,
                is_in_place: false,
            }),
            ..Entry::default()
        });
    }

    /// Asks for all that the bootstrap names, clusters before listeners.
    pub(super) fn start(&mut self, at: At<'_>) {
        at.listeners.held_back.set(true);
        let (whole, named): (Vec<_>, Vec<_>) = (self.live_watches().into_iter())
            .partition(|it| matches!(it.wish.layer, Layer::Cluster | Layer::Listener));
        for watch in named.iter().filter(|it| it.held.borrow().is_none()) {
            self.ask(watch, at);
        }
        for watch in whole.iter().filter(|it| it.is_waiting()) {
            self.ask(watch, at);
        }
    }
}
