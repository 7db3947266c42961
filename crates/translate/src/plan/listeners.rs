//! Which addresses get an outbound listener, and what each does with a connection.

mod chain;
mod conflict;
mod egress;
pub(super) mod forward;
mod planner;
mod streams;
mod verdicts;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use smol_str::{SmolStr, format_smolstr};
use source::{Order, Span};

pub(crate) use self::chain::{Action, Chain, Condition};
pub(crate) use self::forward::{Forward, Upstreams};
use self::planner::Planner;
use crate::mesh::Dialect;
use crate::scope::Scope;
use crate::scope::routing::{export_list, is_public};
use crate::{Fate, Port, Protocol, Service};

const ANYWHERE: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

pub(crate) struct Listener {
    pub address: SocketAddr,
    /// The first service port that called for it.
    pub origin: Span,
    pub chains: Vec<Chain>,
    /// The app connects to it directly, rather than through the capture listener.
    pub bound: bool,
    /// What its chains take, together.
    speaks: (Family, Dialect),
    /// A Sidecar's egress listener made it, so later ones leave it alone.
    sealed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Http,
    Bytes,
    Both,
}

/// Names a route configuration.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TableId {
    pub port: u16,
    /// The one host that it serves, if it is not for the whole port.
    pub host: Option<SmolStr>,
}

impl TableId {
    pub fn name(&self) -> SmolStr {
        match &self.host {
            Some(host) => format_smolstr!("{host}:{}", self.port),
            None => format_smolstr!("{}", self.port),
        }
    }
}

impl Listener {
    pub fn table(&self) -> Option<&TableId> {
        self.chains.iter().find_map(|chain| match &chain.action {
            Action::Route(table, _) => Some(table),
            Action::Forward(_) => None,
        })
    }
}

/// A port to listen on, as a service or a Sidecar's egress listener declares it.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub number: u16,
    pub protocol: Protocol,
    pub dialect: Dialect,
    pub span: Span,
    /// Without one, the protocol and the service decide.
    pub address: Option<IpAddr>,
    pub bound: bool,
}

impl Opening {
    pub fn of(port: &Port) -> Opening {
        Opening {
            number: port.number,
            protocol: port.protocol,
            dialect: port.dialect,
            span: port.span,
            address: None,
            bound: false,
        }
    }

    fn family(self) -> Family {
        match self.protocol {
            Protocol::Http | Protocol::Http2 => Family::Http,
            Protocol::Sniffed => Family::Both,
            Protocol::Tls | Protocol::Tcp | Protocol::Udp => Family::Bytes,
        }
    }
}

pub(super) fn plan(scope: &Scope, fates: &mut Vec<Fate>) -> Vec<Listener> {
    let mut planner = Planner::new(scope);
    for entry in &scope.egress {
        planner.turn_to(entry);
        for service in in_turn(scope, &entry.services) {
            match entry.port() {
                // A Unix socket is not modelled.
                Some(port) if port.port() == 0 => {}
                Some(port) => planner.add(service, egress::placed(egress::declared(port), entry)),
                None => service.captured_ports().for_each(|port| {
                    planner.add_port(service, port, egress::placed(Opening::of(port), entry));
                }),
            }
        }
    }
    planner.finish(fates)
}

/// The first keeps what two services want: those with a narrow `exportTo`, then the oldest.
fn in_turn<'a>(scope: &Scope, services: &[&'a Service]) -> Vec<&'a Service> {
    let mut services = services.to_vec();
    let default = &scope.settings.service_export_to;
    services.order_by_key(|one| (is_public(export_list(&one.export_to, default)), one.age));
    services
}
