//! A Sidecar's `ingress` entry, as a port like a Service's.

use manifest::{PortRef, SidecarPort};
use source::Spanned;

use super::{Dialect, Port, Protocol, ProtocolSource, protocol};

impl Port {
    pub(crate) fn of_ingress(written: &SidecarPort) -> Port {
        let named = written.protocol.as_ref().and_then(|it| protocol::named(it));
        let (protocol, dialect) = named.unwrap_or((Protocol::Sniffed, Dialect::Ordinary));
        Port {
            number: written.port(),
            name: written.name.as_deref().cloned().unwrap_or_default(),
            protocol,
            protocol_source: Spanned {
                value: named.map_or(ProtocolSource::Undeclared, |_| ProtocolSource::Field),
                span: written.span,
            },
            dialect,
            target: PortRef::Number(written.port()),
            target_span: None,
            span: written.span,
            members: Vec::new(),
        }
    }
}
