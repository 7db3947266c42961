//! EDS, RDS and SDS: resources that are asked for by name, and accepted or rejected one by one.

use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;
use xds::{Held, Layer, Node, State};

use super::ledger::{At, Ledger};
use super::watch::{Outcome, Watch};
use super::whole::undecodable;
use super::{Update, is_same};
use crate::Rejection;
use crate::cluster::Assignment;
use crate::compile::{Compiler, Config};
use crate::route::Table;

impl Ledger {
    /// Starts a subscription. A file answers at once.
    pub(super) fn ask(&mut self, watch: &Watch, at: At<'_>) {
        let name = &watch.wish.name;
        watch.waiting.set(Some(at.now));
        match watch.wish.layer {
            // What an earlier subscription got has gone with it.
            Layer::Route => drop(at.resources.tables.slot(name).set(None)),
            Layer::Secret => {
                let sent = at.resources.secrets.borrow();
                if sent.as_ref().is_none_or(|sent| sent.contains(name)) {
                    watch.waiting.set(None);
                }
            }
            _ => {}
        }
        self.read_file(watch, at);
    }

    /// Endpoints and routes that nothing subscribes to are ignored.
    pub(super) fn take_named(&mut self, update: &Update, at: At<'_>) -> Vec<Rejection> {
        let (layer, version) = (update.layer, &update.version);
        let mut rejections = undecodable(layer, &update.resources);
        let is_decoded = rejections.is_empty();
        let mut sent = HashMap::default();
        for node in &update.resources {
            sent.insert(layer.name_of(node), node);
            if layer == Layer::Secret && is_decoded {
                self.keep_secret(node, version, at);
            }
        }
        for watch in self.live_watches() {
            let is_meant = watch.wish.layer == layer && self.path_of(&watch.wish).is_none();
            match sent.get(watch.wish.name.as_str()).filter(|_| is_meant) {
                Some(node) if is_decoded => {
                    let reasons = self.deliver(&watch, node, version, at);
                    // Two versions of a cluster find the same fault.
                    if !rejections.ends_with(&reasons) {
                        rejections.extend(reasons);
                    }
                }
                Some(_) => watch.answer(version, false),
                None => {}
            }
        }
        rejections
    }

    /// On a rejection, all of the old resource stays.
    pub(super) fn deliver(
        &mut self,
        watch: &Watch,
        node: &Node,
        version: &SmolStr,
        at: At<'_>,
    ) -> Vec<Rejection> {
        let (layer, config) = (watch.wish.layer, Config::root(node));
        let mut cx = Compiler::new(at.resources);
        let is_known = (watch.held.borrow().as_ref()).is_some_and(|it| is_same(layer, &it.1, node));
        if !is_known {
            cx.check_constraints(layer, std::slice::from_ref(node));
            if let Some(cluster) = &watch.cluster {
                let assignment = Assignment::compile(config, false, &mut cx);
                if cx.rejections.is_empty() {
                    cluster.assign(Rc::new(assignment));
                }
            } else if layer == Layer::Route {
                let table = Table::compile(config, false, &mut cx);
                if cx.rejections.is_empty() {
                    at.resources.tables.slot(&watch.wish.name).fill(table);
                    watch.count(Outcome::Reload);
                }
            } else if cx.rejections.is_empty() {
                self.keep_secret(node, version, at);
            }
            if cx.rejections.is_empty() {
                watch.held.replace(Some((version.clone(), node.clone())));
            }
        }
        watch.answer(version, cx.rejections.is_empty());
        cx.rejections
    }

    fn keep_secret(&mut self, secret: &Node, version: &SmolStr, at: At<'_>) {
        let (layer, name) = (Layer::Secret, SmolStr::new(Layer::Secret.name_of(secret)));
        let (version, resource) = (version.clone(), secret.clone());
        let new = Held {
            layer,
            state: State::Active,
            version,
            resource,
        };
        let is_older =
            |it: &&mut Held| it.state == new.state && layer.name_of(&it.resource) == name;
        match self.secrets.iter_mut().find(is_older) {
            Some(old) if old.resource == *secret => {}
            Some(old) => *old = new,
            None => self.secrets.push(new),
        }
        if let Some(sent) = &mut *at.resources.secrets.borrow_mut()
            && !sent.contains(&name)
        {
            sent.push(name);
        }
    }
}
