//! The pod that sends requests.

use std::rc::Rc;

use foldhash::HashSet;
use manifest::{Kind, Resource};

use super::services::Service;
use super::{Usage, is_dns_label, pod_labels};

/// The name of the pod that sends when a scenario names none.
pub const CLIENT: &str = "client";

pub(super) struct Client<'a> {
    pub namespace: &'a str,
    /// Whether it has the label `app: client`, which must not make it a Service's endpoint.
    pub labelled: bool,
}

/// The first VirtualService's namespace; without one, the first DestinationRule's or Service's.
pub fn client_namespace(resources: &[Rc<Resource>]) -> &str {
    let ranked = resources.iter().filter_map(|resource| match resource.kind {
        Kind::VirtualService(_) | Kind::HttpRoute(_) | Kind::GrpcRoute(_) => Some((0, resource)),
        Kind::DestinationRule(_) => Some((1, resource)),
        Kind::Service(_) => Some((2, resource)),
        _ => None,
    });
    let first = ranked.min_by_key(|(rank, _)| *rank);
    first.map_or("default", |(_, resource)| &resource.meta.namespace)
}

/// The default client stays, so that choosing another sender changes no mesh.
pub(super) fn assume<'a>(
    resources: &'a [Rc<Resource>],
    usage: &'a Usage,
    services: &[Service],
) -> Vec<Client<'a>> {
    let asked_for = usage.clients.iter().map(|namespace| namespace.as_str());
    let workloads = resources.iter().filter(|r| pod_labels(r).is_some());
    let written = workloads.filter(|resource| resource.meta.name.value == CLIENT);
    let mut served: HashSet<_> = written.map(|r| r.meta.namespace.as_str()).collect();
    let namespaces = std::iter::once(client_namespace(resources)).chain(asked_for);
    namespaces
        .filter(|namespace| is_dns_label(namespace) && served.insert(namespace))
        .map(|namespace| Client {
            namespace,
            labelled: !services.iter().any(|it| selects_client(it, namespace)),
        })
        .collect()
}

fn selects_client(service: &Service, namespace: &str) -> bool {
    service.id.namespace == namespace && service.selector == [("app".into(), CLIENT.into())]
}
