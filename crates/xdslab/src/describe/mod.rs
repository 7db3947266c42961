//! A pod in a few lines, as `istioctl x describe pod` gives them. Like istioctl, it reads which
//! rules apply from a proxy's configuration. Not a stable interface.

mod applied;
mod conditions;
pub(crate) mod names;
mod patches;
mod routes;
mod subsets;
mod tls;

use manifest::Resource;
use serde::{Deserialize, Serialize};
use source::Span;
use translate::{ClusterName, Pod, Port, Protocol, ProtocolSource, Role, Service, Translation};
use xds::Node;

use crate::config::text;
use crate::explain::Lines;
use crate::lab::pod_name;
use crate::{Lab, LabError};

/// One line of a description. It is about the nearest line above it that is less deep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    pub depth: u8,
    pub text: String,
    /// The YAML that makes it so.
    pub lines: Option<Lines>,
}

impl Lab {
    /// The pod of this name, or else the scenario's sender.
    #[doc(hidden)]
    pub fn describe(&self, pod: Option<&str>) -> Result<Vec<Fact>, LabError> {
        let pod = self.pod(pod)?;
        let mut sheet = Sheet {
            lab: self,
            pod: &pod,
            facts: Vec::new(),
        };
        sheet.membership();
        sheet.services();
        sheet.conditions();
        Ok(sheet.facts)
    }
}

struct Sheet<'a> {
    lab: &'a Lab,
    pod: &'a Pod,
    facts: Vec<Fact>,
}

impl<'a> Sheet<'a> {
    fn say(&mut self, depth: u8, span: Option<Span>, text: String) {
        let lines = span.and_then(|span| self.lab.lines(span));
        self.facts.push(Fact { depth, text, lines });
    }

    /// The resource of this kind that a node's metadata credits.
    fn credited(&self, kind: &str, node: &Node) -> Option<&'a Resource> {
        let (namespace, name) = crate::config::credit(node)?;
        // Several HTTPRoutes are merged under one made-up name, so only the origin tells.
        self.resource(kind, namespace, name).or_else(|| {
            let (origin, all) = (node.origin.span()?, &self.lab.input.contents.resources);
            all.iter()
                .map(|it| &**it)
                .find(|it| it.span.contains(origin))
        })
    }

    fn resource(&self, kind: &str, namespace: &str, name: &str) -> Option<&'a Resource> {
        let mut all = self.lab.input.contents.resources.iter().map(|it| &**it);
        all.rfind(|it| {
            it.meta.name.value == name && it.meta.namespace == namespace && it.kind.name() == kind
        })
    }

    fn membership(&mut self) {
        let pod = self.pod;
        let settings = self.lab.network.mesh().settings();
        let readiness = if pod.ready { "" } else { ", not ready" };
        self.say(
            0,
            Some(pod.span),
            format!("Pod {} at {}{readiness}", pod_name(pod), pod.ip),
        );
        let role = match pod.role {
            Role::Sidecar => format!("In the mesh, with a sidecar, as {}", pod.identity(settings)),
            Role::Gateway => format!("In the mesh, as a gateway, as {}", pod.identity(settings)),
            Role::Plain => {
                "Not in the mesh: it has no sidecar, so no rule applies to its own requests"
                    .to_owned()
            }
        };
        self.say(1, None, role);
        for resource in self.lab.network.mesh().access_policies(pod) {
            let text = format!("{} applies to the requests that it gets", title(resource));
            self.say(1, Some(resource.meta.name.span), text);
        }
    }

    fn services(&mut self) {
        let (lab, pod) = (self.lab, self.pod);
        let mesh = lab.network.mesh();
        let selects = |service: &Service| service.pods.iter().any(|it| **it == *pod);
        let services: Vec<_> = mesh.services().filter(|it| selects(it)).collect();
        if services.is_empty() {
            return self.say(
                1,
                None,
                "No Service selects it, so it can be reached only by its address".to_owned(),
            );
        }
        let sender = lab.pod(None).ok();
        let others = sender.iter().chain(mesh.pods()).map(|it| &**it);
        let viewer = std::iter::once(pod)
            .chain(others)
            .find(|it| it.has_sidecar());
        if let Some(viewer) = viewer.filter(|viewer| *viewer != pod) {
            self.say(
                1,
                None,
                format!("The rules below are those that {} sees", pod_name(viewer)),
            );
        }
        let seen = viewer.map(|viewer| lab.network.translation(viewer));
        let own = pod.has_proxy().then(|| lab.network.translation(pod));
        for service in services {
            self.say(
                0,
                Some(service.id.span),
                format!("{}, at {}", service.id, service.host),
            );
            for port in &service.ports {
                let target = self.port(service, port);
                if let Some((own, target)) = own.as_ref().zip(target) {
                    tls::of_server(self, &own.snapshot, target);
                }
                if let Some(cluster) = seen.as_ref().and_then(|seen| cluster(seen, service, port)) {
                    tls::of_clients(self, cluster, target);
                }
            }
            if let Some(seen) = &seen {
                self.rules(service, seen);
            }
        }
    }

    /// Returns the pod's own port, if a sidecar would carry traffic to it.
    fn port(&mut self, service: &Service, port: &Port) -> Option<u16> {
        let target = match &port.target {
            manifest::PortRef::Number(number) => Ok(*number),
            manifest::PortRef::Name(name) => {
                let mut declared = self.pod.ports.iter();
                let found =
                    declared.find(|it| it.name.as_ref().is_some_and(|it| it.value == *name));
                found.map(|it| it.container_port.value).ok_or(name)
            }
        };
        let leads = match target {
            Ok(number) => format!("leads to the pod's port {number}"),
            Err(name) => format!("does not reach this pod, which has no port named `{name}`"),
        };
        self.say(1, Some(port.span), format!("Port {} {leads}", port.number));
        self.say(2, Some(port.protocol_source.span), protocol(port));
        target
            .ok()
            .filter(|_| service.port(port.number) == Some(port))
    }

    fn rules(&mut self, service: &Service, seen: &Translation) {
        let mut clusters = service
            .ports
            .iter()
            .filter_map(|port| cluster(seen, service, port));
        let Some(cluster) = clusters.next() else {
            return self.say(
                1,
                None,
                "That proxy has no cluster for this Service, so it knows no rules for it"
                    .to_owned(),
            );
        };
        let own_subsets = subsets::describe(self, cluster, &seen.fates);
        routes::describe(self, service, &own_subsets, seen);
    }
}

fn cluster<'a>(seen: &'a Translation, service: &Service, port: &Port) -> Option<&'a Node> {
    let name = ClusterName {
        host: service.host.clone(),
        port: port.number,
        subset: "".into(),
    };
    let name = name.to_string();
    let mut clusters = seen.snapshot.clusters.iter();
    clusters.find(|it| port.protocol != Protocol::Udp && text(it, "name") == name)
}

fn title(Resource { meta, kind, .. }: &Resource) -> String {
    let slash = if meta.namespace.is_empty() { "" } else { "/" };
    format!(
        "{} {}{slash}{}",
        kind.name(),
        meta.namespace,
        meta.name.value
    )
}

fn protocol(port: &Port) -> String {
    let protocol = match port.protocol {
        Protocol::Http => "HTTP",
        Protocol::Http2 => "HTTP/2 or gRPC",
        Protocol::Tls => "TLS, which sidecars do not read",
        Protocol::Tcp => "TCP",
        Protocol::Udp => "UDP, which bypasses sidecars",
        Protocol::Sniffed => "detected on each connection",
    };
    let cause = match port.protocol_source.value {
        ProtocolSource::Field => "as its `protocol` says".to_owned(),
        ProtocolSource::AppProtocol => "as its `appProtocol` says".to_owned(),
        ProtocolSource::Name => format!("as its name `{}` says", port.name),
        ProtocolSource::Number => "since on this port the server usually speaks first".to_owned(),
        ProtocolSource::Undeclared => "since the port declares none that Istio knows".to_owned(),
    };
    format!("Protocol: {protocol}, {cause}")
}
