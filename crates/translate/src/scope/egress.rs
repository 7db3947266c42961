//! A Sidecar's `egress` listeners, and the hosts that each imports.

use foldhash::HashMap;
use manifest::{EgressListener, Sidecar, SidecarPort};
use smol_str::SmolStr;

use crate::host::{self, HostIndex};
use crate::mesh::span_of;
use crate::scope::routing::Routing;
use crate::{Reason, Service};

const ANY_NAMESPACE: &str = "*";

pub(crate) struct Egress<'a> {
    /// `None` stands for `hosts: ["*/*"]`, which is the default.
    pub listener: Option<&'a EgressListener>,
    /// In the order of their hosts. With a port, those that have it.
    pub services: Vec<&'a Service>,
    by_namespace: HashMap<SmolStr, Imports<'a>>,
}

/// The hosts that are imported from one namespace.
#[derive(Default)]
struct Imports<'a> {
    written: Vec<&'a str>,
    index: HostIndex,
}

pub(super) fn listeners<'a>(sidecar: Option<&'a Sidecar>, home: &str) -> Vec<Egress<'a>> {
    let written = sidecar.map_or(&[][..], |sidecar| &sidecar.egress);
    if written.is_empty() {
        return vec![Egress::new(None, home)];
    }
    (written.iter().map(|one| Egress::new(Some(one), home))).collect()
}

/// The reason to give if no listener `imports` something.
pub(super) fn bar(egress: &[Egress], imports: &dyn Fn(&Egress) -> bool) -> Option<Reason> {
    if egress.iter().any(imports) {
        return None;
    }
    egress.last()?.outside()
}

impl<'a> Egress<'a> {
    fn new(listener: Option<&'a EgressListener>, home: &str) -> Self {
        let mut by_namespace = HashMap::<_, Imports>::default();
        for entry in listener.iter().flat_map(|listener| &listener.hosts) {
            let (namespace, host) = entry.split_once('/').unwrap_or_default();
            let namespace = if namespace == "." { home } else { namespace };
            let imports = by_namespace.entry(namespace.into()).or_default();
            imports.index.insert(host, (0, imports.written.len()));
            imports.written.push(host);
        }
        Egress {
            listener,
            services: Vec::new(),
            by_namespace,
        }
    }

    pub fn port(&self) -> Option<&'a SidecarPort> {
        self.listener?.port.as_ref()
    }

    /// The one port of its services that it imports.
    pub fn only_port(&self) -> Option<u16> {
        let port = self.port().filter(|port| !port.is_http_proxy())?;
        Some(port.port()).filter(|number| *number != 0)
    }

    /// Why the VirtualService has no say on this listener.
    pub fn bars(&self, routing: &Routing) -> Option<Reason> {
        let outside = || self.outside().filter(|_| !self.imports_routing(routing));
        routing.barred.clone().or_else(outside)
    }

    /// The ExternalName Services that lead to `service` here. istiod looks for their hosts among
    /// the entries that import `service`, whichever namespace they are in themselves.
    pub fn aliases(&self, service: &'a Service) -> Vec<&'a Service> {
        let imports = self.importing(service);
        let aliases = service.aliases.iter().map(|alias| &**alias);
        (aliases.filter(|alias| imports.is_none_or(|imports| imports.covers(&alias.host))))
            .collect()
    }

    pub fn imports_service(&self, service: &Service) -> bool {
        (self.listener.is_none() || self.importing(service).is_some())
            && self
                .only_port()
                .is_none_or(|number| service.ports.iter().any(|port| port.number == number))
    }

    /// One host is enough to import all its rules, and a wildcard need only overlap.
    pub fn imports_routing(&self, routing: &Routing) -> bool {
        let mut lists = self.lists(&routing.id.namespace);
        self.listener.is_none()
            || lists.any(|imports| routing.hosts.iter().any(|host| imports.overlaps(host)))
    }

    fn importing(&self, service: &Service) -> Option<&Imports<'a>> {
        self.lists(&service.namespace)
            .find(|imports| imports.covers(&service.host))
    }

    fn lists(&self, namespace: &str) -> impl Iterator<Item = &Imports<'a>> {
        let lists = [namespace, ANY_NAMESPACE].map(|name| self.by_namespace.get(name));
        lists.into_iter().flatten()
    }

    fn outside(&self) -> Option<Reason> {
        let hosts = span_of(&self.listener?.hosts)?;
        Some(Reason::OutsideSidecar { hosts })
    }
}

impl Imports<'_> {
    fn covers(&self, host: &str) -> bool {
        !self.index.covering(host).is_empty()
    }

    fn overlaps(&self, host: &str) -> bool {
        let covers_one = || self.written.iter().any(|one| host::covers(host, one));
        self.covers(host) || (host::is_wildcard(host) && covers_one())
    }
}
