//! Counts of what has been admitted so far, by the names that other resources use for it.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use foldhash::HashMap;
use manifest::{Kind, Labels, Resource, ServiceEntry, VirtualService};
use smol_str::{SmolStr, format_smolstr};

use crate::Settings;
use crate::host::{is_wildcard, patterns};
use crate::mesh::MAX_REPLICAS;

/// Of one host, or of all that a wildcard covers.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub ports: u64,
    /// Over all ports.
    pub endpoints: u64,
}

/// Stands for some names. Two that collided would only make a count too high.
type Key = u64;

fn key(names: &[&str]) -> Key {
    foldhash::quality::FixedState::default().hash_one(names)
}

pub(super) struct Stock {
    pub settings: Settings,
    /// A ServiceEntry selects pods, which all entries with its host then share.
    pub pools_selected_pods: bool,
    /// Pods and WorkloadEntries by a label's key and value, in one namespace and under "" in all.
    labelled: HashMap<Key, u64>,
    /// Addresses in Endpoints and EndpointSlices, by the Service's namespace and name.
    listed: HashMap<Key, u64>,
    hosts: Vec<(SmolStr, Reach)>,
    by_host: HashMap<SmolStr, Reach>,
    /// Made once all services are in, and only if some rule has a wildcard.
    by_wildcard: OnceCell<HashMap<SmolStr, Reach>>,
    /// Servers by their Gateway's `namespace/name` and a host, and under "" all of them.
    servers: HashMap<[SmolStr; 2], u64>,
    /// A delegate's routes, by its namespace and name.
    delegates: HashMap<Key, u64>,
}

impl Stock {
    pub fn new(settings: Settings) -> Self {
        Stock {
            settings,
            pools_selected_pods: false,
            labelled: HashMap::default(),
            listed: HashMap::default(),
            hosts: Vec::new(),
            by_host: HashMap::default(),
            by_wildcard: OnceCell::new(),
            servers: HashMap::default(),
            delegates: HashMap::default(),
        }
    }

    pub fn add(&mut self, resource: &Resource) {
        let meta = &resource.meta;
        let (home, name) = (&*meta.namespace, meta.name.as_str());
        match &resource.kind {
            Kind::Pod(_) => self.label(home, &meta.labels, 1),
            Kind::WorkloadEntry(spec) => {
                self.label(home, &meta.labels, 1);
                self.label(home, &spec.labels, 1);
            }
            Kind::Endpoints(spec) => {
                let each = spec.subsets.iter();
                let each = each.map(|it| it.addresses.len() + it.not_ready_addresses.len());
                *self.listed.entry(key(&[home, name])).or_default() += each.sum::<usize>() as u64;
            }
            Kind::EndpointSlice(spec) => {
                let owner = meta.labels.text("kubernetes.io/service-name");
                let key = key(&[home, owner.unwrap_or_default()]);
                *self.listed.entry(key).or_default() += spec.endpoints.len() as u64;
            }
            Kind::Service(spec) => {
                let backends = self.service_backends(resource, &spec.selector);
                self.serve(
                    self.settings.full_host(name, home),
                    spec.ports.len(),
                    backends,
                );
            }
            Kind::ServiceEntry(spec) => {
                self.pools_selected_pods |= spec.workload_selector.is_some();
                for endpoint in &spec.endpoints {
                    self.label(home, &endpoint.labels, 1);
                }
                let backends = self.entry_backends(home, spec);
                for host in &spec.hosts {
                    self.serve(host.value.clone(), spec.ports.len(), backends);
                }
            }
            Kind::Gateway(spec) => {
                let gateway = format_smolstr!("{home}/{name}");
                for host in spec.servers.iter().flat_map(|server| &server.hosts) {
                    for host in [host.rsplit('/').next().unwrap_or_default(), ""] {
                        *self
                            .servers
                            .entry([gateway.clone(), host.into()])
                            .or_default() += 1;
                    }
                }
            }
            Kind::VirtualService(spec) if spec.hosts.is_empty() => {
                self.delegates
                    .insert(key(&[home, name]), self.routes(home, spec));
            }
            kind => {
                let template = kind.workload().and_then(|it| it.template.metadata.as_ref());
                if let Some(template) = template {
                    self.label(home, &template.labels, replicas(kind));
                }
            }
        }
    }

    fn label(&mut self, home: &str, labels: &Labels, count: u64) {
        let namespaces = [key(&[home]), key(&[""])];
        for pair in labels.iter() {
            let label = key(&[&pair.key, &pair.value]);
            for namespace in namespaces {
                *self.labelled.entry(label ^ namespace).or_default() += count;
            }
        }
    }

    fn serve(&mut self, host: SmolStr, ports: usize, backends: u64) {
        let (ports, endpoints) = (ports as u64, backends.saturating_mul(ports as u64));
        let reach = Reach { ports, endpoints };
        self.by_host.entry(host.clone()).or_default().add(reach);
        self.hosts.push((host, reach));
    }

    /// At most how many have all these labels, or `None` without any. "" is every namespace.
    pub fn selected(&self, namespace: &str, selector: &Labels) -> Option<u64> {
        let each = selector
            .iter()
            .map(|it| key(&[&it.key, &it.value]) ^ key(&[namespace]));
        each.map(|key| self.labelled.get(&key).copied().unwrap_or(0))
            .min()
    }

    pub fn service_backends(&self, service: &Resource, selector: &Labels) -> u64 {
        let (home, name) = (&service.meta.namespace, &service.meta.name);
        let listed = self.listed.get(&key(&[home, name])).copied().unwrap_or(0);
        listed.max(self.selected(home, selector).unwrap_or(0))
    }

    /// istiod repeats the endpoints for each address.
    pub fn entry_backends(&self, home: &str, entry: &ServiceEntry) -> u64 {
        let selector = entry.workload_selector.as_ref();
        let selected = selector.and_then(|it| self.selected(home, &it.labels));
        let endpoints = selected.unwrap_or(entry.endpoints.len() as u64);
        endpoints.saturating_mul(entry.addresses.len().max(1) as u64)
    }

    /// Of the services that have exactly this host.
    pub fn named(&self, host: &str) -> Reach {
        self.by_host.get(host).copied().unwrap_or_default()
    }

    /// Of the services that a rule for this host applies to.
    pub fn covered(&self, host: &str) -> Reach {
        if !is_wildcard(host) {
            return self.named(host);
        }
        let all = self.by_wildcard.get_or_init(|| {
            let mut all = HashMap::<_, Reach>::default();
            for (host, reach) in &self.hosts {
                for pattern in patterns(host).skip(1) {
                    all.entry(pattern).or_default().add(*reach);
                }
            }
            all
        });
        all.get(host).copied().unwrap_or_default()
    }

    pub fn servers(&self, gateway: &SmolStr, host: SmolStr) -> u64 {
        self.servers
            .get(&[gateway.clone(), host])
            .copied()
            .unwrap_or(0)
    }

    /// The destinations of the routes that its rules make for one host and port.
    pub fn routes(&self, home: &str, spec: &VirtualService) -> u64 {
        let mut routes = 0_u64;
        let mut add = |matches: usize, each: u64| {
            routes = routes.saturating_add(each.max(1).saturating_mul(matches.max(1) as u64));
        };
        for rule in &spec.http {
            let delegated = rule.delegate.as_ref().and_then(|to| {
                let namespace = to.namespace.as_deref().filter(|it| !it.is_empty());
                let key = key(&[namespace.map_or(home, |it| it), to.name.as_deref()?]);
                self.delegates.get(&key).copied()
            });
            let own = (rule.route.len() + rule.mirrors.len()) as u64;
            add(
                rule.matches.len(),
                delegated.unwrap_or(1).saturating_mul(own.max(1)),
            );
        }
        for rule in &spec.tcp {
            add(rule.matches.len(), rule.route.len() as u64);
        }
        for rule in &spec.tls {
            add(rule.matches.len(), rule.route.len() as u64);
        }
        routes
    }
}

impl Reach {
    fn add(&mut self, other: Reach) {
        self.ports = self.ports.saturating_add(other.ports);
        self.endpoints = self.endpoints.saturating_add(other.endpoints);
    }
}

/// Whether they are two versions of a Pod, a workload or a Service that make no difference to a count.
pub(super) fn count_alike(old: &Resource, new: &Resource) -> bool {
    let (Some((a, many)), Some((b, as_many))) = (counted(old), counted(new)) else {
        return false;
    };
    let (one, other) = (&old.meta, &new.meta);
    (old.kind.name(), &one.namespace, &one.name.value, many)
        == (
            new.kind.name(),
            &other.namespace,
            &other.name.value,
            as_many,
        )
        && a.selects(b)
        && b.selects(a)
}

/// The labels that it has or selects, and its pods or ports.
fn counted(resource: &Resource) -> Option<(&Labels, u64)> {
    match &resource.kind {
        Kind::Pod(_) => Some((&resource.meta.labels, 1)),
        Kind::Service(spec) => Some((&spec.selector, spec.ports.len() as u64)),
        kind => {
            let template = kind.workload()?.template.metadata.as_ref()?;
            Some((&template.labels, replicas(kind)))
        }
    }
}

/// How many pods it makes from a template.
pub(super) fn replicas(kind: &Kind) -> u64 {
    kind.workload().map_or(0, |workload| {
        let written = workload.replicas.as_ref().or(workload.parallelism.as_ref());
        written.map_or(1, |it| it.value.min(MAX_REPLICAS)).into()
    })
}
