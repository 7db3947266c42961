//! Bounds what a proxy's patches may make: each works on all that the earlier ones added.

use std::cell::Cell;

use source::Span;
use xds::{Node, Snapshot};

const SPARE_EDITS: u64 = 50_000;
const EDITS_PER_RESOURCE: u64 = 20;
/// A merge copies each list that it adds to, and so many items count as one edit.
const ITEMS_PER_EDIT: u64 = 32;

pub(super) struct Allowance {
    left: Cell<u64>,
    /// The patch at which it ran out.
    pub overrun: Cell<Option<Span>>,
}

impl Allowance {
    pub fn new(snapshot: &Snapshot) -> Allowance {
        let hosts = snapshot
            .routes
            .iter()
            .map(|it| it.each("virtual_hosts").len());
        let resources = snapshot.clusters.len() + snapshot.listeners.len() + hosts.sum::<usize>();
        Allowance {
            left: Cell::new(SPARE_EDITS + EDITS_PER_RESOURCE * resources as u64),
            overrun: Cell::new(None),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.overrun.get().is_some()
    }

    /// For an edit by which `value` made `result`.
    pub fn spend(&self, patch: Span, value: &Node, result: Option<&Node>) {
        let cost = 1 + result.map_or(0, |it| copied(value, it)) / ITEMS_PER_EDIT;
        match self.left.get().checked_sub(cost) {
            Some(left) => self.left.set(left),
            None => self.overrun.set(self.overrun.get().or(Some(patch))),
        }
    }
}

/// The items of the lists and maps in `result` that `value` has too.
fn copied(value: &Node, result: &Node) -> u64 {
    let within = value.fields().iter();
    let within = within.filter_map(|(name, value)| Some(copied(value, result.get(name)?)));
    (result.items().len() + result.fields().len()) as u64 + within.sum::<u64>()
}
