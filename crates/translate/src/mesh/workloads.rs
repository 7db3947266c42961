//! Turns Pods, and the kinds that make them, into pods.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::rc::Rc;

use foldhash::HashSet;
use manifest::{Kind, Labels, Meta, PodStatus, Resource, Text, Workload};
use smol_str::{SmolStr, format_smolstr};
use source::{Diagnostic, Level};

use super::addresses::{AddressPool, FIRST_POD_IP};
use super::injection::{Blueprint, role};
use super::{Locality, Pod};

/// More pods of one workload show nothing new, and a slip of the finger must not freeze the page.
pub(crate) const MAX_REPLICAS: u32 = 100;

/// By namespace, then name.
pub(super) fn pods(resources: &[Rc<Resource>], found: &mut Vec<Diagnostic>) -> Vec<Rc<Pod>> {
    let written = resources.iter().filter_map(|one| match &one.kind {
        Kind::Pod(pod) => written_ip(pod),
        _ => None,
    });
    let mut maker = PodMaker {
        addresses: AddressPool::new(FIRST_POD_IP, written.collect()),
        namespaces: labels_by_name(resources, &Kind::Namespace),
        nodes: labels_by_name(resources, &Kind::Node),
        pods: BTreeMap::new(),
        found,
    };
    let owners = owners(resources);
    for resource in resources {
        let meta = &resource.meta;
        if let Kind::Pod(pod) = &resource.kind {
            if !has_ended(pod) {
                maker.add_pod(resource, pod);
            }
        } else if let Some(spec) = resource.kind.workload()
            && !owners.contains(&[&meta.namespace, resource.kind.name(), &meta.name])
        {
            maker.add_replicas(resource, spec);
        }
    }
    maker.pods.into_values().collect()
}

/// Whether two versions of a Pod or a workload lead to pods of the same names and addresses.
pub(super) fn make_the_same_pods(old: &Resource, new: &Resource) -> bool {
    let count = |it: &Workload| Some(it.replicas.as_ref().or(it.parallelism.as_ref())?.value);
    let are_as_many = match (&old.kind, &new.kind) {
        (Kind::Pod(old), Kind::Pod(new)) => {
            (written_ip(old), has_ended(old)) == (written_ip(new), has_ended(new))
        }
        (old, new) => {
            (old.workload().zip(new.workload())).is_some_and(|(a, b)| count(a) == count(b))
        }
    };
    are_as_many && owners_of(old) == owners_of(new)
}

fn labels_by_name<'a>(resources: &'a [Rc<Resource>], kind: &Kind) -> BTreeMap<&'a str, &'a Labels> {
    let of_kind = resources
        .iter()
        .filter(|one| one.kind.name() == kind.name());
    of_kind
        .map(|one| (one.meta.name.as_str(), &one.meta.labels))
        .collect()
}

/// The namespace, kind and name of each workload whose pods or ReplicaSets the input has too.
fn owners(resources: &[Rc<Resource>]) -> HashSet<[&str; 3]> {
    resources.iter().flat_map(|it| owners_of(it)).collect()
}

fn owners_of(Resource { meta, kind, .. }: &Resource) -> Vec<[&str; 3]> {
    let mut owners = Vec::new();
    let runs_pods = matches!(kind, Kind::Pod(_) | Kind::ReplicaSet(_));
    if let Some(controller) = meta.controller.as_ref().filter(|_| runs_pods) {
        owners.push([&*meta.namespace, &controller.kind, &controller.name]);
        if controller.kind.value == "ReplicaSet" {
            owners.push([&meta.namespace, "Deployment", owner(meta)]);
        }
    }
    owners
}

struct PodMaker<'a> {
    nodes: BTreeMap<&'a str, &'a Labels>,
    addresses: AddressPool,
    namespaces: BTreeMap<&'a str, &'a Labels>,
    pods: BTreeMap<(SmolStr, SmolStr), Rc<Pod>>,
    found: &'a mut Vec<Diagnostic>,
}

impl PodMaker<'_> {
    fn add_pod(&mut self, resource: &Resource, written: &manifest::Pod) {
        let (meta, ip) = (&resource.meta, written_ip(written));
        let blueprint = Blueprint {
            labels: &meta.labels,
            annotations: &meta.annotations,
            spec: &written.spec,
            running: ip.is_some(),
        };
        let pod = Pod {
            workload: owner(meta).into(),
            ready: written.status.as_ref().is_none_or(is_ready),
            ..self.make(resource, &blueprint, ip)
        };
        self.pods
            .insert((pod.namespace.clone(), pod.name.clone()), Rc::new(pod));
    }

    fn add_replicas(&mut self, resource: &Resource, workload: &Workload) {
        let (meta, none) = (workload.template.metadata.as_ref(), Labels::default());
        let blueprint = Blueprint {
            labels: meta.map_or(&none, |meta| &meta.labels),
            annotations: meta.map_or(&none, |meta| &meta.annotations),
            spec: &workload.template.spec,
            running: false,
        };
        for ordinal in 0..self.replicas(workload) {
            let mut pod = self.make(resource, &blueprint, None);
            pod.name = format_smolstr!("{}-{ordinal}", pod.workload);
            if let Some(controller) = &resource.meta.controller {
                pod.workload = controller.name.value.clone();
            }
            if let Kind::StatefulSet(_) = resource.kind {
                number(&mut pod, ordinal, workload);
            }
            // A StatefulSet's pod may have been pasted too, and says more than its template.
            let key = (pod.namespace.clone(), pod.name.clone());
            self.pods.entry(key).or_insert(Rc::new(pod));
        }
    }

    fn replicas(&mut self, workload: &Workload) -> u32 {
        let Some(replicas) = workload.replicas.as_ref().or(workload.parallelism.as_ref()) else {
            return 1;
        };
        if replicas.value > MAX_REPLICAS {
            let message = format!("only {MAX_REPLICAS} of these replicas are simulated");
            let notice = Diagnostic::new(Level::Info, "replica-limit", replicas.span, message);
            self.found.push(notice);
        }
        replicas.value.min(MAX_REPLICAS)
    }

    fn make(&mut self, resource: &Resource, blueprint: &Blueprint, ip: Option<IpAddr>) -> Pod {
        let (meta, spec) = (&resource.meta, blueprint.spec);
        let role = role(blueprint, self.namespaces.get(&*meta.namespace).copied());
        let own = blueprint.annotations.get("proxy.istio.io/config");
        if let Some(own) = own.filter(|own| own.contains("gatewayTopology")) {
            let notice = Diagnostic::not_modelled(own.span, "a pod's own `gatewayTopology`");
            if self.found.last() != Some(&notice) {
                self.found.push(notice);
            }
        }
        let node = spec.node_name.as_deref().cloned().unwrap_or_default();
        let of_node = || Some(Locality::of_node(self.nodes.get(&*node)?));
        let locality = Locality::from_labels(blueprint.labels).or_else(of_node);
        let account = spec.service_account_name.as_ref();
        Pod {
            name: meta.name.value.clone(),
            namespace: meta.namespace.clone(),
            workload: meta.name.value.clone(),
            labels: blueprint.labels.clone(),
            annotations: blueprint.annotations.clone(),
            ip: ip.unwrap_or_else(|| self.addresses.take()),
            service_account: account.map_or("default".into(), |name| name.value.clone()),
            ports: (spec.containers.iter())
                .flat_map(|container| container.ports.iter().cloned())
                .collect(),
            ready: true,
            locality: locality.unwrap_or_default(),
            node,
            dns_name: (spec.hostname.as_deref().cloned()).zip(spec.subdomain.as_deref().cloned()),
            role,
            span: resource.span,
        }
    }
}

/// A StatefulSet gives each pod labels and a DNS name of its own.
fn number(pod: &mut Pod, ordinal: u32, set: &Workload) {
    for (key, value) in [
        ("statefulset.kubernetes.io/pod-name", pod.name.clone()),
        ("apps.kubernetes.io/pod-index", format_smolstr!("{ordinal}")),
    ] {
        let span = pod.span;
        pod.labels.set(key, Text { value, span });
    }
    pod.dns_name = Some(pod.name.clone()).zip(set.service_name.as_deref().cloned());
}

/// A pod that has run to its end keeps an address in its status, but no longer holds it.
fn has_ended(pod: &manifest::Pod) -> bool {
    let phase = pod.status.as_ref().and_then(|status| status.phase.as_ref());
    phase.is_some_and(|phase| matches!(phase.as_str(), "Succeeded" | "Failed"))
}

fn written_ip(pod: &manifest::Pod) -> Option<IpAddr> {
    pod.status.as_ref()?.pod_ip.as_ref()?.parse().ok()
}

fn is_ready(status: &PodStatus) -> bool {
    let mut conditions = status.conditions.iter();
    match conditions.find(|condition| *condition.condition_type == "Ready") {
        Some(ready) => *ready.status == "True",
        None => (status.phase.as_ref()).is_none_or(|phase| phase.value == "Running"),
    }
}

/// A Deployment's pods are named `DEPLOYMENT-HASH-SUFFIX`, and carry the hash as a label.
fn owner(pod: &Meta) -> &str {
    let hash = pod.labels.text("pod-template-hash");
    let parts = hash.and_then(|hash| pod.name.rsplit_once(&format!("-{hash}-")));
    let name = pod.controller.as_ref().map_or(&pod.name, |it| &it.name);
    parts.map_or(name, |(deployment, _)| deployment)
}
