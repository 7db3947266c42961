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
    let kinds: [fn(&Kind) -> bool; 3] = [
        |it| {
            matches!(
                it,
                Kind::VirtualService(_) | Kind::HttpRoute(_) | Kind::GrpcRoute(_)
            )
        },
        |it| matches!(it, Kind::DestinationRule(_)),
        |it| matches!(it, Kind::Service(_)),
    ];
    let first = kinds
        .iter()
        .find_map(|is| resources.iter().find(|it| is(&it.kind)));
    first.map_or("default", |resource| &resource.meta.namespace)
}

/// The default client stays, so that choosing another sender changes no mesh.
pub(super) fn assume<'a>(
    resources: &'a [Rc<Resource>],
    usage: &'a Usage,
    services: &[Service],
) -> Vec<Client<'a>> {
    let asked_for = usage.clients.iter().map(|namespace| namespace.as_str());
    let workloads = resources.iter().filter(|r| pod_labels(r).is_some());
    let written = workloads.filter(|resource| source::same(&resource.meta.name, CLIENT));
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
