//! A standalone Envoy that reads its bootstrap once, and its subscribed files whenever they change.

use std::rc::Rc;
use std::time::Duration;

use engine::{Proxy, Rejection, Update};
use smol_str::{SmolStr, ToSmolStr};
use xds::{Found, Layer, Node, Snapshot};

use super::push::{differing, empty};
use super::{Push, XdsType};
use crate::{Envoy, Rejected, standalone};

/// What some files hold.
#[derive(Clone, Default)]
pub struct Written {
    /// A bootstrap, and the resources in it.
    pub fixed: Snapshot,
    pub subscribed: Snapshot,
    /// The layers that the subscribed files are of, even if they list nothing.
    pub layers: Vec<Layer>,
    /// The subscribed files that do not parse, and so change nothing.
    pub unreadable: Vec<(Layer, Rejection)>,
}

fn layers() -> impl Iterator<Item = (XdsType, Layer)> {
    XdsType::ORDER
        .into_iter()
        .filter_map(|it| Some((it, it.layer()?)))
}

impl Written {
    pub fn add(&mut self, found: &Found) {
        let bootstrap = found.snapshot.bootstrap.as_ref();
        if bootstrap.is_some() {
            self.fixed = Snapshot::default();
            self.fixed.bootstrap = bootstrap.cloned();
        }
        for (of, layer) in layers() {
            let path = format!("static_resources.{}", of.noun());
            let fixed = bootstrap.map_or(&[][..], |it| it.each(&path));
            self.fixed.layer_mut(layer).extend_from_slice(fixed);
            let is_fixed = |it: &Node| fixed.iter().any(|one| of.name_of(one) == of.name_of(it));
            let all = found.snapshot.layer(layer).iter();
            let subscribed: Vec<_> = all.filter(|it| !is_fixed(it)).cloned().collect();
            if !subscribed.is_empty() || bootstrap.is_none() && found.whole.contains(&layer) {
                self.layers.push(layer);
            }
            replace_by_name(of, self.subscribed.layer_mut(layer), &subscribed);
        }
    }

    /// Narrows it to what differs from `old`, with the layers that it no longer has.
    pub fn keep_changes_from(&mut self, old: &Written) {
        let differs = |layer: &Layer| self.subscribed.layer(*layer) != old.subscribed.layer(*layer);
        let is_readable = |layer: &Layer| !self.unreadable.iter().any(|(it, _)| it == layer);
        let all = layers().map(|(_, layer)| layer);
        self.layers = all.filter(differs).filter(is_readable).collect();
        if self.fixed == old.fixed {
            self.fixed = Snapshot::default();
        }
    }
}

fn replace_by_name(of: XdsType, all: &mut Vec<Node>, new: &[Node]) {
    let names: foldhash::HashSet<_> = new.iter().map(|it| of.name_of(it)).collect();
    all.retain(|it| of.name_of(it).is_empty() || !names.contains(of.name_of(it)));
    all.extend_from_slice(new);
}

pub struct Subscriber {
    disk: Written,
    /// Stands in for what the files name and lack.
    assumed: Snapshot,
    proxy: Rc<Proxy>,
    /// `None` once the configuration has changed.
    envoy: Option<Rc<Envoy>>,
    version: u64,
    pub(super) pushes: Vec<Push>,
    now: Duration,
}

impl Subscriber {
    pub fn new(disk: Written, assumed: Snapshot) -> Result<Subscriber, Rejected> {
        Ok(Subscriber {
            proxy: start(&whole(&disk, &assumed))?,
            disk,
            assumed,
            envoy: None,
            version: 1,
            pushes: Vec::new(),
            now: Duration::ZERO,
        })
    }

    /// Replaces files on disk.
    pub fn write(&mut self, files: &Written) {
        self.version += 1;
        if files.fixed.bootstrap.is_some() {
            self.disk.fixed = files.fixed.clone();
        }
        let old = self.disk.subscribed.clone();
        let written = || layers().filter(|(_, layer)| files.layers.contains(layer));
        for (of, layer) in written() {
            let on_disk = self.disk.subscribed.layer_mut(layer);
            if of.is_whole() {
                on_disk.clear();
            }
            replace_by_name(of, on_disk, files.subscribed.layer(layer));
        }
        let mut all = with_assumed(&self.disk, &self.assumed);
        all.name_everything();
        for (of, layer) in written() {
            let new = self.disk.subscribed.layer(layer);
            let changed = differing(of, old.layer(layer), new);
            let source = if of.is_whole() {
                &all
            } else {
                &files.subscribed
            };
            self.update(of, source.layer(layer).to_vec(), changed);
        }
        for (of, layer) in layers() {
            self.read_awaited(of, layer, &all);
            for (_, why) in files.unreadable.iter().filter(|(it, _)| *it == layer) {
                self.record(of, Vec::new(), vec![why.clone()]);
            }
        }
    }

    /// A file is read as soon as something names it, so nothing is left warming.
    fn read_awaited(&mut self, of: XdsType, layer: Layer, all: &Snapshot) {
        let names = self.proxy.awaited(layer);
        let read = |name: &SmolStr| {
            let found = all.layer(layer).iter().find(|it| of.name_of(it) == name);
            found.cloned().or_else(|| empty(of, name))
        };
        let resources: Vec<_> = names.iter().filter_map(read).collect();
        if !resources.is_empty() {
            self.update(of, resources, names);
        }
    }

    fn update(&mut self, of: XdsType, resources: Vec<Node>, changed: Vec<SmolStr>) {
        let Some(layer) = of.layer() else { return };
        let update = Update {
            layer,
            version: self.version.to_smolstr(),
            resources,
        };
        let result = self.proxy.update(update, self.now);
        self.record(of, changed, result.err().unwrap_or_default());
        self.envoy = None;
    }

    fn record(&mut self, xds_type: XdsType, changed: Vec<SmolStr>, rejections: Vec<Rejection>) {
        self.pushes.push(Push {
            pod: None,
            xds_type,
            version: self.version.to_smolstr(),
            changed,
            asked: None,
            sent: self.now,
            applied: Some(self.now),
            answered: Some(self.now),
            rejections,
        });
    }

    /// Starts a new Envoy from the files on disk. If it refuses them, nothing listens any more.
    pub fn restart(&mut self, refusals: &[Rejection]) -> Result<(), Rejected> {
        self.envoy = None;
        self.proxy = start(&Snapshot::default())?;
        if !refusals.is_empty() {
            let reasons = refusals.into();
            return Err(Rejected { pod: None, reasons });
        }
        self.proxy = start(&whole(&self.disk, &self.assumed))?;
        Ok(())
    }

    pub(crate) fn advance_to(&mut self, time: Duration) {
        self.now = self.now.max(time);
        if self.proxy.next_tick().is_some_and(|due| due <= time) {
            self.proxy.tick(time);
            self.envoy = None;
        }
    }

    pub(crate) fn envoy(&mut self) -> Rc<Envoy> {
        let describe = || {
            Rc::new(Envoy {
                pod: None,
                translation: standalone::untranslated(self.proxy.active()),
                proxy: self.proxy.clone(),
            })
        };
        self.envoy.get_or_insert_with(describe).clone()
    }
}

/// The subscribed resources, and the assumed ones that nothing written replaces.
fn with_assumed(disk: &Written, assumed: &Snapshot) -> Snapshot {
    let mut all = assumed.clone();
    for (of, layer) in layers() {
        replace_by_name(of, all.layer_mut(layer), disk.subscribed.layer(layer));
    }
    all
}

fn whole(disk: &Written, assumed: &Snapshot) -> Snapshot {
    let mut all = with_assumed(disk, assumed);
    all.bootstrap.clone_from(&disk.fixed.bootstrap);
    for (of, layer) in layers() {
        replace_by_name(of, all.layer_mut(layer), disk.fixed.layer(layer));
    }
    all.name_everything();
    all
}

fn start(snapshot: &Snapshot) -> Result<Rc<Proxy>, Rejected> {
    let started = Proxy::new(snapshot).map(|it| Rc::new(it.with_version("1")));
    started.map_err(|why| Rejected {
        pod: None,
        reasons: why.into(),
    })
}
