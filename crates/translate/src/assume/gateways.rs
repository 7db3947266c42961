//! A Gateway for each that is named, and a pod with its Service for each selector.

use std::cell::LazyCell;
use std::rc::Rc;

use manifest::{Kind, Resource, VirtualService};
use smol_str::{SmolStr, format_smolstr};
use source::Spanned;

use super::services::Service;
use super::{LabelList, ServiceName, is_dns_label, listed, pod_labels};
use crate::Settings;
use crate::scope::routing::full_gateway;

/// The `istio` labels of the gateways that come with Istio.
const INGRESS: &str = "ingressgateway";
const EGRESS: &str = "egressgateway";

pub(super) struct Gateway {
    pub id: ServiceName,
    pub selector: LabelList,
    pub servers: Vec<Server>,
}

pub(super) struct Server {
    pub port: u16,
    /// In lower case.
    pub protocol: SmolStr,
    pub hosts: Vec<SmolStr>,
}

pub(super) struct GatewayPod {
    pub id: ServiceName,
    pub labels: LabelList,
    /// Those of the Service to assume, with their protocols. Empty if the input has the Service.
    pub ports: Vec<(u16, SmolStr)>,
    /// The ports that the input's Service refers to.
    pub targets: Vec<super::services::Target>,
}

/// Whether the resource is a workload whose only container is the proxy.
pub(super) fn is_gateway_pod(resource: &Resource) -> bool {
    let spec = match &resource.kind {
        Kind::Pod(pod) => Some(&pod.spec),
        other => other.workload().map(|workload| &workload.template.spec),
    };
    spec.is_some_and(|spec| matches!(&spec.containers[..], [only] if *only.name == "istio-proxy"))
}

pub(super) fn is_gateway(resource: &Resource) -> bool {
    matches!(resource.kind, Kind::Gateway(_) | Kind::KubernetesGateway(_))
}

/// None if the input has a Gateway.
pub(super) fn gateways(resources: &[Rc<Resource>], settings: &Settings) -> Vec<Gateway> {
    let mut gateways = Vec::<Gateway>::new();
    if (resources.iter()).any(|resource| is_gateway(resource)) {
        return gateways;
    }
    let own_labels = LazyCell::new(|| {
        let own_pod = resources.iter().find(|resource| is_gateway_pod(resource));
        own_pod.and_then(|pod| pod_labels(pod)?).map(listed)
    });
    for resource in resources {
        let (Kind::VirtualService(rules), home) = (&resource.kind, &resource.meta.namespace) else {
            continue;
        };
        for id in rules.gateways.iter().filter_map(|it| named(it, home)) {
            let place = gateways.iter().position(|known| known.id == id);
            let place = place.unwrap_or(gateways.len());
            if place == gateways.len() {
                let usual = if id.name.contains("egress") {
                    EGRESS
                } else {
                    INGRESS
                };
                let usual = vec![("istio".into(), usual.into())];
                gateways.push(Gateway {
                    selector: own_labels.clone().unwrap_or(usual),
                    servers: Vec::new(),
                    id,
                });
            }
            let hosts = rules.hosts.iter().map(|it| settings.full_host(it, home));
            gateways[place].serve(rules, &Vec::from_iter(hosts));
        }
    }
    gateways.retain(|gateway| !gateway.servers.is_empty());
    gateways
}

fn named(written: &str, home: &str) -> Option<ServiceName> {
    let full = full_gateway(written, home);
    let (namespace, name) = full.split_once('/')?;
    (is_dns_label(namespace) && name.split('.').all(is_dns_label)).then(|| ServiceName {
        namespace: namespace.into(),
        name: name.into(),
    })
}

impl Gateway {
    /// Opens the ports that the rules match on, or else the usual one for their protocol.
    fn serve(&mut self, rules: &VirtualService, hosts: &[SmolStr]) {
        let http = rules
            .http
            .iter()
            .flat_map(|it| &it.matches)
            .map(|it| &it.port);
        let tls = rules
            .tls
            .iter()
            .flat_map(|it| &it.matches)
            .map(|it| &it.port);
        let tcp = rules
            .tcp
            .iter()
            .flat_map(|it| &it.matches)
            .map(|it| &it.port);
        let kinds: [(_, _, _, Vec<&Option<Spanned<u32>>>); 3] = [
            ("http", 80, rules.http.len(), http.collect()),
            ("tls", 443, rules.tls.len(), tls.collect()),
            ("tcp", 31400, rules.tcp.len(), tcp.collect()),
        ];
        for (protocol, usual, count, written) in kinds {
            let numbers = written.into_iter().flatten();
            let mut ports = Vec::from_iter(numbers.filter_map(|it| u16::try_from(it.value).ok()));
            ports.retain(|port| *port != 0);
            if ports.is_empty() && count > 0 {
                ports.push(usual);
            }
            for port in ports.into_iter().filter(|_| !hosts.is_empty()) {
                self.open(port, protocol, hosts);
            }
        }
    }

    fn open(&mut self, port: u16, protocol: &str, hosts: &[SmolStr]) {
        if self.servers.iter().all(|server| server.port != port) {
            self.servers.push(Server {
                port,
                protocol: protocol.into(),
                hosts: Vec::new(),
            });
        }
        for server in self.servers.iter_mut().filter(|it| it.port == port) {
            for host in hosts {
                // A Gateway cannot list an address.
                let is_address = host.parse::<std::net::IpAddr>().is_ok();
                let host = if is_address { "*".into() } else { host.clone() };
                if !server.hosts.contains(&host) {
                    server.hosts.push(host);
                }
            }
        }
    }

    fn written(resource: &Resource) -> Option<Gateway> {
        let Kind::Gateway(spec) = &resource.kind else {
            return None;
        };
        let servers = spec.servers.iter().filter_map(|server| {
            Some(Server {
                port: u16::try_from(server.port.number.value)
                    .ok()
                    .filter(|it| *it != 0)?,
                protocol: server
                    .port
                    .protocol
                    .to_ascii_lowercase()
                    .replace('_', "-")
                    .into(),
                hosts: Vec::new(),
            })
        });
        Some(Gateway {
            id: ServiceName {
                namespace: resource.meta.namespace.clone(),
                name: resource.meta.name.value.clone(),
            },
            selector: listed(&spec.selector),
            servers: servers.collect(),
        })
    }

    /// Istio's own gateways have their usual names and namespace. Any other is beside its Gateway.
    fn pod(&self) -> GatewayPod {
        let label = |key: &str| {
            self.selector
                .iter()
                .find(|(it, _)| it == key)
                .map(|it| &it.1)
        };
        let (own, app) = (label("istio"), label("app"));
        let name = match (own, app) {
            _ if self.selector.is_empty() => format_smolstr!("istio-{INGRESS}"),
            (Some(own), _) if !own.starts_with("istio") => format_smolstr!("istio-{own}"),
            _ => own.or(app).unwrap_or(&self.id.name).clone(),
        };
        let is_usual = matches!(name.strip_prefix("istio-"), Some(INGRESS | EGRESS));
        let is_valid = is_dns_label(&name) && name.starts_with(char::is_alphabetic);
        let mut labels = self.selector.clone();
        if labels.is_empty() {
            labels.push(("istio".into(), INGRESS.into()));
        }
        GatewayPod {
            id: ServiceName {
                namespace: if is_usual {
                    "istio-system".into()
                } else {
                    self.id.namespace.clone()
                },
                name: if is_valid { name } else { "gateway".into() },
            },
            labels,
            ports: Vec::new(),
            targets: Vec::new(),
        }
    }
}

/// None if the input has a gateway pod. Takes the gateways' own Services out of `services`.
pub(super) fn pods(
    resources: &[Rc<Resource>],
    assumed: &[Gateway],
    services: &mut Vec<Service>,
    are_written: bool,
) -> Vec<GatewayPod> {
    let mut pods = Vec::<GatewayPod>::new();
    if resources.iter().any(|resource| is_gateway_pod(resource)) {
        return pods;
    }
    let written = Vec::from_iter(resources.iter().filter_map(|it| Gateway::written(it)));
    for gateway in written.iter().chain(assumed) {
        let new = gateway.pod();
        let is_same = |pod: &GatewayPod| pod.id == new.id || pod.labels == new.labels;
        let place = pods.iter().position(is_same).unwrap_or(pods.len());
        if place == pods.len() {
            pods.push(new);
        }
        pods[place].take_on(gateway);
    }
    for pod in &mut pods {
        let is_own = |service: &Service| {
            service.id == pod.id || pod.labels.iter().all(|it| service.selector.contains(it))
        };
        let own = services
            .iter()
            .position(is_own)
            .map(|at| services.remove(at));
        match own {
            Some(service) if are_written => pod.stand_behind(service),
            _ => pod.open_usual_ports(),
        }
    }
    pods
}

impl GatewayPod {
    fn take_on(&mut self, gateway: &Gateway) {
        self.label(&gateway.selector);
        for server in &gateway.servers {
            self.open(server.port, &server.protocol);
        }
    }

    fn stand_behind(&mut self, service: Service) {
        self.label(&service.selector);
        self.ports.clear();
        (self.id, self.targets) = (service.id, service.targets);
    }

    fn open_usual_ports(&mut self) {
        self.open(80, "http");
        self.open(443, "https");
    }

    fn label(&mut self, labels: &LabelList) {
        for label in labels {
            if self.labels.iter().all(|(key, _)| *key != label.0) {
                self.labels.push(label.clone());
            }
        }
    }

    fn open(&mut self, port: u16, protocol: &str) {
        if self.ports.iter().all(|(number, _)| *number != port) {
            self.ports.push((port, protocol.into()));
        }
    }
}
