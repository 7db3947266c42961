//! A gateway's listeners, and the filter chains that its servers put on them.

use manifest::GatewayTls;
use smol_str::SmolStr;
use source::Span;

use super::bindings::Bindings;
use super::servers::{Duty, Server};
use super::streams::Streams;
use crate::mesh::Dialect;
use crate::plan::{Condition, Forward};
use crate::scope::Scope;
use crate::{Fate, Outcome, Reason};

pub(crate) struct GatewayListener<'a> {
    /// An IP address, or `unix://` and a path.
    pub bind: &'a str,
    /// The pod's port.
    pub port: u16,
    /// The port of its first server.
    pub origin: Span,
    pub chains: Vec<GatewayChain<'a>>,
}

pub(crate) struct GatewayChain<'a> {
    /// Only its server names are set.
    pub when: Condition,
    /// The TLS that it ends.
    pub ends: Option<&'a GatewayTls>,
    pub action: GatewayAction,
    /// The server, or a rule of a VirtualService.
    pub origin: Span,
}

pub(crate) enum GatewayAction {
    Route {
        table: SmolStr,
        dialect: Dialect,
        /// The server's name, for statistics.
        label: Option<SmolStr>,
    },
    Forward(Forward),
    /// Passes the mesh's mutual TLS on, to the cluster that its server name spells.
    Relay(Forward),
}

pub(super) fn plan<'a>(
    scope: &'a Scope,
    servers: &[Server<'a>],
    bindings: &mut Bindings<'a>,
    fates: &mut Vec<Fate>,
) -> Vec<GatewayListener<'a>> {
    let mut listeners = Vec::new();
    let mut streams = Streams::new(scope, bindings);
    for server in servers {
        let chains = match server.table() {
            Some(table) => vec![reading_http(server, table)],
            None => streams.chains(server),
        };
        if chains.is_empty() {
            let passes_tls = server.duty == Duty::Passthrough;
            let reason = match server.relays() {
                true => Reason::NothingToRelay,
                false => Reason::NoRuleForServer { passes_tls },
            };
            fates.push(server.fate(Outcome::LeftOut(reason)));
            continue;
        }
        fates.push(server.fate(Outcome::Applied));
        add(&mut listeners, server, chains);
    }
    listeners
}

fn add<'a>(all: &mut Vec<GatewayListener<'a>>, server: &Server<'a>, chains: Vec<GatewayChain<'a>>) {
    let bind = Some(server.bind()).filter(|bind| !bind.is_empty());
    let (bind, port) = (bind.unwrap_or("0.0.0.0"), server.pod_port);
    match all.iter_mut().find(|it| (it.bind, it.port) == (bind, port)) {
        // Plain HTTP servers share the first one's chain.
        Some(listener) if server.duty == Duty::Http && listener.reads(server.table()) => {}
        Some(listener) => listener.chains.extend(chains),
        None => all.push(GatewayListener {
            bind,
            port,
            origin: server.spec.port.span,
            chains,
        }),
    }
}

impl GatewayListener<'_> {
    fn reads(&self, wanted: Option<SmolStr>) -> bool {
        self.chains.iter().any(|chain| match &chain.action {
            GatewayAction::Route { table, .. } => Some(table) == wanted.as_ref(),
            _ => false,
        })
    }
}

fn reading_http<'a>(server: &Server<'a>, table: SmolStr) -> GatewayChain<'a> {
    let label = server.spec.name.as_deref().cloned();
    let action = GatewayAction::Route {
        table,
        dialect: server.opening.dialect,
        label: label.filter(|name| server.duty == Duty::Https && !name.is_empty()),
    };
    GatewayChain::of(server, action)
}

impl<'a> GatewayChain<'a> {
    /// The one chain of a server that does not pass TLS through.
    pub(super) fn of(server: &Server<'a>, action: GatewayAction) -> Self {
        let mut when = Condition::default();
        for host in server.hosts.iter().filter(|_| server.tls().is_some()) {
            if !(when.server_names.iter()).any(|name| name.value == host.name.value) {
                when.server_names.push(host.name.clone());
            }
        }
        GatewayChain {
            when,
            ends: server.tls(),
            action,
            origin: server.spec.span,
        }
    }
}
