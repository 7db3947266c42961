//! What a Service port is taken to speak.

use manifest::{ServicePort, Transport};
use source::Spanned;

/// SMTP, DNS, MySQL and MongoDB are never sniffed: waiting for the client to speak could hang them.
const OPAQUE_PORTS: [u16; 4] = [25, 53, 3306, 27017];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    /// Also gRPC and gRPC-Web.
    Http2,
    /// Also HTTPS, which a sidecar cannot read.
    Tls,
    Tcp,
    /// A sidecar does not capture it.
    Udp,
    /// Not declared, so the proxy looks at each connection's first bytes.
    Sniffed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtocolSource {
    /// The port's `protocol` field.
    Field,
    AppProtocol,
    /// The start of the port's name.
    Name,
    /// The number is one of those whose servers speak first.
    Number,
    /// Nothing names a protocol that Istio knows.
    Undeclared,
}

impl Protocol {
    /// `None` for a word that Istio does not know.
    pub(super) fn named(word: &str) -> Option<Protocol> {
        Some(match word.to_ascii_lowercase().as_str() {
            "http" | "http_proxy" => Protocol::Http,
            "http2" | "grpc" | "grpc-web" => Protocol::Http2,
            "https" | "tls" => Protocol::Tls,
            "tcp" | "mongo" | "mysql" | "redis" => Protocol::Tcp,
            "udp" => Protocol::Udp,
            _ => return None,
        })
    }

    fn hinted(hint: &str) -> Option<Protocol> {
        Protocol::named(hint.split('-').next()?)
    }

    /// An `appProtocol` hides the port's name even if it means nothing to Istio.
    pub(super) fn of(port: &ServicePort) -> (Protocol, Spanned<ProtocolSource>) {
        let decided = |protocol, value, span| (protocol, Spanned { value, span });
        if let Some(udp) = (port.protocol.as_ref()).filter(|it| it.value == Transport::Udp) {
            return decided(Protocol::Udp, ProtocolSource::Field, udp.span);
        }
        let (hint, source) = match &port.app_protocol {
            Some(hint) => (Some(hint), ProtocolSource::AppProtocol),
            None => (port.name.as_ref(), ProtocolSource::Name),
        };
        let span = hint.map_or(port.span, |hint| hint.span);
        let declared = hint.and_then(|hint| match hint.as_str() {
            "kubernetes.io/h2c" => Some(Protocol::Http2),
            "kubernetes.io/ws" => Some(Protocol::Http),
            "kubernetes.io/wss" => Some(Protocol::Tls),
            other => Protocol::hinted(other),
        });
        match declared {
            Some(protocol) => decided(protocol, source, span),
            None if OPAQUE_PORTS.contains(&port.port) => {
                decided(Protocol::Tcp, ProtocolSource::Number, port.port.span)
            }
            None => decided(Protocol::Sniffed, ProtocolSource::Undeclared, span),
        }
    }

    /// Whether `http` rules can apply to it.
    pub fn may_be_http(self) -> bool {
        matches!(self, Protocol::Http | Protocol::Http2 | Protocol::Sniffed)
    }
}
