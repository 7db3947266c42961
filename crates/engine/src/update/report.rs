//! What the admin interface would tell of updates: stats and the config dump.

use std::collections::BTreeMap;

use foldhash::HashSet;
use smol_str::SmolStr;
use source::Order;
use xds::{Dump, Held, Layer, Message, State};

use super::ledger::{Entry, Instance, Ledger};
use super::watch::OUTCOMES;
use crate::Proxy;

impl Ledger {
    pub(super) fn awaited(&self, layer: Layer) -> Vec<SmolStr> {
        let (mut seen, mut names) = (HashSet::default(), Vec::new());
        for watch in self.live_watches() {
            let name = &watch.wish.name;
            let counts = watch.wish.layer == layer && watch.is_waiting();
            if counts && !name.is_empty() && seen.insert(name.clone()) {
                names.push(name.clone());
            }
        }
        names
    }

    pub fn stats(&self) -> BTreeMap<String, u64> {
        let mut all = self.counts.clone();
        let mut put = |prefix: &str, name: &str, value: u64| {
            if value > 0 {
                all.insert([prefix, name].join("."), value);
            }
        };
        let watches = self.live_watches();
        let relics = self
            .clusters
            .entries
            .iter()
            .filter_map(|it| it.relic.as_ref());
        let live = watches.iter().map(|it| (&it.wish.stat_prefix, &it.tally));
        for (prefix, tally) in live.chain(relics.map(|it| (&it.0, &it.1))) {
            for (name, count) in OUTCOMES.iter().zip(&tally.counts) {
                put(prefix, name, count.get());
            }
        }
        let sizes = |entries: &[Entry]| {
            let active = entries.iter().filter(|it| it.active.is_some());
            let warming = entries.iter().filter(|it| it.warming.is_some());
            (active.count() as u64, warming.count() as u64)
        };
        let (active, warming) = sizes(&self.clusters.entries);
        put("cluster_manager", "active_clusters", active);
        put("cluster_manager", "warming_clusters", warming);
        let (active, warming) = sizes(&self.listeners.entries);
        let draining = self.draining.iter().filter(|it| !it.is_chains_only).count();
        put("listener_manager", "total_listeners_active", active);
        put("listener_manager", "total_listeners_warming", warming);
        put(
            "listener_manager",
            "total_listeners_draining",
            draining as u64,
        );
        all
    }

    pub(super) fn versions(&self) -> Vec<(String, SmolStr)> {
        let mut all = Vec::new();
        for watch in self.live_watches() {
            let version = watch.tally.version.borrow().clone();
            if !version.is_empty() {
                all.push((format!("{}.version_text", watch.wish.stat_prefix), version));
            }
        }
        all.order_by(|a, b| a.0.cmp(&b.0));
        all.dedup();
        all
    }

    pub(super) fn dump(&self, proxy: &Proxy) -> Dump {
        let mut resources = Vec::new();
        let mut put = |layer, state, version: &SmolStr, resource: &xds::Node| {
            let (version, resource) = (version.clone(), resource.clone());
            resources.push(Held {
                layer,
                state,
                version,
                resource,
            });
        };
        let mut seen = HashSet::default();
        for (layer, state, instance) in self.instances(proxy.is_ready()) {
            if let Some(state) = state {
                put(layer, state, &instance.version, &instance.node);
            }
            for watch in &instance.watches {
                let (layer, name) = (watch.wish.layer, &watch.wish.name);
                match (&*watch.held.borrow(), layer) {
                    (None, Layer::Secret) if watch.is_waiting() => {
                        if seen.insert((layer, name.clone())) {
                            let secret = Message::new().set("name", name.clone());
                            put(
                                layer,
                                State::Warming,
                                &"uninitialized".into(),
                                &secret.into(),
                            );
                        }
                    }
                    (None, _) | (_, Layer::Secret) => {}
                    (_, Layer::Endpoint) if state == Some(State::Warming) => {}
                    (Some((version, node)), _) => {
                        if seen.insert((layer, name.clone())) {
                            put(layer, State::Active, version, node);
                        }
                    }
                }
            }
        }
        resources.extend_from_slice(&self.secrets);
        Dump {
            bootstrap: proxy.loaded.snapshot.bootstrap.clone(),
            resources,
            extensions: self.extensions.clone(),
            clusters_version: self.clusters.version.clone(),
            listeners_version: self.listeners.version.clone(),
            failures: self.failures.clone(),
        }
    }

    /// Until the proxy is ready, all its discovered listeners show as warming. One of which only
    /// filter chains drain has no state, but its routes still show.
    fn instances(&self, is_ready: bool) -> Vec<(Layer, Option<State>, &Instance)> {
        let mut all = Vec::new();
        for (layer, section) in [
            (Layer::Cluster, &self.clusters),
            (Layer::Listener, &self.listeners),
        ] {
            for entry in &section.entries {
                let state = match entry.is_static {
                    true => State::Static,
                    false if layer == Layer::Listener && !is_ready => State::Warming,
                    false => State::Active,
                };
                all.extend(entry.active.as_ref().map(|it| (layer, Some(state), it)));
                all.extend(
                    entry
                        .warming
                        .as_ref()
                        .map(|it| (layer, Some(State::Warming), it)),
                );
            }
        }
        for old in &self.draining {
            let state = (!old.is_chains_only).then_some(State::Draining);
            all.push((Layer::Listener, state, &old.instance));
        }
        all
    }
}
