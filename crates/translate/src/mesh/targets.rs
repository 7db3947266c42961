//! The Service ports that lead to a pod.

use source::Order;

use super::{Endpoint, Mesh, Pod, Port, Service};

/// A Service's port, and the pod's port that it leads to.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub service: &'a Service,
    pub port: &'a Port,
    pub number: u16,
}

impl Mesh {
    /// Oldest service first, then by host, whether or not the pod is ready.
    pub(crate) fn targets(&self, pod: &Pod) -> Vec<Target<'_>> {
        let is_at_pod = |it: &&Endpoint| it.pod.as_ref().is_some_and(|it| it.key() == pod.key());
        let mut targets = Vec::new();
        for service in self.services().filter(|it| it.namespace == pod.namespace) {
            // istiod gives even a UDP port its TCP filter chains.
            for port in &service.ports {
                if let Some(member) = service.members(port).find(is_at_pod) {
                    let number = member.port;
                    targets.push(Target {
                        service,
                        port,
                        number,
                    });
                }
            }
        }
        if targets.len() > 1 {
            targets.order_by_key(|target| self.creation(target.service));
        }
        targets
    }

    /// One that has no creation time is the youngest.
    fn creation(&self, service: &Service) -> (bool, Option<&str>) {
        let mut metas = self.resources.iter().map(|one| &one.meta);
        let meta = metas.find(|meta| meta.name.span == service.id.span);
        let time = meta.and_then(|meta| meta.creation_time.as_ref());
        (time.is_none(), time.map(|time| time.as_str()))
    }
}
