//! The proxy's end of a stream: it applies updates, answers them, and asks for what they name.

use std::rc::Rc;
use std::time::Duration;

use engine::{Proxy, Update};
use smol_str::SmolStr;
use translate::{Pod, Translation};
use xds::{Layer, Node};

use super::{Names, Stream, Task, Wish};
use crate::Envoy;
use crate::control::XdsType::{self, Cds, Ecds, Eds, Lds, Rds, Sds};

pub(super) struct Client {
    proxy: Rc<Proxy>,
    /// What its last accepted update came from, which knows the fates of the rules.
    source: Rc<Translation>,
    /// By type, what it has asked for and not got. A whole type has the empty name.
    requested: [Names; 6],
    has_clusters: bool,
    has_listeners: bool,
    /// `None` once its configuration has changed.
    envoy: Option<Rc<Envoy>>,
}

impl Client {
    pub fn new(proxy: Proxy) -> Client {
        Client {
            proxy: Rc::new(proxy),
            source: Rc::default(),
            requested: Default::default(),
            has_clusters: false,
            has_listeners: false,
            envoy: None,
        }
    }

    pub fn forget_requests(&mut self) {
        self.requested = Default::default();
    }

    pub fn tick(&mut self, now: Duration) {
        if self.proxy.next_tick().is_some_and(|due| due <= now) {
            self.proxy.tick(now);
            self.envoy = None;
        }
    }

    pub fn envoy(&mut self, pod: &Rc<Pod>) -> Rc<Envoy> {
        let describe = || {
            let mut translation = Translation::clone(&self.source);
            translation.snapshot = self.proxy.active();
            Rc::new(Envoy {
                pod: Some(pod.clone()),
                translation: Rc::new(translation),
                proxy: self.proxy.clone(),
            })
        };
        self.envoy.get_or_insert_with(describe).clone()
    }

    /// A workload's certificates and files come from the agent in its own pod, not from istiod.
    fn take_local_secrets(&self, source: &Translation, now: Duration) {
        let mut awaited = self.proxy.awaited(Layer::Secret);
        awaited.retain(|name| is_local(name));
        let is_due = |it: &&Node| awaited.iter().any(|name| name == Sds.name_of(it));
        let secrets = source.snapshot.secrets.iter();
        let resources: Vec<_> = secrets.filter(is_due).cloned().collect();
        if !resources.is_empty() {
            let update = Update {
                layer: Layer::Secret,
                version: "agent".into(),
                resources,
            };
            // The agent's are always well formed.
            let _ = self.proxy.update(update, now);
        }
    }
}

fn is_local(secret: &str) -> bool {
    !secret.contains("://")
}

impl Stream {
    pub(super) fn apply(&mut self, place: usize, resources: Vec<Node>, source: Rc<Translation>) {
        let Some(push) = self.pushes.get_mut(place) else {
            return;
        };
        let (of, client) = (push.xds_type, &mut self.client);
        for resource in &resources {
            client.requested[of as usize].remove(of.name_of(resource));
        }
        if let Some(layer) = of.layer() {
            let update = Update {
                layer,
                version: push.version.clone(),
                resources,
            };
            let result = client.proxy.update(update, self.now);
            push.rejections = result.err().unwrap_or_default();
        } else {
            client.proxy.update_extensions(&push.version, &resources);
        }
        push.applied = Some(self.now);
        let accepted = push.rejections.is_empty();
        if of.is_whole() {
            client.take_local_secrets(&source, self.now);
        }
        // Fates are about routes above all, so they change when the routes do.
        if accepted && (of == Rds || !self.server.is_open(Rds)) {
            client.source = source.clone();
        }
        client.has_clusters |= of == Cds;
        client.has_listeners |= of == Lds;
        client.envoy = None;
        if self.server.is_connected {
            self.after(self.delays.network, Task::Answer(place));
            self.follow_up(of, accepted.then_some(&source));
        }
    }

    /// Clusters and listeners name further resources, which the proxy then watches.
    fn follow_up(&mut self, of: XdsType, accepted: Option<&Translation>) {
        let named: &[XdsType] = match of {
            Cds => &[Eds, Sds],
            Lds => &[Rds, Sds, Ecds],
            _ => &[],
        };
        for &next in named {
            if let Some(source) = accepted.filter(|_| next != Sds) {
                self.server.narrow(next, source);
            }
            let delay = (next == Eds).then_some(self.delays.warming);
            self.after(delay.unwrap_or_default(), Task::Ask(next));
        }
        self.after(Duration::ZERO, Task::Ask(Lds));
    }

    pub(super) fn ask(&mut self, xds_type: XdsType) {
        let mut names = self.wanted(xds_type);
        let requested = &mut self.client.requested[xds_type as usize];
        names.retain(|name| requested.insert(name.clone()));
        if !names.is_empty() {
            let wish = Wish {
                xds_type,
                names,
                made: self.now,
            };
            self.after(self.delays.network, Task::Hear(wish));
        }
    }

    fn wanted(&self, of: XdsType) -> Vec<SmolStr> {
        let proxy = &self.client.proxy;
        match of {
            Cds | Lds if self.server.is_open(of) => Vec::new(),
            // A proxy that starts asks for listeners only once its clusters are warm.
            Lds if !self.client.has_clusters || !proxy.awaited(Layer::Endpoint).is_empty() => {
                Vec::new()
            }
            Cds | Lds => vec![SmolStr::default()],
            Eds => proxy.awaited(Layer::Endpoint),
            Rds => proxy.awaited(Layer::Route),
            Sds | Ecds => self.unwatched(of),
        }
    }

    /// The secrets or filter settings that its configuration names, and that istiod is to send.
    fn unwatched(&self, of: XdsType) -> Vec<SmolStr> {
        let mut names: Vec<SmolStr> = match of {
            Sds => self.client.proxy.awaited(Layer::Secret),
            _ => Vec::new(),
        };
        if self.client.has_listeners {
            let offered = of.of(&self.server.translation.snapshot).iter();
            names.extend(offered.map(|it| of.name_of(it).into()));
        }
        names.retain(|name| !(of == Sds && is_local(name) || self.server.is_watched(of, name)));
        names
    }

    pub fn is_configured(&self) -> bool {
        self.client.has_listeners && self.client.proxy.is_ready()
    }
}
