//! Which VirtualServices are bound to a pod's Gateways, and why the others, or their hosts, are not.

use foldhash::{HashMap, HashSet};
use manifest::Text;
use smol_str::{SmolStr, format_smolstr};
use source::Span;

use super::servers::Server;
use crate::mesh::span_of;
use crate::scope::routing::{MESH_GATEWAY, full_gateway};
use crate::scope::{Routing, Scope};
use crate::{Fate, Mesh, Outcome, Part, Reason};

pub(super) struct Bindings<'a> {
    /// In order of precedence, by the Gateway's `namespace/name`.
    by_gateway: HashMap<SmolStr, Vec<&'a Routing<'a>>>,
    bound: Vec<&'a Routing<'a>>,
    /// Those that this pod ignores.
    pub unbound: Vec<(&'a Routing<'a>, Reason)>,
    /// The hosts and the `tcp` and `tls` rules that are in use somewhere.
    used: HashSet<Span>,
    /// Why a server passed one over.
    missed: HashMap<Span, Reason>,
}

impl<'a> Bindings<'a> {
    pub fn new(mesh: &Mesh, scope: &'a Scope, servers: &[Server], fates: &mut Vec<Fate>) -> Self {
        let mut bindings = Bindings {
            by_gateway: HashMap::default(),
            bound: Vec::new(),
            unbound: Vec::new(),
            used: HashSet::default(),
            missed: HashMap::default(),
        };
        for server in servers {
            (bindings.by_gateway).insert(server.gateway_name.clone(), Vec::new());
        }
        let ids = mesh.gateways().map(|gateway| gateway.config.id);
        let known = ids.map(|id| format_smolstr!("{}/{}", id.namespace, id.istio_name()));
        let known = known.collect();
        for routing in &scope.routings {
            let outcome = match bindings.bind(routing, &known) {
                Ok(()) => Outcome::Merged(routing.id.clone()),
                Err(reason) => {
                    fates.push(routing.id.fate(Outcome::LeftOut(reason.clone())));
                    bindings.unbound.push((routing, reason));
                    continue;
                }
            };
            let mut told = HashSet::from_iter([routing.id.span]);
            let delegates = routing.http.iter().filter_map(|it| it.delegate.as_ref());
            let delegates = delegates.filter(|delegate| told.insert(delegate.span));
            fates.extend(delegates.map(|delegate| delegate.fate(outcome.clone())));
        }
        bindings
    }

    fn bind(&mut self, routing: &'a Routing, known: &HashSet<SmolStr>) -> Result<(), Reason> {
        let (written, home) = (&routing.spec.gateways, &routing.id.namespace);
        let gateways = span_of(written).ok_or(Reason::NoGateways)?;
        let mut names = Vec::new();
        let mut missed = Reason::OtherGateways { gateways };
        for entry in written.iter().filter(|entry| entry.value != MESH_GATEWAY) {
            let name = full_gateway(entry, home);
            if self.by_gateway.contains_key(&name) {
                names.push(name);
            } else if !known.contains(&name) {
                let entry = entry.span;
                missed = Reason::UnknownGateway { name, entry };
            } else if matches!(missed, Reason::OtherGateways { .. }) {
                let entry = entry.span;
                missed = Reason::IdleGateway { name, entry };
            }
        }
        if names.is_empty() {
            return Err(missed);
        }
        routing.barred.clone().map_or(Ok(()), Err)?;
        for name in names {
            self.by_gateway.entry(name).or_default().push(routing);
        }
        self.bound.push(routing);
        Ok(())
    }

    pub fn of(&self, server: &Server) -> Vec<&'a Routing<'a>> {
        let routings = self.by_gateway.get(&server.gateway_name);
        routings.cloned().unwrap_or_default()
    }

    pub fn put_to_use(&mut self, part: Span) {
        self.used.insert(part);
    }

    /// A rule for another port is the least telling of reasons.
    pub fn pass_over(&mut self, part: Span, reason: Reason) {
        let known = self.missed.entry(part).or_insert_with(|| reason.clone());
        if matches!(known, Reason::OtherPort { .. }) {
            *known = reason;
        }
    }

    /// Tells what became of the hosts, and the `tcp` and `tls` rules, of those that are bound.
    pub fn finish(self, servers: &[Server], fates: &mut Vec<Fate>) {
        for routing in &self.bound {
            for host in (routing.hosts.iter()).filter(|host| !self.used.contains(&host.span)) {
                let missed = self.missed.get(&host.span).cloned();
                let reason = missed.unwrap_or_else(|| unserved(host, routing, servers));
                let part = Part::Host(host.value.clone());
                fates.push((routing.id).fate_of(part, host.span, Outcome::LeftOut(reason)));
            }
            for (index, rule) in routing.spec.tls.iter().enumerate() {
                fates.push(self.fate(routing, Part::TlsRule(index), rule.span));
            }
            for (index, rule) in routing.spec.tcp.iter().enumerate() {
                fates.push(self.fate(routing, Part::TcpRule(index), rule.span));
            }
        }
    }

    fn fate(&self, routing: &Routing, part: Part, span: Span) -> Fate {
        let outcome = match self.missed.get(&span) {
            _ if self.used.contains(&span) => Outcome::Applied,
            Some(reason) => Outcome::LeftOut(reason.clone()),
            None => Outcome::LeftOut(Reason::NoServerForRule),
        };
        routing.id.fate_of(part, span, outcome)
    }
}

/// Why no server has put a host to use, from the server that came closest.
fn unserved(host: &Text, routing: &Routing, servers: &[Server]) -> Reason {
    let names = routing.spec.gateways.iter();
    let names = Vec::from_iter(names.map(|name| full_gateway(name, &routing.id.namespace)));
    let mut closest = None;
    for server in servers.iter().filter(|it| names.contains(&it.gateway_name)) {
        for entry in (server.hosts.iter()).filter(|entry| entry.meet(host).is_some()) {
            if entry.is_open_to(routing) {
                let port = server.spec.port.span;
                return Reason::OtherProtocol { port };
            }
            let host = entry.name.span;
            closest = Some(Reason::NamespaceNotAdmitted { host });
        }
        let listed = || {
            Some(Reason::HostNotAdmitted {
                hosts: span_of(&server.spec.hosts)?,
            })
        };
        closest = closest.or_else(listed);
    }
    closest.unwrap_or(Reason::HostNotAdmitted { hosts: host.span })
}
