//! A filter chain: it may end TLS, and then hands the connection to its last network filter.

use std::net::SocketAddr;

use smol_str::SmolStr;
use xds::Origin;

use super::chain_match::ChainMatch;
use super::tcp::TcpProxy;
use crate::compile::{Compiler, Config, Gap};
use crate::http::Manager;
use crate::run::Run;
use crate::tls::TlsContext;
use crate::trace::{Chain, Handshake};
use crate::{Event, Payload, Reply, Tls};

/// Network filters that only observe.
const INERT: [&str; 5] = [
    "istio.stats",
    "istio.metadata_exchange",
    "envoy.filters.network.mongo_proxy",
    "envoy.filters.network.mysql_proxy",
    "envoy.filters.network.connection_limit",
];

/// A connection as network filters see it.
pub(crate) struct Downstream<'a> {
    pub destination: SocketAddr,
    /// The TLS that the chain ended.
    pub session: Option<Session<'a>>,
    /// TLS that is still around the payload.
    pub tls: Option<&'a Tls>,
    pub payload: &'a Payload,
}

pub(crate) struct Session<'a> {
    pub sni: Option<&'a str>,
    pub own: SmolStr,
    pub peer: Option<SmolStr>,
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
        let mark = cx.mark();
        let mut terminal = None;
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
                _ if INERT.contains(&name) => {}
                _ => cx.gap(filter.origin, name),
            }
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
            terminal,
            gaps: cx.gaps_since(mark),
        }
    }

    pub fn serve(&self, destination: SocketAddr, run: &mut Run<'_>) -> Reply {
        let (tls, payload) = (run.call.connection.tls.as_ref(), run.call.payload);
        let mut downstream = Downstream {
            destination,
            session: None,
            tls,
            payload,
        };
        if let Some(context) = &self.tls {
            let own = context.identity(run.resources).unwrap_or_default();
            let result = context.accept(tls, &own);
            run.note(context.origin, || Event::Handshake {
                result: result.clone(),
            });
            let peer = match result {
                Handshake::Done { peer } => peer,
                Handshake::ClientSentPlaintext => return Reply::Closed,
                _ => return Reply::HandshakeFailed,
            };
            let sni = tls.and_then(|hello| hello.sni.as_deref());
            downstream.session = Some(Session { sni, own, peer });
            (downstream.tls, downstream.payload) = match payload {
                Payload::Tls(inner, payload) => (Some(inner), &**payload),
                plain => (None, plain),
            };
        }
        run.pass(&self.gaps);
        match &self.terminal {
            Some(Terminal::Http(manager)) => manager.serve(&downstream, run),
            Some(Terminal::Tcp(proxy)) => proxy.serve(&downstream, run),
            None => Reply::Closed,
        }
    }
}
