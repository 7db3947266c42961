//! Makes up what a cluster would supply around bare routing rules, as ordinary YAML.
//!
//! Saved links hold the names that are made up here, so they must never change.

mod clients;
mod gateway_api;
mod gateways;
pub(crate) mod missing;
mod ports;
mod services;
mod workloads;
mod yaml;

use std::cell::LazyCell;
use std::rc::Rc;

use manifest::{Kind, Labels, Resource};
use smol_str::SmolStr;

use crate::Settings;
pub use clients::{CLIENT, client_namespace};

/// What the scenario does with the mesh.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The Services that requests call, if such Services exist, and on which ports.
    pub calls: Vec<(ServiceName, u16)>,
    /// The namespaces in which a sender named `client` is asked for.
    pub clients: Vec<SmolStr>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ServiceName {
    namespace: SmolStr,
    name: SmolStr,
}

/// Keys and values of labels.
type LabelList = Vec<(SmolStr, SmolStr)>;

/// The YAML of all that `resources` lack. It is empty if they lack nothing.
pub fn assume(resources: &[Rc<Resource>], usage: &Usage, settings: &Settings) -> String {
    let subsets = LazyCell::new(|| workloads::Subsets::index(resources, settings));
    let mut documents = Vec::new();
    let has_services = resources.iter().any(|r| matches!(r.kind, Kind::Service(_)));
    let lacks_workloads = !resources.iter().any(|r| pod_labels(r).is_some());
    let gateways = gateways::gateways(resources, settings);
    let has_gateways = !gateways.is_empty() || resources.iter().any(|r| gateways::is_gateway(r));
    // In a whole mesh, which may be large, only the client is left to assume.
    let matters =
        |selector: &Labels| lacks_workloads || has_gateways || selector.text("app") == Some(CLIENT);
    let mut services = match has_services {
        true => services::written(resources, &matters),
        false => services::assume(resources, usage, &subsets, settings),
    };
    let gateway_pods = match has_gateways {
        true => gateways::pods(resources, &gateways, &mut services, has_services),
        false => Vec::new(),
    };
    if !has_services {
        documents.extend(services.iter().map(yaml::service));
    }
    if lacks_workloads {
        let workloads = workloads::assume(&services, &subsets);
        documents.extend(workloads.iter().map(yaml::deployment));
    }
    let clients = clients::assume(resources, usage, &services);
    documents.extend(clients.iter().map(yaml::client));
    documents.extend(gateways.iter().map(yaml::gateway));
    for pod in &gateway_pods {
        documents.push(yaml::gateway_pod(pod));
        documents.extend((!pod.ports.is_empty()).then(|| yaml::gateway_service(pod)));
    }
    documents.extend(gateway_api::documents(resources, settings));
    documents.join("---\n")
}

/// The labels of the pods that a resource stands for, if it is a workload.
fn pod_labels(resource: &Resource) -> Option<Option<&Labels>> {
    match &resource.kind {
        Kind::Pod(_) => Some(Some(&resource.meta.labels)),
        other => Some((other.workload()?.template.metadata.as_ref()).map(|meta| &meta.labels)),
    }
}

fn listed(labels: &Labels) -> LabelList {
    let pairs = labels.iter();
    pairs
        .map(|pair| (pair.key.clone(), pair.value.value.clone()))
        .collect()
}

/// Whether Kubernetes takes `name` as one label of a DNS name.
fn is_dns_label(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=63).contains(&name.len())
        && name.bytes().all(allowed)
        && !name.starts_with('-')
        && !name.ends_with('-')
}

impl ServiceName {
    /// The Service that a rule in `namespace` means by `host`, if a Service can have that name.
    pub fn of_host(host: &str, namespace: &str, settings: &Settings) -> Option<Self> {
        let full = settings.full_host(host, namespace);
        let local = full.strip_suffix(settings.cluster_domain.as_str())?;
        let (name, namespace) = local.strip_suffix(".svc.")?.split_once('.')?;
        let starts_well = name.starts_with(|first: char| first.is_ascii_lowercase());
        (starts_well && is_dns_label(name) && is_dns_label(namespace)).then(|| ServiceName {
            namespace: namespace.into(),
            name: name.into(),
        })
    }
}
