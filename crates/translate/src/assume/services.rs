//! The Services, written or assumed, that pods may be needed for.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Labels, PortRef, Resource, ServicePort};
use smol_str::SmolStr;

use super::workloads::Subsets;
use super::{LabelList, ServiceName, Usage, listed, pod_labels, ports};
use crate::Settings;

/// The labels that commonly hold an app's name, the most common first.
const NAME_LABELS: [&str; 5] = [
    "app",
    "app.kubernetes.io/name",
    "k8s-app",
    "name",
    "service",
];

pub(super) struct Service {
    pub id: ServiceName,
    pub selector: LabelList,
    /// The ports of its pods. An assumed Service has the same ones itself.
    pub targets: Vec<Target>,
    /// What an assumed Service's ports speak.
    pub protocol: &'static str,
}

pub(super) struct Target {
    pub number: u16,
    /// The name by which the Service refers to it.
    pub name: Option<SmolStr>,
}

/// The input's Services whose selector `matters`, and has no WorkloadEntry to stand in for pods.
pub(super) fn written(
    resources: &[Rc<Resource>],
    matters: &dyn Fn(&Labels) -> bool,
) -> Vec<Service> {
    let mut machines = HashMap::<_, Vec<_>>::default();
    for resource in resources {
        if let Kind::WorkloadEntry(entry) = &resource.kind {
            let meta = &resource.meta;
            machines
                .entry(meta.namespace.clone())
                .or_default()
                .extend([&entry.labels, &meta.labels]);
        }
    }
    let needs_pods = |selector: &Labels, namespace: &SmolStr| {
        let mut labels = machines.get(namespace).into_iter().flatten();
        !selector.is_empty() && matters(selector) && !labels.any(|labels| selector.selects(labels))
    };
    let service = |resource: &Rc<Resource>| match &resource.kind {
        Kind::Service(service) if needs_pods(&service.selector, &resource.meta.namespace) => {
            Some(Service {
                id: ServiceName {
                    namespace: resource.meta.namespace.clone(),
                    name: resource.meta.name.value.clone(),
                },
                selector: listed(&service.selector),
                targets: targets(&service.ports),
                protocol: "http",
            })
        }
        _ => None,
    };
    resources.iter().filter_map(service).collect()
}

pub(super) fn targets(ports: &[ServicePort]) -> Vec<Target> {
    let mut targets = Vec::new();
    for port in ports {
        let (number, name) = match port.target_port.as_deref() {
            Some(PortRef::Number(number @ 1..)) => (*number, None),
            Some(PortRef::Name(name)) => (port.port.value, Some(name.clone())),
            _ => (port.port.value, None),
        };
        let is_same = |old: &Target| old.name == name && (name.is_some() || old.number == number);
        if !targets.iter().any(is_same) {
            targets.push(Target { number, name });
        }
    }
    targets
}

pub(super) fn assume(
    resources: &[Rc<Resource>],
    usage: &Usage,
    subsets: &Subsets<'_>,
    settings: &Settings,
) -> Vec<Service> {
    let in_use = labels_in_use(resources);
    let service = |(id, ports, protocol): (ServiceName, BTreeSet<u16>, _)| {
        let key = selector_key(&id, &in_use, subsets);
        let target = |number| Target { number, name: None };
        Service {
            selector: vec![(key.into(), id.name.clone())],
            targets: ports.into_iter().map(target).collect(),
            protocol,
            id,
        }
    };
    let hosts = ports::by_host(resources, usage, settings);
    hosts.into_iter().map(service).collect()
}

/// The namespace, key and value of each label on the input's pods.
fn labels_in_use(resources: &[Rc<Resource>]) -> BTreeSet<[&str; 3]> {
    let mut in_use = BTreeSet::new();
    for resource in resources {
        for pair in pod_labels(resource).flatten().into_iter().flatten() {
            let namespace = resource.meta.namespace.as_str();
            in_use.insert([namespace, pair.key.as_str(), pair.value.as_str()]);
        }
    }
    in_use
}

/// A label that finds the input's own pods; failing that, one that no subset contradicts.
fn selector_key(
    id: &ServiceName,
    in_use: &BTreeSet<[&str; 3]>,
    subsets: &Subsets<'_>,
) -> &'static str {
    let finds_pods = |key: &&str| in_use.contains(&[id.namespace.as_str(), key, id.name.as_str()]);
    let subsets = subsets.of(id);
    let is_free = |key: &&str| {
        let mut values = subsets.iter().filter_map(|subset| subset.labels.text(key));
        values.all(|value| value == id.name)
    };
    let keys = || NAME_LABELS.into_iter();
    let found = keys().find(finds_pods).or_else(|| keys().find(is_free));
    found.unwrap_or("assumed-service")
}
