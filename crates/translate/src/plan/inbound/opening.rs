//! The filter chains that a port gets for its protocol and its mTLS mode.

use crate::{Acceptance, MtlsMode, Protocol};

const MESH_HTTP: &[&str] = &["istio-http/1.0", "istio-http/1.1", "istio-h2"];
const MESH_TCP: &[&str] = &["istio-peer-exchange", "istio"];
const MESH_ANY: &[&str] = &[
    "istio",
    "istio-peer-exchange",
    "istio-http/1.0",
    "istio-http/1.1",
    "istio-h2",
];
const PLAIN_HTTP: &[&str] = &["http/1.1", "h2c"];

pub(crate) struct Opening {
    /// The pod's port. `None` for all that have no opening of their own.
    pub number: Option<u16>,
    pub accepts: Acceptance,
    pub chains: Vec<InboundChain>,
}

#[derive(Clone, Copy)]
pub(crate) struct InboundChain {
    pub wrapping: Wrapping,
    /// What the client must offer, or the inspector find. Empty for anything.
    pub protocols: &'static [&'static str],
    pub reads_http: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wrapping {
    /// Another proxy's mutual TLS, which ends here.
    Mtls,
    /// The client's own TLS, which goes on to the app.
    AppTls,
    Plaintext,
}

impl Opening {
    pub(super) fn new(number: Option<u16>, protocol: Protocol, accepts: Acceptance) -> Self {
        Opening {
            number,
            chains: chains(protocol, accepts.mode),
            accepts,
        }
    }
}

fn chains(protocol: Protocol, mode: MtlsMode) -> Vec<InboundChain> {
    use MtlsMode::{Disable, Permissive, Strict};
    use Wrapping::{AppTls, Mtls, Plaintext};
    let http = |wrapping, protocols| InboundChain {
        wrapping,
        protocols,
        reads_http: true,
    };
    let tcp = |wrapping, protocols| InboundChain {
        reads_http: false,
        ..http(wrapping, protocols)
    };
    let declared = |wrapping, protocols| InboundChain {
        reads_http: protocol.may_be_http(),
        ..http(wrapping, protocols)
    };
    match (protocol, mode) {
        (Protocol::Sniffed, Strict) => vec![http(Mtls, MESH_HTTP), tcp(Mtls, &[])],
        (Protocol::Sniffed, Disable) => vec![http(Plaintext, PLAIN_HTTP), tcp(Plaintext, &[])],
        (Protocol::Sniffed, Permissive) => vec![
            http(Mtls, MESH_HTTP),
            http(Plaintext, PLAIN_HTTP),
            tcp(Mtls, MESH_TCP),
            tcp(Plaintext, &[]),
            tcp(AppTls, &[]),
        ],
        (_, Strict) => vec![declared(Mtls, &[])],
        (_, Disable) => vec![declared(Plaintext, &[])],
        _ if protocol.may_be_http() => vec![http(Mtls, MESH_ANY), http(Plaintext, &[])],
        _ => vec![tcp(Mtls, MESH_ANY), tcp(AppTls, &[]), tcp(Plaintext, &[])],
    }
}

impl InboundChain {
    pub(crate) fn needs_tls_inspector(&self) -> bool {
        self.wrapping != Wrapping::Plaintext
    }

    pub(crate) fn needs_http_inspector(&self) -> bool {
        self.protocols == PLAIN_HTTP
    }
}
