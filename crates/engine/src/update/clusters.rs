//! CDS.

use std::rc::Rc;

use xds::{Layer, Node};

use super::ledger::{At, Built, Entry, Ledger};
use super::watch::Outcome;
use super::whole::{Applied, align, duplicate};
use super::{Update, is_same};
use crate::Rejection;
use crate::cluster::Cluster;
use crate::compile::{Compiler, Config};

impl Ledger {
    /// Says whether anything changed.
    pub(super) fn take_clusters(
        &mut self,
        entries: &mut Vec<Entry>,
        update: &Update,
        rejections: &mut Vec<Rejection>,
        at: At<'_>,
    ) -> bool {
        let (places, gone) = align(entries, update);
        let mut has_changed = false;
        for (node, place) in update.resources.iter().zip(places) {
            let applied = match place {
                Some(place) => self.take_cluster(&mut entries[place], (update, node), at),
                None => Err(duplicate("clusters", node)),
            };
            has_changed |= applied == Ok(true);
            rejections.extend(applied.err().unwrap_or_default());
        }
        for &place in &gone {
            let entry = std::mem::take(&mut entries[place]);
            at.resources.clusters.slot(&entry.name).set(None);
            self.count("cluster_manager.cluster_removed");
        }
        // To this counter, a removal is no change.
        if has_changed && rejections.is_empty() {
            self.clusters.watch.count(Outcome::Reload);
        }
        has_changed || !gone.is_empty()
    }

    /// A cluster that is sent again as it was keeps its endpoints and its balancer's state.
    fn take_cluster(&mut self, entry: &mut Entry, sent: (&Update, &Node), at: At<'_>) -> Applied {
        let latest = entry.warming.as_ref().or(entry.active.as_ref());
        if entry.is_static || latest.is_some_and(|it| is_same(Layer::Cluster, &it.node, sent.1)) {
            return Ok(false);
        }
        // Envoy counts before it builds.
        self.count(match latest {
            Some(_) => "cluster_manager.cluster_modified",
            None => "cluster_manager.cluster_added",
        });
        let mut cx = Compiler::new(at.resources);
        let built = Built::Cluster(Rc::new(Cluster::compile(Config::root(sent.1), &mut cx)));
        entry.warming = Some(self.instantiate(sent, built, cx, at)?);
        at.resources.clusters.slot(&entry.name).is_warming.set(true);
        self.promote(entry, at);
        Ok(true)
    }
}
