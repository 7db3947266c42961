//! The cluster as it is, whatever istiod has heard: its resources, and the lives of its pods.

use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use manifest::Resource;
use smol_str::SmolStr;
use source::Order;
use translate::{Circumstances, Mesh, Pod, Service};

use super::addresses::Addresses;

/// A resource's kind, namespace and name.
pub type ResourceKey = (&'static str, SmolStr, SmolStr);

pub fn key_of(resource: &Resource) -> ResourceKey {
    let meta = &resource.meta;
    let kind = resource.kind.distinct_name();
    (kind, meta.namespace.clone(), meta.name.value.clone())
}

/// Whether `name` is the pod's or its workload's, with or without `NS/`.
pub fn is_named(pod: &Pod, name: &str) -> bool {
    let (namespace, name) = name.split_once('/').unwrap_or((&pod.namespace, name));
    pod.namespace == namespace && (pod.name == name || pod.workload == name)
}

/// What one run of `kubectl` does.
#[derive(Clone, Default)]
pub struct Change {
    pub put: Vec<Rc<Resource>>,
    pub remove: Vec<ResourceKey>,
}

impl Change {
    /// A replacement takes the place of the old one, as an update keeps a resource's age.
    pub fn apply_to(&self, resources: &mut Vec<Rc<Resource>>) {
        let mut places: HashMap<_, _> = resources.iter().map(|it| key_of(it)).zip(0..).collect();
        for resource in &self.put {
            let place = *places.entry(key_of(resource)).or_insert(resources.len());
            match resources.get_mut(place) {
                Some(old) => *old = resource.clone(),
                None => resources.push(resource.clone()),
            }
        }
        let removed: HashSet<_> = self.remove.iter().collect();
        resources.retain(|it| !removed.contains(&key_of(it)));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodChange {
    Ready(bool),
    Die,
    /// Starts it with a new proxy, if it is dead.
    Start,
}

/// Why nothing answers at a pod's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Downtime {
    Dead,
    Deleted,
    /// Its proxy has yet to get its first configuration.
    Starting,
}

#[derive(Clone)]
struct Life {
    pod: Rc<Pod>,
    /// What its own probe says, if not what the input does.
    ready: Option<bool>,
    down: Option<Downtime>,
    /// It has been deleted, and serves until then.
    ends: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Kubernetes {
    pub resources: Vec<Rc<Resource>>,
    lives: Vec<Life>,
    by_ip: HashMap<IpAddr, usize>,
    pod_ips: Addresses,
    cluster_ips: Addresses,
    /// When a pod that is deleted now would end. `None` for the cluster's first state.
    grace_ends: Option<Duration>,
}

impl Kubernetes {
    pub fn mesh(&mut self, grace_ends: Option<Duration>) -> Rc<Mesh> {
        self.grace_ends = grace_ends;
        Rc::new(Mesh::under(&self.resources.clone(), self))
    }

    pub fn downtime(&self, ip: IpAddr) -> Option<(&Rc<Pod>, Downtime)> {
        let life = self.lives.get(*self.by_ip.get(&ip)?)?;
        Some((&life.pod, life.down?))
    }

    pub fn starting(&self) -> Vec<Rc<Pod>> {
        let lives = self.lives.iter();
        let starting = lives.filter(|it| it.down == Some(Downtime::Starting));
        starting.map(|it| it.pod.clone()).collect()
    }

    /// Returns whether any pod has this name.
    pub fn change_pods(&mut self, name: &str, change: PodChange) -> bool {
        let mut found = false;
        let lives = self.lives.iter_mut().filter(|it| it.ends.is_none());
        for life in lives.filter(|it| is_named(&it.pod, name)) {
            found = true;
            match change {
                PodChange::Ready(ready) => life.ready = Some(ready),
                PodChange::Die => life.down = Some(Downtime::Dead),
                PodChange::Start if life.down == Some(Downtime::Dead) => {
                    life.down = life.pod.has_proxy().then_some(Downtime::Starting);
                }
                PodChange::Start => {}
            }
        }
        found
    }

    pub fn note_configured(&mut self, ip: IpAddr) {
        if let Some(life) = self.by_ip.get(&ip).and_then(|at| self.lives.get_mut(*at)) {
            life.down.take_if(|it| *it == Downtime::Starting);
        }
    }

    /// When the next deleted pod ends.
    pub fn next_end(&self) -> Option<Duration> {
        let lives = self.lives.iter();
        let serving = lives.filter(|it| it.down != Some(Downtime::Deleted));
        serving.filter_map(|it| it.ends).min()
    }

    pub fn end_pods(&mut self, now: Duration) {
        for life in &mut self.lives {
            if life.ends.is_some_and(|ends| ends <= now) {
                life.down = Some(Downtime::Deleted);
            }
        }
    }

    /// Returns its place among the lives.
    fn admit(&mut self, pod: &Rc<Pod>) -> usize {
        let is_new = self.grace_ends.is_some() && pod.has_proxy();
        let born = Life {
            pod: pod.clone(),
            ready: None,
            down: is_new.then_some(Downtime::Starting),
            ends: None,
        };
        let place = *self.by_ip.entry(pod.ip).or_insert(self.lives.len());
        match self.lives.get_mut(place) {
            Some(life) if life.ends.is_some() || life.pod.role != pod.role => *life = born,
            Some(life) => life.pod = born.pod,
            None => self.lives.push(born),
        }
        place
    }
}

impl Circumstances for Kubernetes {
    fn settle_pods(&mut self, pods: &mut Vec<Rc<Pod>>) {
        let mut wanted = HashSet::default();
        for mut pod in pods.drain(..) {
            Rc::make_mut(&mut pod).ip = self.pod_ips.of(&pod.namespace, &pod.name, pod.ip);
            wanted.insert(self.admit(&pod));
        }
        for (place, life) in self.lives.iter_mut().enumerate() {
            if !wanted.contains(&place) {
                life.ends = life.ends.or(self.grace_ends);
            }
            if life.down != Some(Downtime::Deleted) {
                let mut pod = life.pod.clone();
                let ready = life.ready.unwrap_or(pod.ready);
                Rc::make_mut(&mut pod).ready = ready && life.down.is_none() && life.ends.is_none();
                pods.push(pod);
            }
        }
        pods.order_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    }

    fn settle_service(&mut self, service: &mut Rc<Service>) {
        let Some(wanted) = service.cluster_ip else {
            return;
        };
        let ip = (self.cluster_ips).of(&service.namespace, &service.name, wanted);
        if ip != wanted {
            let service = Rc::make_mut(service);
            service.cluster_ip = Some(ip);
            service.addresses.iter_mut().for_each(|it| it.value.ip = ip);
        }
    }
}
