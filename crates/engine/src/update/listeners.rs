//! LDS.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use smol_str::SmolStr;
use xds::{Failure, Layer, Node};

use super::ledger::{At, Built, Draining, Entry, Instance, Ledger};
use super::whole::{Applied, align, duplicate};
use super::{Update, is_same};
use crate::Rejection;
use crate::compile::{Compiler, Config};
use crate::listener::{Listener, address_taken};

/// The default of Envoy's `--drain-time-s`.
const DRAIN_TIME: Duration = Duration::from_secs(600);

/// The names of the warming listeners, by their addresses.
type Reserved = HashMap<SocketAddr, SmolStr>;

impl Ledger {
    /// Says whether anything changed. Removals come first, so that their addresses are free.
    pub(super) fn take_listeners(
        &mut self,
        entries: &mut Vec<Entry>,
        update: &Update,
        rejections: &mut Vec<Rejection>,
        at: At<'_>,
    ) -> bool {
        let (places, gone) = align(entries, update);
        let mut has_changed = !gone.is_empty();
        for place in gone {
            self.drain(std::mem::take(&mut entries[place]).active, false, at);
            self.count("listener_manager.listener_removed");
        }
        let mut reserved: Reserved = entries.iter().flat_map(reservations).collect();
        self.failures.clear();
        for (node, place) in update.resources.iter().zip(places) {
            let applied = match place.map(|place| &mut entries[place]) {
                Some(entry) => {
                    for (address, _) in reservations(entry) {
                        reserved.remove(&address);
                    }
                    let applied = self.take_listener(entry, (update, node), &reserved, at);
                    reserved.extend(reservations(entry));
                    applied
                }
                None => Err(duplicate("listeners", node)),
            };
            has_changed |= applied == Ok(true);
            let reasons = applied.err().unwrap_or_default();
            self.failures.extend(reasons.first().map(|reason| Failure {
                listener: node.clone(),
                details: reason.message.clone(),
                is_duplicate: place.is_none(),
            }));
            rejections.extend(reasons);
        }
        has_changed
    }

    fn take_listener(
        &mut self,
        entry: &mut Entry,
        sent @ (_, node): (&Update, &Node),
        reserved: &Reserved,
        at: At<'_>,
    ) -> Applied {
        let holds = |it: &Option<Instance>| {
            it.as_ref()
                .is_some_and(|it| is_same(Layer::Listener, &it.node, node))
        };
        if entry.is_static || holds(&entry.warming) {
            return Ok(false);
        }
        if holds(&entry.active) {
            let is_undone = entry.warming.take().is_some();
            if is_undone {
                self.count("listener_manager.listener_modified");
            }
            return Ok(is_undone);
        }
        let host = (entry.active.as_ref())
            .filter(|it| !at.listeners.held_back.get() && differ_in_chains_only(&it.node, node));
        let mut cx = Compiler::new(at.resources);
        let kept = host.iter().flat_map(|it| xds::filter_chains(&it.node));
        cx.kept_chains = kept.map(|(_, chain)| chain).collect();
        let listener = Listener::compile(Config::root(node), &mut cx);
        for (address, origin) in &listener.addresses {
            let active = at.listeners.owner(*address).filter(|it| *it != entry.name);
            if let Some(owner) = active.as_ref().or(reserved.get(address)) {
                cx.reject(*origin, address_taken(owner, *address));
            }
        }
        let mut instance = self.instantiate(sent, Built::Listener(Rc::new(listener)), cx, at)?;
        if let Some(host) = host {
            (instance.is_in_place, instance.version) = (true, host.version.clone());
            self.count("listener_manager.listener_in_place_updated");
        }
        self.count(match (&entry.active, &entry.warming) {
            (None, None) => "listener_manager.listener_added",
            _ => "listener_manager.listener_modified",
        });
        entry.warming = Some(instance);
        self.promote(entry, at);
        Ok(true)
    }

    pub(super) fn drain(&mut self, old: Option<Instance>, is_chains_only: bool, at: At<'_>) {
        let Some(instance) = old else { return };
        if let Built::Listener(listener) = &instance.built {
            at.listeners.close(listener);
        }
        // Before the proxy is ready, there is no connection to wait for.
        if !at.listeners.held_back.get() {
            let until = at.now.saturating_add(DRAIN_TIME);
            self.draining.push(Draining {
                instance,
                until,
                is_chains_only,
            });
        }
    }
}

fn reservations(entry: &Entry) -> Vec<(SocketAddr, SmolStr)> {
    let Some(Built::Listener(listener)) = entry.warming.as_ref().map(|it| &it.built) else {
        return Vec::new();
    };
    listener
        .addresses
        .iter()
        .map(|(at, _)| (*at, entry.name.clone()))
        .collect()
}

fn differ_in_chains_only(old: &Node, new: &Node) -> bool {
    let rest = |listener: &Node| {
        let rest = listener
            .without("filter_chains")
            .without("default_filter_chain");
        rest.without("filter_chain_matcher")
    };
    !new.each("filter_chains").is_empty() && is_same(Layer::Listener, &rest(old), &rest(new))
}
