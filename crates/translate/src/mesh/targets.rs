//! The Service ports that lead to a pod.

use manifest::Kind;

use super::{Mesh, Pod, Port, Service};

/// A Service's port, and the pod's port that it leads to.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub service: &'a Service,
    pub port: &'a Port,
    pub number: u16,
}

impl Mesh {
    /// Oldest Service first, whether or not the pod is ready.
    pub(crate) fn targets(&self, pod: &Pod) -> Vec<Target<'_>> {
        let mut targets = Vec::new();
        for resource in &self.resources {
            let meta = &resource.meta;
            if !matches!(resource.kind, Kind::Service(_)) || meta.namespace != pod.namespace {
                continue;
            }
            let host = self.settings.full_host(&meta.name, &meta.namespace);
            let Some(service) = self.service(&host) else {
                continue;
            };
            for port in service.captured_ports() {
                let mut members = service.members(port);
                if let Some(member) =
                    members.find(|it| it.address().is_some_and(|at| at.ip() == pod.ip))
                {
                    let number = member.port;
                    targets.push(Target {
                        service,
                        port,
                        number,
                    });
                }
            }
        }
        targets
    }
}
