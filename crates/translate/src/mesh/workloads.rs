//! Turns Pods, Deployments, StatefulSets and DaemonSets into pods.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::rc::Rc;

use manifest::{Kind, Labels, Meta, PodStatus, Resource, Workload};
use smol_str::{SmolStr, format_smolstr};
use source::{Diagnostic, Level};

use super::addresses::{AddressPool, FIRST_POD_IP};
use super::injection::{Blueprint, role};
use super::{Locality, Pod, Role};

/// More pods of one workload show nothing new, and a slip of the finger must not freeze the page.
const MAX_REPLICAS: u32 = 100;

/// By namespace, then name.
pub(super) fn pods(resources: &[Rc<Resource>], found: &mut Vec<Diagnostic>) -> Vec<Rc<Pod>> {
    let written = resources.iter().filter_map(|one| match &one.kind {
        Kind::Pod(pod) => written_ip(pod),
        _ => None,
    });
    let mut maker = PodMaker {
        addresses: AddressPool::new(FIRST_POD_IP, written.collect()),
        namespaces: (resources.iter())
            .filter(|one| matches!(one.kind, Kind::Namespace))
            .map(|one| (one.meta.name.as_str(), &one.meta.labels))
            .collect(),
        pods: BTreeMap::new(),
        found,
    };
    for resource in resources {
        match &resource.kind {
            Kind::Pod(pod) => maker.add_pod(resource, pod),
            Kind::Deployment(spec) | Kind::StatefulSet(spec) | Kind::DaemonSet(spec) => {
                maker.add_replicas(resource, spec);
            }
            _ => {}
        }
    }
    maker.pods.into_values().map(Rc::new).collect()
}

struct PodMaker<'a> {
    addresses: AddressPool,
    namespaces: BTreeMap<&'a str, &'a Labels>,
    pods: BTreeMap<(SmolStr, SmolStr), Pod>,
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
            .insert((pod.namespace.clone(), pod.name.clone()), pod);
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
            // A StatefulSet's pod may have been pasted too, and says more than its template.
            let key = (pod.namespace.clone(), pod.name.clone());
            self.pods.entry(key).or_insert(pod);
        }
    }

    fn replicas(&mut self, workload: &Workload) -> u32 {
        let Some(replicas) = &workload.replicas else {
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
        if role == Role::Gateway {
            let notice = Diagnostic::not_modelled(meta.name.span, "a gateway's configuration");
            if self.found.last() != Some(&notice) {
                self.found.push(notice);
            }
        }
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
            locality: Locality::from_labels(blueprint.labels).unwrap_or_default(),
            node: spec.node_name.as_deref().cloned().unwrap_or_default(),
            role,
            span: resource.span,
        }
    }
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
    parts.map_or(&pod.name, |(deployment, _)| deployment)
}
