//! The Gateways that routes name, and the pod and Service that Istio deploys for a Gateway.

use std::rc::Rc;

use foldhash::HashSet;
use manifest::gateway_api::{Backend, GROUP, ParentRef, or};
use manifest::{Kind, Resource};
use smol_str::{SmolStr, format_smolstr};

use super::yaml::{flow, proxy_pod, scalar};
use super::{LabelList, ServiceName, is_dns_label, listed};
use crate::Settings;
use crate::gateway_api::{is_deployed_by_istio, served_by_istio, service_hosts};

const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";

/// The names and ports of the Services that a route is attached to or sends to.
pub(super) fn named_services(
    resource: &Resource,
    settings: &Settings,
) -> Vec<(SmolStr, Option<u32>)> {
    let Some(route) = resource.kind.route() else {
        return Vec::new();
    };
    let home = resource.meta.namespace.as_str();
    let mut named = Vec::new();
    for parent in route
        .parents
        .iter()
        .filter(|it| it.target() == ("", "Service"))
    {
        named.push((
            settings.full_host(&parent.name, or(&parent.namespace, home)),
            parent.port.as_deref().copied(),
        ));
    }
    let mut add = |backend: &Backend| {
        if backend.group_and_kind() == ("", "Service") && !backend.name.contains('.') {
            named.push((
                settings.full_host(&backend.name, or(&backend.namespace, home)),
                backend.port.as_deref().copied(),
            ));
        }
    };
    for rule in &route.rules {
        rule.backends.iter().for_each(|it| add(&it.target()));
        rule.filters
            .iter()
            .flat_map(|it| &it.mirror)
            .for_each(|it| add(&it.backend));
    }
    named
}

struct Listener {
    name: SmolStr,
    port: u32,
    has_tls: bool,
    hostname: Option<SmolStr>,
}

struct Gateway<'a> {
    namespace: &'a str,
    name: &'a str,
    listeners: Vec<Listener>,
}

/// A gateway's pod and Service.
struct Deployment<'a> {
    service: ServiceName,
    gateway: &'a str,
    labels: LabelList,
    ports: Vec<u32>,
}

pub(super) fn documents(resources: &[Rc<Resource>], settings: &Settings) -> Vec<String> {
    let mut deployments = written(resources, settings);
    let mut documents = Vec::new();
    if !resources
        .iter()
        .any(|it| matches!(it.kind, Kind::KubernetesGateway(_)))
    {
        for gateway in missing(resources) {
            documents.push(gateway.yaml());
            let service = ServiceName::of_host(
                &format!("{}-istio", gateway.name),
                gateway.namespace,
                settings,
            );
            deployments.extend(service.map(|service| Deployment {
                service,
                gateway: gateway.name,
                labels: vec![(GATEWAY_NAME.into(), gateway.name.into())],
                ports: gateway.listeners.iter().map(|it| it.port).collect(),
            }));
        }
    }
    let mut taken = HashSet::default();
    for resource in resources
        .iter()
        .filter(|it| !deployments.is_empty() && matches!(it.kind, Kind::Service(_)))
    {
        taken.insert([
            resource.meta.namespace.clone(),
            resource.meta.name.value.clone(),
        ]);
    }
    deployments.retain(|it| taken.insert([it.service.namespace.clone(), it.service.name.clone()]));
    documents.extend(deployments.iter().map(Deployment::yaml));
    documents
}

fn written<'a>(resources: &'a [Rc<Resource>], settings: &Settings) -> Vec<Deployment<'a>> {
    let mut deployments = Vec::<Deployment>::new();
    for resource in resources {
        let (meta, Kind::KubernetesGateway(spec)) = (&resource.meta, &resource.kind) else {
            continue;
        };
        let hosts = service_hosts(meta, spec, settings);
        let service = hosts
            .first()
            .and_then(|host| ServiceName::of_host(host, &meta.namespace, settings));
        let Some(service) = service.filter(|_| served_by_istio(&spec.class, resources)) else {
            continue;
        };
        let ports = spec.listeners.iter().map(|it| it.port.value);
        if let Some(shared) = deployments.iter_mut().find(|it| it.service == service) {
            shared.ports.extend(ports);
            continue;
        }
        let own = spec
            .infrastructure
            .as_ref()
            .filter(|_| is_deployed_by_istio(spec));
        let mut labels = listed(own.map_or(&meta.labels, |it| &it.labels));
        labels.retain(|(key, _)| key != GATEWAY_NAME);
        labels.push((GATEWAY_NAME.into(), meta.name.value.clone()));
        deployments.push(Deployment {
            service,
            gateway: &meta.name,
            labels,
            ports: ports.collect(),
        });
    }
    deployments
}

fn missing(resources: &[Rc<Resource>]) -> Vec<Gateway<'_>> {
    let mut gateways = Vec::<Gateway>::new();
    for resource in resources {
        let Some(route) = resource.kind.route() else {
            continue;
        };
        for parent in route
            .parents
            .iter()
            .filter(|it| it.target() == (GROUP, "Gateway") && is_dns_label(&it.name))
        {
            let (namespace, name) = (
                or(&parent.namespace, &resource.meta.namespace),
                parent.name.as_str(),
            );
            let known = gateways
                .iter()
                .position(|it| (it.namespace, it.name) == (namespace, name));
            let place = known.unwrap_or_else(|| {
                gateways.push(Gateway {
                    namespace,
                    name,
                    listeners: Vec::new(),
                });
                gateways.len() - 1
            });
            gateways[place].listen_for(parent, route.hostnames.first().map(|it| it.value.clone()));
        }
    }
    gateways
}

impl Gateway<'_> {
    fn listen_for(&mut self, parent: &ParentRef, host: Option<SmolStr>) {
        let (section, wanted) = (parent.section.as_deref(), parent.port.as_deref().copied());
        let serves = |it: &Listener| {
            section.map_or(wanted.is_none_or(|port| port == it.port), |name| {
                *name == it.name
            })
        };
        if self.listeners.iter().any(serves) {
            return;
        }
        let has_tls = wanted == Some(443) || section.is_some_and(|name| name.contains("https"));
        let mut port = wanted.unwrap_or(if has_tls { 443 } else { 80 });
        // Two listeners on one port must differ in their hostnames.
        let hostname = host.filter(|_| self.listeners.iter().any(|it| it.port == port));
        while self
            .listeners
            .iter()
            .any(|it| it.port == port && it.hostname == hostname)
        {
            port = port.max(8079) + 1;
        }
        let name = section
            .cloned()
            .unwrap_or_else(|| format_smolstr!("port-{port}"));
        self.listeners.push(Listener {
            name,
            port,
            has_tls,
            hostname,
        });
    }

    fn yaml(&self) -> String {
        let (name, namespace) = (scalar(self.name), scalar(self.namespace));
        let mut yaml = format!(
            "\
# A route names this Gateway, and the input has none.
apiVersion: {GROUP}/v1
kind: Gateway
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  gatewayClassName: istio
  listeners:
"
        );
        for Listener {
            name,
            port,
            has_tls,
            hostname,
        } in &self.listeners
        {
            yaml += &format!("    - name: {}\n      port: {port}\n", scalar(name));
            if let Some(hostname) = hostname {
                yaml += &format!("      hostname: \"{hostname}\"\n");
            }
            yaml += match has_tls {
                true => {
                    "      protocol: HTTPS\n      tls: {certificateRefs: [{name: certificate}]}\n"
                }
                false => "      protocol: HTTP\n",
            };
            yaml += "      allowedRoutes: {namespaces: {from: All}}\n";
        }
        yaml
    }
}

impl Deployment<'_> {
    fn yaml(&self) -> String {
        let (name, namespace) = (scalar(&self.service.name), scalar(&self.service.namespace));
        let (gateway, labels) = (scalar(self.gateway), flow(&self.labels));
        let pod = proxy_pod(&self.service.name, &self.service.namespace, &labels, "");
        let mut ports = String::new();
        for (index, port) in self.ports.iter().enumerate() {
            if !self.ports[..index].contains(port) {
                ports += &format!("    - {{name: port-{port}, port: {port}}}\n");
            }
        }
        format!(
            "\
# Istio deploys this Service and its pod for the Gateway {gateway}.
apiVersion: v1
kind: Service
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  type: LoadBalancer
  selector: {{{GATEWAY_NAME}: {gateway}}}
  ports:
{ports}---
{pod}"
        )
    }
}
