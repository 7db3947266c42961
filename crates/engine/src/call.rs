//! What goes into a proxy, and what it sends on.

use std::fmt;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use smol_str::SmolStr;

use crate::{Dice, PeerCheck, Request, Response};

/// One connection to a proxy, carrying one request.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub connection: &'a Connection,
    pub payload: &'a Payload,
    pub now: Duration,
    /// When the client hangs up, if it ever does.
    pub deadline: Option<Duration>,
    pub dice: Dice<'a>,
    /// Whether to record steps. It never changes an outcome.
    pub trace: bool,
}

#[derive(Clone, Debug)]
pub struct Connection {
    pub source: SocketAddr,
    /// The address that the client dialled.
    pub destination: SocketAddr,
    /// The local port to which packet rules diverted the connection, as they do to 15001.
    pub captured_to: Option<u16>,
    /// The outermost layer of TLS.
    pub tls: Option<Tls>,
}

/// A client's side of a TLS handshake.
#[derive(Clone, Debug, Default)]
pub struct Tls {
    pub sni: Option<SmolStr>,
    pub alpn: Rc<[SmolStr]>,
    /// The URI in the client's certificate: `None` if it shows none, empty if that has no URI.
    pub identity: Option<SmolStr>,
    /// Which server identities the client accepts. By default, all.
    pub server_check: PeerCheck,
    /// A secret that the client needs and never got, so that it cannot begin.
    pub missing_secret: Option<SmolStr>,
}

/// What a connection carries.
#[derive(Clone, Debug)]
pub enum Payload {
    Http(Request),
    /// Bytes that are neither HTTP nor TLS.
    Opaque,
    /// A further layer of TLS, as when a proxy tunnels HTTPS through mutual TLS.
    Tls(Tls, Box<Payload>),
}

impl Payload {
    /// The request under every layer of TLS.
    pub fn request(&self) -> Option<&Request> {
        match self {
            Payload::Http(request) => Some(request),
            Payload::Opaque => None,
            Payload::Tls(_, inner) => inner.request(),
        }
    }
}

/// Where an endpoint is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    Ip(SocketAddr),
    /// A name and port of a DNS cluster, which the [`Upstream`] resolves.
    Name(SmolStr, u16),
    /// A Unix socket or an internal listener.
    Local(SmolStr),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Address::Ip(address) => address.fmt(f),
            Address::Name(host, port) => write!(f, "{host}:{port}"),
            Address::Local(path) => f.write_str(path),
        }
    }
}

/// One attempt of a proxy to reach an endpoint.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    pub cluster: &'a SmolStr,
    pub endpoint: &'a Address,
    /// The outermost layer of TLS: the cluster's, or else the client's own, passed through.
    pub tls: Option<&'a Tls>,
    pub payload: &'a Payload,
    pub now: Duration,
    /// When the proxy stops waiting.
    pub deadline: Option<Duration>,
    /// The dice for the next hop, which differ from attempt to attempt.
    pub dice: Dice<'a>,
    /// A mirrored copy, whose answer nobody reads.
    pub mirror: bool,
}

/// Whatever lies behind a proxy's endpoints: apps, or more proxies.
pub trait Upstream {
    /// An answer that ends after the deadline counts as none, so an app may ignore the deadline.
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer;

    /// Sends a question of the proxy's own, which is no part of the request's way.
    fn consult(&mut self, dispatch: Dispatch<'_>) -> Answer {
        self.send(dispatch)
    }
}

/// What the caller of an app or a proxy got, and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub reply: Reply,
    pub ended: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Response(Response),
    /// Opaque bytes were taken.
    Accepted,
    /// The connection was accepted, then closed without an answer.
    Closed,
    /// Nothing listens there.
    Refused,
    /// One side gave up on the TLS handshake.
    HandshakeFailed,
    /// The deadline came first.
    TimedOut,
}

impl Reply {
    /// The HTTP status, or 0 without a response, as access logs have it.
    pub fn status(&self) -> u16 {
        match self {
            Reply::Response(response) => response.status,
            _ => 0,
        }
    }

    /// Whether a client would report an error.
    pub fn is_failure(&self) -> bool {
        match self {
            Reply::Response(response) => response.status >= 400 || response.grpc_error().is_some(),
            other => !matches!(other, Reply::Accepted),
        }
    }
}
