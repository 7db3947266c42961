//! Gateways, and the pods that each configures.

use std::rc::Rc;

use manifest::{Gateway, Kind, Resource, Text};

use super::{Config, Mesh, Pod, Role, Service, Target};
use crate::Reason;
use crate::scope::routing::{full_gateway, only_gateways};

/// Ties a Gateway to the pods of these Services, in place of a selector.
pub(crate) const GATEWAY_SERVICES: &str = "internal.istio.io/gateway-service";
/// Where those Services are, if not beside the Gateway.
const SERVICES_NAMESPACE: &str = "internal.istio.io/parent-namespace";

pub(crate) struct GatewayConfig<'a> {
    pub config: Config<'a, Gateway>,
    resource: &'a Resource,
}

impl Mesh {
    /// Oldest first.
    pub(crate) fn gateways(&self) -> impl Iterator<Item = GatewayConfig<'_>> {
        self.resources.iter().filter_map(|one| match &one.kind {
            Kind::Gateway(spec) => Some(GatewayConfig {
                config: Config::new(one, spec),
                resource: one,
            }),
            _ => None,
        })
    }

    /// The ways in to a pod: each a Service, its port, and the pod's port behind that.
    pub fn entrances(&self, pod: &Pod) -> Vec<(&Service, u16, u16)> {
        let targets = self.targets(pod).into_iter();
        (targets.map(|it| (it.service, it.port.number, it.number))).collect()
    }

    /// The gateway pod that requests are best sent to, if no VirtualService is for sidecars.
    pub fn default_gateway(&self) -> Option<&Rc<Pod>> {
        let mut named = Vec::new();
        for Config { id, spec } in self.virtual_services_where(|_, _| true) {
            if !spec.hosts.is_empty() {
                only_gateways(&spec.gateways)?;
                named.extend((spec.gateways.iter()).map(|name| full_gateway(name, &id.namespace)));
            }
        }
        let mut best = None;
        for pod in self.pods().iter().filter(|pod| pod.is_gateway()) {
            let targets = self.targets(pod);
            for gateway in self.gateways() {
                let id = &gateway.config.id;
                let is_named = |name: &smol_str::SmolStr| {
                    name.split_once('/') == Some((id.namespace.as_str(), id.istio_name().as_str()))
                };
                let rank = (
                    gateway.passes_over(pod, &targets).is_some(),
                    named.iter().position(is_named).unwrap_or(usize::MAX),
                );
                if best.is_none_or(|(best, _)| rank < best) {
                    best = Some((rank, pod));
                }
            }
        }
        best.map(|(_, pod)| pod)
    }
}

impl Pod {
    pub fn is_gateway(&self) -> bool {
        self.role == Role::Gateway
    }

    /// Whether it runs Envoy, beside an app or alone.
    pub fn has_proxy(&self) -> bool {
        self.role != Role::Plain
    }
}

impl GatewayConfig<'_> {
    /// Why it is not for `pod`, to which `targets` lead.
    pub fn passes_over(&self, pod: &Pod, targets: &[Target]) -> Option<Reason> {
        if let Some(services) = self.services() {
            let selector = services.span;
            let is_served = targets.iter().any(|target| self.is_behind(target));
            return (!is_served).then_some(Reason::OtherGatewayPods { selector });
        }
        let mut wanted = self.config.spec.selector.iter();
        let missing = wanted.find(|label| pod.labels.text(&label.key) != Some(&label.value))?;
        let selector = missing.span;
        Some(Reason::OtherGatewayPods { selector })
    }

    /// The pod's ports for a server's `number`, which means a port of the pod's Service.
    pub fn pod_ports(&self, number: u16, targets: &[Target]) -> Vec<u16> {
        let mut numbered = targets.iter().filter(|it| it.port.number == number);
        if self.services().is_none() {
            return vec![numbered.next().map_or(number, |target| target.number)];
        }
        let mut ports = Vec::new();
        for target in numbered.filter(|target| self.is_behind(target)) {
            if !ports.contains(&target.number) {
                ports.push(target.number);
            }
        }
        ports
    }

    fn services(&self) -> Option<&Text> {
        self.resource.meta.annotations.get(GATEWAY_SERVICES)
    }

    fn is_behind(&self, Target { service, .. }: &Target) -> bool {
        let meta = &self.resource.meta;
        let namespace = meta.annotations.text(SERVICES_NAMESPACE);
        let lists = |hosts: &Text| hosts.split(',').any(|host| host == service.host);
        service.namespace == namespace.unwrap_or(&meta.namespace)
            && self.services().is_some_and(lists)
    }
}
