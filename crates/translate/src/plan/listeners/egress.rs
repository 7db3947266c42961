//! What a Sidecar's `egress` listener says of the listeners that are made for it.

use std::net::Ipv4Addr;

use manifest::{CaptureMode, SidecarPort};

use super::Opening;
use crate::Protocol;
use crate::mesh::{Dialect, protocol};
use crate::scope::Egress;

/// The protocol that is written here outranks those of the services' own ports.
pub(super) fn declared(port: &SidecarPort) -> Opening {
    let named = port
        .protocol
        .as_ref()
        .and_then(|word| protocol::named(word));
    let (protocol, dialect) = named.unwrap_or((Protocol::Sniffed, Dialect::Ordinary));
    Opening {
        number: port.port(),
        protocol,
        dialect,
        span: port.span,
        address: None,
        bound: false,
    }
}

/// What is not captured is called directly, by default on the loopback address.
pub(super) fn placed(opening: Opening, egress: &Egress) -> Opening {
    let Some(listener) = egress.listener else {
        return opening;
    };
    let bound = listener.capture_mode.as_deref() == Some(&CaptureMode::None);
    let written = listener.bind.as_ref().and_then(|bind| bind.parse().ok());
    Opening {
        address: written.or(bound.then_some(Ipv4Addr::LOCALHOST.into())),
        bound,
        ..opening
    }
}
