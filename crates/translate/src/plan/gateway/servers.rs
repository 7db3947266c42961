//! The servers of a pod's Gateways: which port each opens, and which lose to an older one.

use foldhash::HashMap;
use manifest::{GatewayServer, GatewayTls, GatewayTlsMode};
use smol_str::{SmolStr, format_smolstr};
use source::Span;

use super::server_hosts::{self, ServerHost};
use crate::mesh::{Dialect, protocol};
use crate::plan::listeners::Opening;
use crate::{Fate, Mesh, Outcome, Part, Pod, Protocol, Reason, ResourceId};

pub(super) struct Server<'a> {
    pub gateway: ResourceId,
    /// As VirtualServices name the Gateway: `namespace/name`.
    pub gateway_name: SmolStr,
    pub spec: &'a GatewayServer,
    index: usize,
    pub hosts: Vec<ServerHost>,
    /// The port as written, which is the Service's.
    pub opening: Opening,
    pub pod_port: u16,
    pub duty: Duty,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Duty {
    /// Shares its port's one route configuration.
    Http,
    /// Ends TLS, and has a route configuration of its own.
    Https,
    /// Follows one `tcp` rule, perhaps after ending TLS.
    Tcp,
    /// Reads only the server name.
    Passthrough,
}

/// Those that stand, oldest first. Their own fates are told once their listeners are known.
pub(super) fn open<'a>(mesh: &'a Mesh, proxy: &Pod, fates: &mut Vec<Fate>) -> Vec<Server<'a>> {
    let (targets, mut taken) = (mesh.targets(proxy), Taken::default());
    let mut servers = Vec::new();
    for gateway in mesh.gateways() {
        let id = &gateway.config.id;
        if let Some(reason) = gateway.passes_over(proxy, &targets) {
            fates.push(id.fate(Outcome::LeftOut(reason)));
            continue;
        }
        fates.push(id.fate(Outcome::Applied));
        for (index, spec) in gateway.config.spec.servers.iter().enumerate() {
            let pod_ports = gateway.pod_ports(opening(spec).number, &targets);
            if pod_ports.is_empty() {
                let port = spec.port.number.span;
                let server = Server::new(id, index, spec, opening(spec).number);
                fates.push(server.fate(Outcome::LeftOut(Reason::PortNotOnService { port })));
            }
            for pod_port in pod_ports {
                let server = Server::new(id, index, spec, pod_port);
                match taken.take(&server) {
                    Ok(()) => servers.push(server),
                    Err(reason) => fates.push(server.fate(Outcome::LeftOut(reason))),
                }
            }
        }
    }
    servers
}

fn opening(GatewayServer { port, .. }: &GatewayServer) -> Opening {
    let declared = protocol::named(&port.protocol);
    let (protocol, dialect) = declared.unwrap_or((Protocol::Tcp, Dialect::Ordinary));
    Opening {
        number: u16::try_from(port.number.value).unwrap_or_default(),
        protocol,
        dialect,
        span: port.span,
        address: None,
        bound: true,
    }
}

impl<'a> Server<'a> {
    fn new(gateway: &ResourceId, index: usize, spec: &'a GatewayServer, pod_port: u16) -> Self {
        let opening = opening(spec);
        let duty = match &spec.tls {
            _ if opening.protocol.may_be_http() => Duty::Http,
            Some(tls) if tls.passes_through() => Duty::Passthrough,
            Some(_) if spec.port.protocol.eq_ignore_ascii_case("https") => Duty::Https,
            _ => Duty::Tcp,
        };
        Server {
            gateway: gateway.clone(),
            gateway_name: format_smolstr!("{}/{}", gateway.namespace, gateway.istio_name()),
            hosts: server_hosts::read(&spec.hosts, &gateway.namespace),
            spec,
            index,
            opening,
            pod_port,
            duty,
        }
    }

    /// Empty for all addresses.
    pub fn bind(&self) -> &'a str {
        self.spec.bind.as_ref().map_or("", |bind| bind)
    }

    /// On an HTTP server, `tls` only says whether to redirect.
    pub fn tls(&self) -> Option<&'a GatewayTls> {
        self.spec.tls.as_deref().filter(|_| self.duty != Duty::Http)
    }

    pub fn relays(&self) -> bool {
        let mode = self.tls().map(GatewayTls::effective_mode);
        mode == Some(GatewayTlsMode::AutoPassthrough)
    }

    /// The line that sends plain HTTP to HTTPS.
    pub fn redirect(&self) -> Option<Span> {
        let wish = self.spec.tls.as_ref()?.https_redirect.as_ref()?;
        wish.value.then_some(wish.span)
    }

    /// The name of its route configuration, if it reads HTTP.
    pub fn table(&self) -> Option<SmolStr> {
        let (bind, port) = (self.bind(), &self.spec.port);
        let dot = if bind.is_empty() { "" } else { "." };
        match self.duty {
            Duty::Http => Some(format_smolstr!("http.{}{dot}{bind}", self.pod_port)),
            Duty::Https => Some(format_smolstr!(
                "https.{}.{}.{}.{}{dot}{bind}",
                port.number.value,
                port.name.value,
                self.gateway.istio_name(),
                self.gateway.namespace
            )),
            Duty::Tcp | Duty::Passthrough => None,
        }
    }

    pub fn fate(&self, outcome: Outcome) -> Fate {
        let (index, pod_port) = (self.index, self.pod_port);
        (self.gateway).fate_of(Part::Server { index, pod_port }, self.spec.span, outcome)
    }
}

/// What older servers hold, on each port and address.
#[derive(Default)]
struct Taken<'a> {
    /// Without TLS nothing tells connections apart, so such a server has the whole port.
    plain: HashMap<(u16, &'a str), (Duty, Span)>,
    names: Names<'a>,
}

impl<'a> Taken<'a> {
    fn take(&mut self, server: &Server<'a>) -> Result<(), Reason> {
        if server.spec.tls.is_some() {
            let hosts = Vec::from_iter(server.hosts.iter().map(ServerHost::qualified));
            let first = self.names.take(server, &hosts);
            first.map_err(|first| Reason::RepeatedHost { first })?;
        }
        let place = (server.pod_port, server.bind());
        match self.plain.get(&place) {
            Some((Duty::Http, _)) if server.duty == Duty::Http => {}
            Some(&(_, by)) => return Err(Reason::PortTaken { by }),
            None if server.tls().is_some() => {}
            None => drop((self.plain).insert(place, (server.duty, server.spec.port.span))),
        }
        Ok(())
    }
}

/// The server names that are spoken for, on each port and address.
#[derive(Default)]
pub(super) struct Names<'a>(HashMap<(u16, &'a str, SmolStr), Span>);

impl<'a> Names<'a> {
    /// Takes all or none. The error is where one of them was first written.
    pub fn take(&mut self, server: &Server<'a>, names: &[manifest::Text]) -> Result<(), Span> {
        let key = |name: &manifest::Text| (server.pod_port, server.bind(), name.value.clone());
        if let Some(first) = names.iter().find_map(|name| self.0.get(&key(name))) {
            return Err(*first);
        }
        (self.0).extend(names.iter().map(|name| (key(name), name.span)));
        Ok(())
    }
}
