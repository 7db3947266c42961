//! Which listeners, or which Service, one of a route's `parentRefs` attaches it to.

use manifest::gateway_api::{FromNamespaces, GROUP, Gateway, Listener, ParentRef, Route, or};
use manifest::{Kind, Meta, Resource, Text};
use smol_str::{SmolStr, format_smolstr};

use super::listeners::{lowered_name, service_hosts};
use super::{Cluster, Fault, at, text};
use crate::host::{covers, is_wildcard};
use crate::scope::routing::MESH_GATEWAY;

/// One host on one listener, or in the mesh. All routes that share a `key` are merged.
pub(super) struct Binding {
    pub key: SmolStr,
    pub gateway: Text,
    pub host: Text,
}

pub(super) struct Attachment {
    /// The hosts of the parent Service, or of a Gateway's Services.
    pub services: Vec<SmolStr>,
    /// What it is attached to, in words, and where that puts its rules.
    pub bound: Result<(String, Vec<Binding>), Fault>,
}

pub(super) struct Applicant<'a> {
    pub resource: &'a Resource,
    pub route: &'a Route<'a>,
    pub cluster: &'a Cluster<'a>,
}

impl Applicant<'_> {
    /// An error says why istiod writes no status for this parent.
    pub fn attach(&self, parent: &ParentRef) -> Result<Attachment, String> {
        let (namespace, name) = (or(&parent.namespace, self.home()), parent.name.as_str());
        match parent.target() {
            (GROUP, "Gateway") => {}
            ("", kind @ "Service") | ("networking.istio.io", kind @ "ServiceEntry") => {
                return Ok(self.to_mesh(parent, kind, namespace));
            }
            (GROUP, "ListenerSet") => return Err("a ListenerSet is not modelled".into()),
            (_, "Service") => return Err("a Service as a parent needs `group: \"\"`".into()),
            (_, "ServiceEntry") => {
                return Err("a ServiceEntry as a parent needs `group: networking.istio.io`".into());
            }
            (group, kind) => {
                return Err(format!(
                    "Istio attaches no route to a {kind} of the group `{group}`"
                ));
            }
        }
        match self.cluster.find(Kind::KUBERNETES_GATEWAY, namespace, name) {
            Some(Resource {
                meta,
                kind: Kind::KubernetesGateway(gateway),
                ..
            }) => {
                if !self.cluster.is_istios(&gateway.class) {
                    return Err(format!(
                        "its class `{}` is not that of Istio's ingress gateways",
                        gateway.class.value
                    ));
                }
                Ok(Attachment {
                    services: service_hosts(meta, gateway, self.cluster.settings),
                    bound: self.to_gateway(parent, meta, gateway),
                })
            }
            _ if self.cluster.find("Gateway", namespace, name).is_some() => Err(format!(
                "{name} is Istio's kind of Gateway, which takes only VirtualServices"
            )),
            _ => Err(format!("the namespace {namespace} has no Gateway {name}")),
        }
    }

    fn home(&self) -> &str {
        &self.resource.meta.namespace
    }

    fn to_mesh(&self, parent: &ParentRef, kind: &str, namespace: &str) -> Attachment {
        let (home, name) = (self.home(), &parent.name);
        let services = match self.cluster.find(kind, namespace, name).map(|it| &it.kind) {
            Some(Kind::ServiceEntry(entry)) => {
                entry.hosts.iter().map(|it| it.value.clone()).collect()
            }
            Some(_) => vec![self.cluster.settings.full_host(name, namespace)],
            None => {
                let cause = format!("the namespace {namespace} has no {kind} {}", name.value);
                return Attachment {
                    services: Vec::new(),
                    bound: Err(Fault::new("NoMatchingParent", name.span, cause)),
                };
            }
        };
        let port = parent
            .port
            .as_ref()
            .map_or(String::new(), |it| format!("/{}", it.value));
        // Unlike a VirtualService's, a route's wildcard covers no service.
        let bindings = services
            .iter()
            .filter(|host| !is_wildcard(host))
            .map(|host| Binding {
                key: format_smolstr!("{home}{port}/{host}"),
                gateway: text(MESH_GATEWAY, parent.span),
                host: at(host.clone(), parent.span),
            });
        let words = match namespace == home {
            true => "the sidecars of all its callers follow this route".to_owned(),
            false => format!("the sidecars of its callers in {home} follow this route"),
        };
        Attachment {
            bound: Ok((words, bindings.collect())),
            services,
        }
    }

    fn to_gateway(
        &self,
        parent: &ParentRef,
        meta: &Meta,
        gateway: &Gateway,
    ) -> Result<(String, Vec<Binding>), Fault> {
        let any = [text("*", parent.span)];
        let hosts = if self.route.hostnames.is_empty() {
            &any
        } else {
            self.route.hostnames
        };
        let (mut names, mut bindings) = (Vec::new(), Vec::new());
        let mut nearest = Fault::new("NoMatchingParent", parent.span, no_listener(parent));
        for listener in gateway.listeners.iter().filter(|it| is_meant(parent, it)) {
            if let Err(fault) = self.admit(parent, &meta.namespace, listener, hosts) {
                if nearest.reason != NOT_ALLOWED {
                    nearest = fault;
                }
                continue;
            }
            names.push(format!("`{}`", listener.name.value));
            let name = format_smolstr!("{}/{}", meta.namespace, lowered_name(meta, listener));
            for host in hosts
                .iter()
                .filter(|host| is_left_to(listener, gateway, host))
            {
                bindings.push(Binding {
                    key: format_smolstr!("{name}/{}", host.value),
                    gateway: at(name.clone(), parent.span),
                    host: host.clone(),
                });
            }
        }
        match names.len() {
            0 => Err(nearest),
            1 => Ok((
                format!("attached to the listener {}", names.concat()),
                bindings,
            )),
            _ => Ok((
                format!("attached to the listeners {}", names.join(", ")),
                bindings,
            )),
        }
    }

    fn admit(
        &self,
        parent: &ParentRef,
        namespace: &str,
        listener: &Listener,
        hosts: &[Text],
    ) -> Result<(), Fault> {
        let (name, served) = (&listener.name.value, or(&listener.hostname, "*"));
        if !hosts.iter().any(|host| overlap(served, host)) {
            let span = hosts.first().map_or(parent.span, |it| it.span);
            let cause = format!(
                "the listener `{name}` serves {served}, and none of the route's `hostnames` fits that"
            );
            return Err(Fault::new("NoMatchingListenerHostname", span, cause));
        }
        let (allowed, home, kind) = (
            listener.allowed_routes.as_ref(),
            self.home(),
            self.resource.kind.name(),
        );
        let from = allowed.and_then(|it| it.namespaces.as_ref());
        let is_welcome = match from.and_then(|it| it.from.as_deref()) {
            None | Some(FromNamespaces::Same) => home == namespace,
            Some(FromNamespaces::All) => true,
            Some(FromNamespaces::Selector) => (from.and_then(|it| it.selector.as_ref()))
                .is_none_or(|it| self.cluster.selects(it, home)),
        };
        let kinds = allowed.map_or(&[][..], |it| &it.kinds);
        let is_listed = kinds.is_empty()
            || kinds
                .iter()
                .any(|it| it.kind.value == kind && or(&it.group, GROUP) == GROUP);
        let cause = if !is_welcome {
            format!(
                "the listener `{name}` takes no routes from the namespace {home}, which its `allowedRoutes` can change"
            )
        } else if !is_listed || !matches!(listener.protocol.as_str(), "HTTP" | "HTTPS") {
            format!("the listener `{name}` takes no {kind}")
        } else {
            return Ok(());
        };
        Err(Fault::new(NOT_ALLOWED, parent.span, cause))
    }
}

const NOT_ALLOWED: &str = "NotAllowedByListeners";

fn is_meant(parent: &ParentRef, listener: &Listener) -> bool {
    parent
        .port
        .as_ref()
        .is_none_or(|it| it.value == listener.port.value)
        && parent
            .section
            .as_ref()
            .is_none_or(|it| it.value == listener.name.value)
}

fn no_listener(parent: &ParentRef) -> String {
    let named = parent
        .section
        .as_ref()
        .map(|it| format!(" named `{}`", it.value));
    let port = parent
        .port
        .as_ref()
        .map(|it| format!(" on port {}", it.value));
    format!(
        "the Gateway has no listener{}{}",
        named.unwrap_or_default(),
        port.unwrap_or_default()
    )
}

fn overlap(one: &str, other: &str) -> bool {
    covers(one, other) || covers(other, one)
}

/// A wildcard listener leaves a host to a more specific one on its port.
fn is_left_to(listener: &Listener, gateway: &Gateway, host: &str) -> bool {
    let own = or(&listener.hostname, "");
    if !own.is_empty() && !is_wildcard(own) {
        return true;
    }
    let takes_it = |rival: &Listener| {
        let theirs = or(&rival.hostname, "");
        (rival.port.value, &rival.protocol.value) == (listener.port.value, &listener.protocol.value)
            && theirs != own
            && theirs.len() >= own.len()
            && covers(theirs, host)
    };
    (own.is_empty() || overlap(own, host)) && !gateway.listeners.iter().any(takes_it)
}
