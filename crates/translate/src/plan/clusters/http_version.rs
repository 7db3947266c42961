//! The version of HTTP that a cluster sends requests on in.

use manifest::{ConnectionPool, H2Upgrade};
use source::Span;

use crate::scope::Scope;
use crate::{Port, Protocol};

/// A span is the text that asks for it.
#[derive(Clone, Copy)]
pub(crate) enum HttpVersion {
    Http1,
    Http2(Span),
    AsReceived(Span),
}

impl HttpVersion {
    /// The server's side stops here, since it never upgrades.
    pub fn before_upgrade(port: &Port, pool: Option<&ConnectionPool>) -> Self {
        let keep = pool.and_then(|pool| pool.http.as_ref()?.use_client_protocol.as_ref());
        match (keep.filter(|keep| keep.value), port.protocol) {
            (Some(keep), _) => HttpVersion::AsReceived(keep.span),
            (None, Protocol::Http2) => HttpVersion::Http2(port.span),
            (None, Protocol::Sniffed) => HttpVersion::AsReceived(port.span),
            (None, _) => HttpVersion::Http1,
        }
    }

    pub fn outbound(port: &Port, pool: Option<&ConnectionPool>, scope: &Scope) -> Self {
        let written = pool.and_then(|pool| pool.http.as_ref()?.h2_upgrade_policy.as_ref());
        let upgrade = match written.map(|it| (it.value, it.span)) {
            Some((H2Upgrade::Upgrade, span)) => Some(span),
            Some((H2Upgrade::DoNotUpgrade, _)) => None,
            _ => (scope.settings.h2_upgrade).filter(|_| port.protocol == Protocol::Http),
        };
        let version = match Self::before_upgrade(port, pool) {
            // A gateway takes a port without a protocol for HTTP/1.1.
            HttpVersion::AsReceived(span) if span == port.span && scope.proxy.is_gateway() => {
                HttpVersion::Http1
            }
            version => version,
        };
        match (version, upgrade) {
            (HttpVersion::Http1, Some(span)) => HttpVersion::Http2(span),
            (version, _) => version,
        }
    }
}
