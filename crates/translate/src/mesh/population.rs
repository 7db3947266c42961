//! The pods and the services, indexed. No routing or security rule bears on them.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Resource};
use smol_str::SmolStr;
use source::Diagnostic;

use super::{Circumstances, Pod, Service, registry, workloads};
use crate::Settings;

#[derive(Debug)]
pub(super) struct Population {
    /// Kubernetes Services first, and otherwise the oldest.
    pub services: Vec<Rc<Service>>,
    pub services_by_host: BTreeMap<SmolStr, Vec<Rc<Service>>>,
    pub services_by_ip: HashMap<IpAddr, Rc<Service>>,
    /// By namespace, then name.
    pub pods: Vec<Rc<Pod>>,
    pub pods_by_ip: HashMap<IpAddr, Rc<Pod>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Population {
    /// `resources` are oldest first.
    pub fn new(
        resources: &[Rc<Resource>],
        settings: &Settings,
        circumstances: &mut dyn Circumstances,
    ) -> Population {
        let mut diagnostics = Vec::new();
        let mut pods = workloads::pods(resources, &mut diagnostics);
        circumstances.settle_pods(&mut pods);
        let mut services = registry::services(resources, &pods, settings);
        let mut services_by_host = BTreeMap::<_, Vec<_>>::new();
        for service in &mut services {
            circumstances.settle_service(service);
            let rivals = services_by_host.entry(service.host.clone()).or_default();
            rivals.push(service.clone());
        }
        Population {
            services_by_ip: (services.iter())
                .filter_map(|service| Some((service.cluster_ip?, service.clone())))
                .collect(),
            pods_by_ip: pods.iter().map(|pod| (pod.ip, pod.clone())).collect(),
            services,
            services_by_host,
            pods,
            diagnostics,
        }
    }

    /// Whether it stays as it is, whatever a resource of this kind says.
    pub fn ignores(kind: &Kind) -> bool {
        matches!(
            kind,
            Kind::VirtualService(_)
                | Kind::DestinationRule(_)
                | Kind::Gateway(_)
                | Kind::Sidecar(_)
                | Kind::EnvoyFilter(_)
                | Kind::HttpRoute(_)
                | Kind::GrpcRoute(_)
                | Kind::AuthorizationPolicy(_)
                | Kind::PeerAuthentication(_)
                | Kind::RequestAuthentication(_)
        )
    }
}
