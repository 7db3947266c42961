//! The versions that a proxy holds of each cluster and listener, and its subscriptions.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use smol_str::SmolStr;
use xds::{Failure, Held, Layer, Node};

use super::File;
use super::watch::{Outcome, Tally, Watch, Wish};
use crate::Proxy;
use crate::cluster::Cluster;
use crate::listener::{Listener, Listeners};
use crate::proxy::Resources;

/// The serving side of a proxy, at one instant.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub resources: &'a Resources,
    pub listeners: &'a Listeners,
    pub now: Duration,
}

impl<'a> At<'a> {
    pub fn new(proxy: &'a Proxy, now: Duration) -> At<'a> {
        let (resources, listeners) = (&proxy.resources, &proxy.listeners);
        At {
            resources,
            listeners,
            now,
        }
    }
}

#[derive(Clone)]
pub(super) enum Built {
    Cluster(Rc<Cluster>),
    Listener(Rc<Listener>),
}

/// One version of a cluster or a listener.
pub(super) struct Instance {
    pub node: Node,
    pub version: SmolStr,
    pub built: Built,
    pub watches: Vec<Rc<Watch>>,
    /// It differs from the active listener in its filter chains only.
    pub is_in_place: bool,
}

impl Instance {
    fn endpoints(&self) -> Option<&Watch> {
        self.watches
            .iter()
            .find(|it| it.cluster.is_some())
            .map(Rc::as_ref)
    }
}

#[derive(Default)]
pub(super) struct Entry {
    pub name: SmolStr,
    pub is_static: bool,
    pub active: Option<Instance>,
    pub warming: Option<Instance>,
    /// The stats of a cluster that no longer discovers its endpoints, after their prefix.
    pub relic: Option<(SmolStr, Rc<Tally>)>,
}

impl Entry {
    /// The warming version, if it waits for nothing more.
    pub fn take_warmed(&mut self) -> Option<Instance> {
        self.warming
            .take_if(|it| !it.watches.iter().any(|watch| watch.is_waiting()))
    }
}

/// All clusters, or all listeners.
pub(super) struct Section {
    pub watch: Rc<Watch>,
    pub entries: Vec<Entry>,
    /// Of the last update that changed any.
    pub version: SmolStr,
}

/// An old listener, which keeps its subscriptions for the sake of its connections.
pub(super) struct Draining {
    pub instance: Instance,
    pub until: Duration,
    /// Its successor has taken over in place, and only filter chains drain.
    pub is_chains_only: bool,
}

pub(crate) struct Ledger {
    pub(super) clusters: Section,
    pub(super) listeners: Section,
    pub(super) draining: Vec<Draining>,
    pub(super) failures: Vec<Failure>,
    pub(super) secrets: Vec<Held>,
    pub(super) extensions: Vec<(SmolStr, Node)>,
    /// To endpoints, routes and secrets, oldest first.
    pub(super) watches: Vec<Weak<Watch>>,
    /// Those of `watches` that are to routes and secrets, by name.
    pub(super) shared: HashMap<(Layer, SmolStr), Weak<Watch>>,
    /// Of the subscriptions to endpoints, by their prefix.
    pub(super) tallies: HashMap<SmolStr, Weak<Tally>>,
    pub(super) files: Option<HashMap<SmolStr, File>>,
    /// The counters that belong to no subscription.
    pub(super) counts: BTreeMap<String, u64>,
    pub(super) next_tick: Option<Duration>,
    pub has_moved: bool,
}

impl Ledger {
    pub(super) fn section(&mut self, layer: Layer) -> &mut Section {
        match layer {
            Layer::Cluster => &mut self.clusters,
            _ => &mut self.listeners,
        }
    }

    pub(super) fn count(&mut self, counter: &str) {
        *self.counts.entry(counter.into()).or_default() += 1;
    }

    pub(super) fn live_watches(&self) -> Vec<Rc<Watch>> {
        let whole = [&self.clusters.watch, &self.listeners.watch].map(Rc::clone);
        whole
            .into_iter()
            .chain(self.watches.iter().filter_map(Weak::upgrade))
            .collect()
    }

    /// Also says whether the subscription is new. Those to routes and secrets are shared, whereas
    /// each version of a cluster makes its own.
    pub(super) fn watch(&mut self, wish: Wish, built: &Built) -> (Rc<Watch>, bool) {
        let watch = match built {
            Built::Cluster(cluster) if wish.layer == Layer::Endpoint => {
                let known = self.tallies.entry(wish.stat_prefix.clone()).or_default();
                let tally = known.upgrade().unwrap_or_default();
                *known = Rc::downgrade(&tally);
                Watch::new(wish, tally, Some(cluster.clone()))
            }
            _ => {
                let known = self
                    .shared
                    .entry((wish.layer, wish.name.clone()))
                    .or_default();
                if let Some(watch) = known.upgrade() {
                    return (watch, false);
                }
                let watch = Watch::new(wish, Rc::default(), None);
                *known = Rc::downgrade(&watch);
                watch
            }
        };
        self.watches.push(Rc::downgrade(&watch));
        (watch, true)
    }

    pub(super) fn expire(&mut self, at: At<'_>) {
        self.draining.retain(|it| it.until > at.now);
        for watch in self.live_watches() {
            if watch.deadline().is_some_and(|deadline| deadline <= at.now) {
                watch.count(Outcome::Timeout);
            }
        }
    }

    /// Lets all serve that waits no longer.
    pub(super) fn settle(&mut self, at: At<'_>) {
        for layer in [Layer::Cluster, Layer::Listener] {
            let mut entries = std::mem::take(&mut self.section(layer).entries);
            for entry in &mut entries {
                self.promote(entry, at);
            }
            self.section(layer).entries = entries;
        }
        self.watches.retain(|watch| watch.strong_count() > 0);
        let watches = self.live_watches();
        if !watches.iter().any(|watch| watch.is_waiting()) {
            at.listeners.held_back.set(false);
        }
        let deadlines = watches.iter().filter_map(|watch| watch.deadline());
        self.next_tick = deadlines
            .chain(self.draining.iter().map(|it| it.until))
            .min();
        at.resources.stats.drop_unused();
    }

    pub(super) fn promote(&mut self, entry: &mut Entry, at: At<'_>) {
        let Some(warmed) = entry.take_warmed() else {
            return;
        };
        match &warmed.built {
            Built::Cluster(cluster) => {
                if warmed.endpoints().is_some() {
                    entry.relic = None;
                } else if let Some(old) = entry.active.as_ref().and_then(Instance::endpoints) {
                    old.tally.outlive_subscription();
                    entry.relic = Some((old.wish.stat_prefix.clone(), old.tally.clone()));
                }
                at.resources
                    .clusters
                    .slot(&entry.name)
                    .set(Some(cluster.clone()));
            }
            Built::Listener(listener) => {
                self.drain(entry.active.take(), warmed.is_in_place, at);
                at.listeners.open(listener);
            }
        }
        entry.active = Some(warmed);
    }
}
