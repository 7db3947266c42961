//! The actions by which a proxy answers a request itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use manifest::{DerivePort, HttpBody, HttpDirectResponse, HttpRedirect};
use smol_str::SmolStr;
use source::Spanned;
use xds::{Message, Node};

use crate::emit::proto::{filled, only};
use crate::gateway_api::REPLACES_PREFIX;

pub(super) fn redirect(written: &HttpRedirect, listener_port: u16, has_tls: bool) -> Node {
    let uri = written.uri.as_ref();
    let prefix = uri.and_then(|uri| {
        let prefix = SmolStr::new(uri.strip_prefix(REPLACES_PREFIX)?);
        Some(("prefix_rewrite", Node::from(prefix).because(uri.span)))
    });
    let (change, path) =
        prefix.unwrap_or_else(|| ("path_redirect", uri.map_or("".into(), Node::from)));
    let code = written.redirect_code.as_ref().and_then(response_code);
    Message::new()
        .set_some("scheme_redirect", filled(&written.scheme))
        .set_some("host_redirect", filled(&written.authority))
        .set_some("port_redirect", port(written, listener_port, has_tls))
        .set(change, path)
        .set_some("response_code", code)
        .because(written.span)
}

/// For any other status istiod sends a route with no action, which Envoy rejects.
pub(super) fn is_supported(written: &HttpRedirect) -> bool {
    let code = written.redirect_code.as_ref();
    code.is_none_or(|code| matches!(code.value, 0 | 301) || response_code(code).is_some())
}

/// The scheme's usual port is left unset, and Envoy then keeps the request's.
fn port(written: &HttpRedirect, listener_port: u16, has_tls: bool) -> Option<Node> {
    let (port, span) = match (&written.port, &written.derive_port) {
        (Some(port), _) => (port.value, port.span),
        (_, Some(from)) if from.value == DerivePort::FromRequestPort => {
            (listener_port.into(), from.span)
        }
        _ => return None,
    };
    let own = if has_tls { "https" } else { "http" };
    let scheme = filled(&written.scheme).map_or(own, |scheme| scheme);
    let usual = matches!((scheme, port), ("http", 80) | ("https", 443) | (_, 0));
    (!usual).then(|| Node::from(port).because(span))
}

/// `None` for Envoy's default, 301.
fn response_code(status: &Spanned<u32>) -> Option<Node> {
    let name = match status.value {
        302 => "FOUND",
        303 => "SEE_OTHER",
        307 => "TEMPORARY_REDIRECT",
        308 => "PERMANENT_REDIRECT",
        _ => return None,
    };
    Some(Node::from(name).because(status.span))
}

pub(super) fn direct_response(written: &HttpDirectResponse) -> Node {
    only("status", &written.status)
        .set_some("body", written.body.as_ref().and_then(body))
        .because(written.span)
}

fn body(written: &HttpBody) -> Option<Node> {
    let source = match (&written.string, &written.bytes) {
        (Some(text), _) => only("inline_string", text),
        (_, bytes) => only("inline_bytes", STANDARD.encode(&bytes.as_ref()?.0)),
    };
    Some(source.because(written.span))
}
