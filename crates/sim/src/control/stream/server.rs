//! istiod's end of a stream: what it sends, and what it knows of the proxy.

use std::rc::Rc;
use std::time::Duration;

use smol_str::{SmolStr, ToSmolStr};
use translate::Translation;
use xds::Node;

use super::{Names, Stream, Task, Wish};
use crate::control::istiod::Edition;
use crate::control::push::{differing, empty};
use crate::control::{ProxyStatus, Push, SyncState, XdsType};

pub(super) struct Server {
    pub edition: Edition,
    pub is_connected: bool,
    /// The proxy's configuration in the edition that it was last served from.
    pub translation: Rc<Translation>,
    watches: [Watch; 6],
    /// When the proxy will be done with all that has been sent.
    busy_until: Duration,
}

/// The proxy's subscription to one type.
#[derive(Default)]
struct Watch {
    is_open: bool,
    names: Names,
    has_sent: bool,
    unanswered: usize,
    was_refused: bool,
}

impl Server {
    pub fn new(edition: Edition) -> Server {
        Server {
            edition,
            is_connected: false,
            translation: Rc::default(),
            watches: Default::default(),
            busy_until: Duration::ZERO,
        }
    }

    fn watch(&mut self, of: XdsType) -> &mut Watch {
        &mut self.watches[of as usize]
    }

    pub fn is_watched(&self, of: XdsType, name: &str) -> bool {
        self.watches[of as usize].names.contains(name)
    }

    pub fn is_open(&self, of: XdsType) -> bool {
        self.watches[of as usize].is_open
    }

    /// The proxy stops watching what its clusters or listeners no longer name.
    pub fn narrow(&mut self, of: XdsType, source: &Translation) {
        let named = of.of(&source.snapshot).iter();
        let named: Names = named.map(|it| of.name_of(it).into()).collect();
        let watch = self.watch(of);
        watch.names = watch.names.intersection(&named).cloned().collect();
        watch.is_open = !watch.names.is_empty();
    }
}

impl Stream {
    /// A proxy that comes back is sent all that it watches, changed or not.
    pub(super) fn connect(&mut self) {
        self.server.is_connected = true;
        let old = self.translate();
        for xds_type in XdsType::ORDER {
            self.server.watch(xds_type).unanswered = 0;
            self.send_watched(xds_type, &old, true);
        }
        for xds_type in XdsType::ORDER {
            self.after(self.delays.network, Task::Ask(xds_type));
        }
    }

    pub(super) fn push(&mut self, edition: &Edition, kinds: &[&'static str]) {
        self.server.edition = edition.clone();
        if !self.server.is_connected {
            return;
        }
        let old = self.translate();
        for xds_type in XdsType::ORDER {
            let touches = |kind: &&str| XdsType::touched_by(kind, &self.pod).contains(&xds_type);
            self.send_watched(xds_type, &old, kinds.iter().any(touches));
        }
        // A Secret that was missing has been asked for all along.
        self.after(self.delays.network, Task::Ask(XdsType::Sds));
    }

    /// Returns the translation that it replaces.
    fn translate(&mut self) -> Rc<Translation> {
        let mesh = &self.server.edition.mesh;
        // istiod may not have heard of a new pod yet, but the proxy describes itself.
        let known = mesh.pod_at(self.pod.ip);
        let pod = known.filter(|it| it.role == self.pod.role);
        let new = translate::translate(mesh, pod.unwrap_or(&self.pod));
        std::mem::replace(&mut self.server.translation, Rc::new(new))
    }

    /// A push holds only what the proxy already watches: not the endpoints of a new cluster.
    fn send_watched(&mut self, of: XdsType, old: &Translation, even_unchanged: bool) {
        if !self.server.is_open(of) {
            return;
        }
        let is_watched = |name: &str| of.is_whole() || self.server.is_watched(of, name);
        let new = of.of(&self.server.translation.snapshot);
        let mut changed = differing(of, of.of(&old.snapshot), new);
        changed.retain(|name| is_watched(name));
        let changed_names: Names = changed.iter().cloned().collect();
        let is_due = |name: &str| even_unchanged || of.is_whole() || changed_names.contains(name);
        let due = |it: &&Node| is_watched(of.name_of(it)) && is_due(of.name_of(it));
        let resources: Vec<_> = new.iter().filter(due).cloned().collect();
        let has_news = match of.is_whole() {
            true => even_unchanged || !changed.is_empty(),
            false => !resources.is_empty(),
        };
        if has_news {
            self.send(of, resources, changed, None);
        }
    }

    pub(super) fn hear(&mut self, wish: Wish) {
        let watch = self.server.watch(wish.xds_type);
        watch.has_sent &= watch.is_open;
        watch.is_open = true;
        watch.names.extend(wish.names.iter().cloned());
        self.after(self.delays.answer, Task::Serve(wish));
    }

    pub(super) fn serve(&mut self, wish: &Wish) {
        let of = wish.xds_type;
        let mut wanted: Names = wish.names.iter().cloned().collect();
        let all = of.of(&self.server.translation.snapshot).iter();
        let found = all.filter(|it| of.is_whole() || wanted.remove(of.name_of(it)));
        let mut resources: Vec<_> = found.cloned().collect();
        let unknown = wish.names.iter().filter(|name| wanted.contains(*name));
        resources.extend(unknown.filter_map(|name| empty(of, name)));
        if of.is_whole() || !resources.is_empty() {
            let names = differing(of, &[], &resources);
            self.send(of, resources, names, Some(wish.made));
        }
    }

    /// istiod waits for no ACK, so updates queue up at the proxy.
    fn send(
        &mut self,
        xds_type: XdsType,
        resources: Vec<Node>,
        changed: Vec<SmolStr>,
        asked: Option<Duration>,
    ) {
        let watch = self.server.watch(xds_type);
        (watch.has_sent, watch.unanswered) = (true, watch.unanswered + 1);
        let arrives = self.now.saturating_add(self.delays.network);
        let begins = arrives.max(self.server.busy_until);
        self.server.busy_until = begins.saturating_add(self.delays.apply);
        let task = Task::Apply(
            self.pushes.len(),
            resources,
            self.server.translation.clone(),
        );
        self.after(self.server.busy_until - self.now, task);
        self.pushes.push(Push {
            pod: Some(self.pod.clone()),
            xds_type,
            version: self.server.edition.version.to_smolstr(),
            changed,
            asked,
            sent: self.now,
            applied: None,
            answered: None,
            rejections: Vec::new(),
        });
    }

    pub(super) fn take_answer(&mut self, place: usize) {
        if let Some(push) = self.pushes.get_mut(place) {
            push.answered = Some(self.now);
            let watch = self.server.watch(push.xds_type);
            watch.unanswered = watch.unanswered.saturating_sub(1);
            watch.was_refused = !push.rejections.is_empty();
        }
    }

    pub fn states(&self) -> Option<[SyncState; 5]> {
        let state = |of: XdsType| match &self.server.watches[of as usize] {
            watch if !watch.is_open => SyncState::Ignored,
            watch if watch.was_refused => SyncState::Error,
            watch if !watch.has_sent => SyncState::NotSent,
            watch if watch.unanswered > 0 => SyncState::Stale,
            _ => SyncState::Synced,
        };
        let is_listed = self.server.is_connected;
        is_listed.then(|| ProxyStatus::COLUMNS.map(state))
    }
}
