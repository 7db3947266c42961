//! Pods and WorkloadEntries, as things that a selector can pick.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use manifest::{Kind, Labels, Map, Resource, WorkloadEntry};
use smol_str::SmolStr;
use source::{Span, Spanned};

use super::pod::WORKLOAD_NAME;
use super::{Endpoint, EndpointHost, Locality, Pod};
use crate::Settings;

/// An endpoint that has yet to learn its port.
pub(super) struct Backend<'a> {
    pub endpoint: Endpoint,
    /// A WorkloadEntry's `ports`.
    ports: Option<&'a Map<Spanned<u32>>>,
}

/// Finds what a selector picks without looking at the rest.
pub(super) struct Backends<'a> {
    all: Vec<Backend<'a>>,
    /// Indexes by the hash of a namespace, label and value, which spares copying those. Under the
    /// empty label stands the whole namespace.
    index: HashMap<u64, Vec<usize>>,
}

impl<'a> Backends<'a> {
    pub fn new(resources: &'a [Rc<Resource>], pods: &[Rc<Pod>], settings: &Settings) -> Self {
        let mut all = Vec::with_capacity(pods.len());
        for pod in pods {
            let endpoint = Endpoint::of_pod(pod, settings);
            all.push(Backend {
                endpoint,
                ports: None,
            });
        }
        for resource in resources {
            if let Kind::WorkloadEntry(spec) = &resource.kind {
                all.extend(Backend::of_resource(resource, spec, settings));
            }
        }
        let mut index = HashMap::<_, Vec<_>>::default();
        for (at, Backend { endpoint, .. }) in all.iter().enumerate() {
            let mut file = |key: &str, value: &str| {
                let hash = hash_of([&endpoint.namespace, key, value]);
                let filed = index.entry(hash).or_default();
                filed.extend((filed.last() != Some(&at)).then_some(at));
            };
            file("", "");
            for label in &endpoint.labels {
                file(&label.key, &label.value);
            }
        }
        Backends { all, index }
    }

    /// An empty selector picks the whole namespace.
    pub fn select(&self, namespace: &str, selector: &Labels) -> Vec<&Backend<'a>> {
        let with = |key: &str, value: &str| {
            let found = self.index.get(&hash_of([namespace, key, value]));
            found.map_or(&[][..], Vec::as_slice)
        };
        let lists = selector.iter().map(|label| with(&label.key, &label.value));
        let rarest = lists
            .min_by_key(|list| list.len())
            .unwrap_or_else(|| with("", ""));
        let candidates = rarest.iter().map(|&at| &self.all[at]);
        candidates
            .filter(|one| one.endpoint.namespace == namespace)
            .filter(|one| selector.selects(&one.endpoint.labels))
            .collect()
    }
}

fn hash_of(key: [&str; 3]) -> u64 {
    FixedState::default().hash_one(key)
}

impl<'a> Backend<'a> {
    fn of_resource(
        resource: &Resource,
        spec: &'a WorkloadEntry,
        settings: &Settings,
    ) -> Option<Self> {
        let meta = &resource.meta;
        let mut labels = meta.labels.clone();
        labels.inherit(&spec.labels);
        let group = meta.annotations.text("istio.io/autoRegistrationGroup");
        let name = group
            .or(meta.labels.text(WORKLOAD_NAME))
            .unwrap_or(&meta.name);
        Backend::of_entry(
            spec,
            labels,
            [&meta.namespace, name],
            resource.span,
            settings,
        )
    }

    /// `None` if it has no address, and can be reached only through another network's gateway.
    pub fn of_entry(
        entry: &'a WorkloadEntry,
        labels: Labels,
        [namespace, workload]: [&str; 2],
        span: Span,
        settings: &Settings,
    ) -> Option<Self> {
        let filled =
            |text: &'a Option<Spanned<SmolStr>>| text.as_deref().filter(|it| !it.is_empty());
        let account = filled(&entry.service_account);
        let locality = filled(&entry.locality).map(|path| Locality::parse(path));
        let tls_mode = labels.text("security.istio.io/tlsMode");
        let mut endpoint = Endpoint {
            weight: entry
                .weight
                .as_ref()
                .map_or(1, |weight| weight.value.max(1)),
            locality: locality
                .or_else(|| Locality::from_labels(&labels))
                .unwrap_or_default(),
            network: filled(&entry.network).cloned().unwrap_or_default(),
            identity: account.map(|account| settings.identity(namespace, account)),
            has_sidecar: tls_mode.map_or(account.is_some(), |mode| mode == "istio"),
            workload: workload.into(),
            namespace: namespace.into(),
            from_entry: true,
            labels,
            ..Endpoint::bare(EndpointHost::parse(filled(&entry.address)?), 0, span)
        };
        endpoint.label_topology(settings);
        Some(Backend {
            endpoint,
            ports: Some(&entry.ports),
        })
    }

    pub fn named_port(&self, name: &str) -> Option<u16> {
        let Some(pod) = &self.endpoint.pod else {
            return self.ports?.get(name)?.value.try_into().ok();
        };
        let mut ports = pod.ports.iter();
        let port = ports.find(|port| port.name.as_ref().is_some_and(|it| it.value == name))?;
        Some(port.container_port.value)
    }

    pub fn at(&self, port: u16) -> Endpoint {
        let is_socket = matches!(self.endpoint.host, EndpointHost::Socket(_));
        Endpoint {
            port: if is_socket { 0 } else { port },
            ..self.endpoint.clone()
        }
    }
}

pub(super) fn pods(backends: &[&Backend]) -> Vec<Rc<Pod>> {
    backends
        .iter()
        .filter_map(|one| one.endpoint.pod.clone())
        .collect()
}
