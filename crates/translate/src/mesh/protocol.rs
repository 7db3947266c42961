//! What a Service port is taken to speak.

use manifest::{EntryPort, ServicePort, Transport};
use source::{Span, Spanned};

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

/// The protocols that istiod treats apart from others of their family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Ordinary,
    Grpc,
    GrpcWeb,
    HttpProxy,
    Mongo,
    MySql,
}

type Decision = (Protocol, Dialect, Spanned<ProtocolSource>);

/// `None` for a word that Istio does not know.
pub(crate) fn named(word: &str) -> Option<(Protocol, Dialect)> {
    Some(match word.to_ascii_lowercase().as_str() {
        "http" => (Protocol::Http, Dialect::Ordinary),
        "http_proxy" => (Protocol::Http, Dialect::HttpProxy),
        "http2" => (Protocol::Http2, Dialect::Ordinary),
        "grpc" => (Protocol::Http2, Dialect::Grpc),
        "grpc-web" => (Protocol::Http2, Dialect::GrpcWeb),
        "https" | "tls" => (Protocol::Tls, Dialect::Ordinary),
        "tcp" | "redis" => (Protocol::Tcp, Dialect::Ordinary),
        "mongo" => (Protocol::Tcp, Dialect::Mongo),
        "mysql" => (Protocol::Tcp, Dialect::MySql),
        "udp" => (Protocol::Udp, Dialect::Ordinary),
        _ => return None,
    })
}

fn hinted(hint: &str) -> Option<(Protocol, Dialect)> {
    match hint {
        "kubernetes.io/h2c" => named("http2"),
        "kubernetes.io/ws" => named("http"),
        "kubernetes.io/wss" => named("https"),
        _ if hint.to_ascii_lowercase().starts_with("grpc-web") => named("grpc-web"),
        _ => named(hint.split('-').next()?),
    }
}

/// An `appProtocol` hides the port's name even if it means nothing to Istio.
pub(super) fn of_service_port(port: &ServicePort) -> Decision {
    if let Some(udp) = (port.protocol.as_ref()).filter(|it| it.value == Transport::Udp) {
        return decide(named("udp"), ProtocolSource::Field, udp.span);
    }
    let (hint, source) = match &port.app_protocol {
        Some(hint) => (Some(hint), ProtocolSource::AppProtocol),
        None => (port.name.as_ref(), ProtocolSource::Name),
    };
    let declared = hint.and_then(|hint| hinted(hint));
    if declared.is_none() && OPAQUE_PORTS.contains(&port.port) {
        return decide(named("tcp"), ProtocolSource::Number, port.port.span);
    }
    decide(declared, source, hint.map_or(port.span, |hint| hint.span))
}

/// Neither the name nor the number of a ServiceEntry's port counts.
pub(super) fn of_entry_port(port: &EntryPort) -> Decision {
    let word = port.protocol.as_ref();
    let span = word.map_or(port.span, |word| word.span);
    decide(
        word.and_then(|word| named(word)),
        ProtocolSource::Field,
        span,
    )
}

fn decide(declared: Option<(Protocol, Dialect)>, source: ProtocolSource, span: Span) -> Decision {
    let value = declared.map_or(ProtocolSource::Undeclared, |_| source);
    let (protocol, dialect) = declared.unwrap_or((Protocol::Sniffed, Dialect::Ordinary));
    (protocol, dialect, Spanned { value, span })
}

impl Protocol {
    /// Whether `http` rules can apply to it.
    pub fn may_be_http(self) -> bool {
        matches!(self, Protocol::Http | Protocol::Http2 | Protocol::Sniffed)
    }
}
