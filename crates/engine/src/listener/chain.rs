//! A filter chain: it may end TLS, and then hands the connection to its last network filter.

use std::net::SocketAddr;

use smol_str::SmolStr;
use xds::Origin;

use super::chain_match::{ChainMatch, Facts};
use super::tcp::TcpProxy;
use crate::authorizer::Authorizer;
use crate::compile::{Compiler, Config, Gap};
use crate::http::Manager;
use crate::rbac::{Attributes, Denial, Rbac, Sees};
use crate::run::Run;
use crate::tls::TlsContext;
use crate::trace::{Chain, Handshake};
use crate::{Event, Payload, Reply, Tls};

const FILTER_CHAIN: &str = "envoy.config.listener.v3.FilterChain";

/// Network filters that only observe, by name.
const INERT: [&str; 2] = ["istio.stats", "istio.metadata_exchange"];

/// A connection as network filters see it.
pub(crate) struct Downstream<'a> {
    pub source: SocketAddr,
    pub destination: SocketAddr,
    /// The SNI, if an inspector or a handshake has read it.
    pub server_name: Option<&'a str>,
    /// The TLS that the chain ended.
    pub session: Option<Session>,
    /// TLS that is still around the payload.
    pub tls: Option<&'a Tls>,
    pub payload: &'a Payload,
}

pub(crate) struct Session {
    pub own: SmolStr,
    pub peer: Option<SmolStr>,
}

enum Guard {
    Rbac(Box<Rbac>),
    Authorizer(Box<Authorizer>),
}

enum Terminal {
    Http(Box<Manager>),
    Tcp(TcpProxy),
}

pub(super) struct FilterChain {
    pub id: Chain,
    pub origin: Origin,
    pub matcher: ChainMatch,
    tls: Option<TlsContext>,
    guards: Vec<Guard>,
    terminal: Option<Terminal>,
    gaps: Vec<Gap>,
}

impl FilterChain {
    pub fn compile(
        config: Config<'_>,
        index: Option<usize>,
        outbound: bool,
        cx: &mut Compiler<'_>,
    ) -> Self {
        let (mark, rejected) = (cx.mark(), cx.rejections.len());
        cx.gaps_in(config, FILTER_CHAIN, &["filters", "transport_socket"]);
        let (mut guards, mut terminal) = (Vec::new(), None);
        for filter in config.children("filters") {
            let (name, typed) = (
                filter.word("name"),
                filter.child("typed_config").unwrap_or(filter),
            );
            if terminal.is_some() {
                let message =
                    format!("the network filter \"{name}\" comes after one that must be last");
                cx.reject(filter.origin, message);
            }
            match typed.type_name() {
                "HttpConnectionManager" => {
                    terminal = Some(Terminal::Http(Box::new(Manager::compile(
                        typed, outbound, cx,
                    ))));
                }
                "TcpProxy" => terminal = Some(Terminal::Tcp(TcpProxy::compile(typed, cx))),
                "RBAC" => guards.push(Guard::Rbac(Box::new(Rbac::compile(
                    typed,
                    Sees::Connections,
                    cx,
                )))),
                "ExtAuthz" => {
                    guards.push(Guard::Authorizer(Box::new(Authorizer::compile(typed, cx))))
                }
                // Without a delay to inject, it only counts what passes.
                "MongoProxy" if !typed.has("delay") => {}
                _ if INERT.contains(&name) => {}
                _ => cx.gap(filter.origin, name),
            }
        }
        let last = config.children("filters").last();
        if let Some(last) = last.filter(|_| terminal.is_none())
            && last
                .child("typed_config")
                .is_some_and(|it| it.type_name() == "RBAC")
        {
            cx.reject(
                last.origin,
                "the RBAC filter cannot be the last of a filter chain",
            );
        }
        if cx.kept_chains.contains(&config.node) {
            cx.rejections.truncate(rejected);
        }
        let matcher = config.child("filter_chain_match");
        FilterChain {
            id: Chain {
                index,
                name: config.string("name"),
            },
            origin: config.origin,
            matcher: matcher
                .map(|matcher| ChainMatch::compile(matcher, cx))
                .unwrap_or_default(),
            tls: TlsContext::compile(config, cx),
            guards,
            terminal,
            gaps: cx.gaps_since(mark),
        }
    }

    pub fn serve(&self, facts: &Facts<'_>, run: &mut Run<'_>) -> Reply {
        let (tls, payload) = (run.call.connection.tls.as_ref(), run.call.payload);
        let mut downstream = Downstream {
            source: facts.source,
            destination: facts.destination,
            server_name: facts.server_name,
            session: None,
            tls,
            payload,
        };
        if let Some(context) = &self.tls {
            let own = context.identity(run.resources).unwrap_or_default();
            let missing = context.missing_secret(run.resources);
            let result =
                missing.map_or_else(|| context.accept(tls, &own), Handshake::SecretMissing);
            run.note(context.origin, || Event::Handshake {
                result: result.clone(),
            });
            let peer = match result {
                Handshake::Done { peer } => peer,
                Handshake::ClientSentPlaintext => return Reply::Closed,
                _ => return Reply::HandshakeFailed,
            };
            let sni = tls.and_then(|hello| hello.sni.as_deref());
            downstream.server_name = sni;
            if let Some(visit) = &mut run.visit {
                visit.server_name = sni.map(SmolStr::from);
            }
            downstream.session = Some(Session { own, peer });
            (downstream.tls, downstream.payload) = match payload {
                Payload::Tls(inner, payload) => (Some(inner), &**payload),
                plain => (None, plain),
            };
        }
        run.pass(&self.gaps);
        if let Err(denial) = self.admit(&downstream, run) {
            if let Some(visit) = &mut run.visit {
                visit.termination = Some(denial.details);
            }
            if let Some(Terminal::Tcp(proxy)) = &self.terminal {
                proxy.log_cluster(run);
            }
            return Reply::Closed;
        }
        match &self.terminal {
            Some(Terminal::Http(manager)) => manager.serve(&downstream, run),
            Some(Terminal::Tcp(proxy)) => proxy.serve(&downstream, run),
            None => Reply::Closed,
        }
    }

    fn admit(&self, downstream: &Downstream<'_>, run: &mut Run<'_>) -> Result<(), Denial> {
        let attributes = Attributes {
            downstream,
            request: None,
            client: downstream.source.ip(),
            dice: run.call.dice,
            metadata: run.metadata.clone(),
        };
        let mut guards = self.guards.iter();
        guards.try_for_each(|guard| match guard {
            Guard::Rbac(rbac) => rbac.check(&attributes, run),
            Guard::Authorizer(authorizer) => authorizer.check(None, run).map_err(|no| {
                run.log.details = Some(no.details.into());
                Denial {
                    details: no.details.into(),
                    origin: no.origin,
                }
            }),
        })
    }
}
