//! Kubernetes, istiod and the proxies' streams, moving in step.

use std::cell::RefCell;
use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use manifest::Resource;
use source::Order;
use translate::{Mesh, Pod};

use super::istiod::Istiod;
use super::kubernetes::{Change, Downtime, Kubernetes, PodChange, key_of};
use super::stream::Stream;
use super::{Delays, ProxyStatus, Push};
use crate::{Envoy, Rejected};

/// In a mesh with more proxies, only those that are new or that something looks at are followed.
const MOST_FOLLOWED: usize = 24;

pub struct Plane {
    kubernetes: Kubernetes,
    mesh: Rc<Mesh>,
    istiod: Istiod,
    streams: RefCell<Streams>,
    next_end: Option<Duration>,
    now: Duration,
}

#[derive(Default)]
struct Streams {
    all: Vec<Stream>,
    /// The place of each pod's latest.
    by_ip: HashMap<IpAddr, usize>,
}

impl Streams {
    fn of(&mut self, pod: &Pod) -> Option<&mut Stream> {
        self.all.get_mut(*self.by_ip.get(&pod.ip)?)
    }

    fn add(&mut self, stream: Stream) {
        self.by_ip.insert(stream.pod.ip, self.all.len());
        self.all.push(stream);
    }
}

impl Plane {
    /// A cluster at rest, whose proxies all have their configuration.
    pub fn new(resources: Vec<Rc<Resource>>, delays: Delays) -> Plane {
        let mut kubernetes = Kubernetes::default();
        kubernetes.resources = resources;
        let mesh = kubernetes.mesh(None);
        let plane = Plane {
            kubernetes,
            istiod: Istiod::new(mesh.clone(), delays),
            mesh,
            streams: RefCell::default(),
            next_end: None,
            now: Duration::ZERO,
        };
        let proxies = || plane.mesh.pods().iter().filter(|pod| pod.has_proxy());
        if proxies().count() <= MOST_FOLLOWED {
            proxies().for_each(|pod| drop(plane.envoy(pod)));
        }
        plane
    }

    pub fn resources(&self) -> &[Rc<Resource>] {
        &self.kubernetes.resources
    }

    pub(crate) fn mesh(&self) -> &Rc<Mesh> {
        &self.mesh
    }

    pub fn is_up(&self) -> bool {
        self.istiod.is_up
    }

    pub fn apply(&mut self, change: &Change) {
        change.apply_to(&mut self.kubernetes.resources);
        let put = change.put.iter().map(|it| key_of(it).0);
        self.publish(put.chain(change.remove.iter().map(|key| key.0)).collect());
    }

    /// Returns whether any pod has this name now.
    pub fn change_pods(&mut self, name: &str, change: PodChange) -> bool {
        let found = self.kubernetes.change_pods(name, change);
        if found {
            self.publish(Vec::new());
        }
        found
    }

    pub fn set_up(&mut self, up: bool) {
        match up {
            true => self.istiod.come_up(self.now, self.mesh.clone()),
            false => self.istiod.go_down(self.now),
        }
    }

    /// Makes the cluster's new state take effect, and tells istiod.
    fn publish(&mut self, kinds: Vec<&'static str>) {
        let grace_ends = self.now.saturating_add(self.istiod.delays.termination);
        self.mesh = self.kubernetes.mesh(Some(grace_ends));
        self.next_end = self.kubernetes.next_end();
        self.istiod.notify(self.now, self.mesh.clone(), kinds);
        let streams = self.streams.get_mut();
        for stream in &mut streams.all {
            let role = self.mesh.pod_at(stream.pod.ip).map(|pod| pod.role);
            let goes_on = match self.kubernetes.downtime(stream.pod.ip) {
                Some((_, downtime)) => downtime == Downtime::Starting && stream.is_starting,
                None => true,
            };
            if !goes_on || role != Some(stream.pod.role) {
                stream.end();
            }
        }
        for pod in self.kubernetes.starting() {
            if streams.of(&pod).is_none_or(|it| it.has_ended)
                && let Ok(stream) = Stream::starting(&pod, &self.mesh, &self.istiod, self.now)
            {
                streams.add(stream);
            }
        }
    }

    /// Lets all happen that is due up to and at `time`.
    pub(crate) fn advance_to(&mut self, time: Duration) {
        while let Some(next) = self.next_event().filter(|next| *next <= time) {
            self.now = self.now.max(next);
            self.istiod.push_if_due(self.now);
            self.advance_streams();
            if self.next_end.is_some_and(|end| end <= self.now) {
                self.kubernetes.end_pods(self.now);
                self.publish(Vec::new());
            }
        }
        self.now = self.now.max(time);
        self.advance_streams();
    }

    fn next_event(&mut self) -> Option<Duration> {
        let streams = self.streams.get_mut().all.iter();
        let of_streams = streams.filter_map(|it| it.next_event(&self.istiod));
        let own = [self.istiod.next_push(), self.next_end];
        of_streams.chain(own.into_iter().flatten()).min()
    }

    /// A pod turns ready only once its proxy has its first configuration.
    fn advance_streams(&mut self) {
        let mut any_started = false;
        for stream in &mut self.streams.get_mut().all {
            stream.advance_to(self.now, &self.istiod);
            if stream.is_starting && stream.is_configured() {
                stream.is_starting = false;
                self.kubernetes.note_configured(stream.pod.ip);
                any_started = true;
            }
        }
        if any_started {
            self.publish(Vec::new());
        }
    }

    pub(crate) fn downtime(&self, ip: IpAddr) -> Option<(&Rc<Pod>, Downtime)> {
        self.kubernetes.downtime(ip)
    }

    /// One that has not been followed so far first lives through all that istiod has done.
    pub(crate) fn envoy(&self, pod: &Rc<Pod>) -> Result<Rc<Envoy>, Rejected> {
        let streams = &mut *self.streams.borrow_mut();
        if let Some(stream) = streams.of(pod) {
            return Ok(stream.envoy());
        }
        let mut stream = Stream::settled(pod, &self.istiod)?;
        match self.downtime(pod.ip) {
            Some(_) => stream.end(),
            None => stream.advance_to(self.now, &self.istiod),
        }
        let envoy = stream.envoy();
        streams.add(stream);
        Ok(envoy)
    }

    pub(super) fn pushes(&self) -> Vec<Push> {
        let mut pushes = Vec::new();
        for stream in &self.streams.borrow().all {
            pushes.extend_from_slice(&stream.pushes);
        }
        pushes.order_by(|a, b| a.sent.cmp(&b.sent));
        pushes
    }

    /// Of the proxies that are followed, by namespace and name.
    pub fn proxy_status(&self) -> Vec<ProxyStatus> {
        let streams = &mut *self.streams.borrow_mut();
        let status = |pod: &Rc<Pod>| {
            let (pod, states) = (pod.clone(), streams.of(pod)?.states());
            pod.has_proxy().then_some(ProxyStatus { pod, states })
        };
        self.mesh.pods().iter().filter_map(status).collect()
    }
}
