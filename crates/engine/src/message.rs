//! HTTP requests and responses.

use std::borrow::Cow;

use smol_str::SmolStr;

use crate::Headers;

/// A request without a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub method: SmolStr,
    /// The `host` header, which `headers` does not repeat.
    pub authority: SmolStr,
    /// The target as sent, with its query.
    pub path: SmolStr,
    /// A proxy works this out for itself when the request comes over HTTP/1.1.
    pub scheme: SmolStr,
    pub headers: Headers,
    pub http2: bool,
}

impl Request {
    /// An HTTP/1.1 request. A `host` among the headers replaces `authority`.
    pub fn new(method: &str, authority: &str, path: &str, mut headers: Headers) -> Request {
        let authority = headers.get("host").as_deref().unwrap_or(authority).into();
        headers.remove("host");
        headers.coalesce();
        Request {
            method: method.into(),
            authority,
            path: path.into(),
            scheme: SmolStr::new_static("http"),
            headers,
            http2: false,
        }
    }

    /// A header or pseudo-header as matchers see it.
    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        let pseudo = match name {
            ":method" => &self.method,
            ":authority" | "host" => &self.authority,
            ":path" => &self.path,
            ":scheme" if !self.scheme.is_empty() => &self.scheme,
            _ => return self.headers.get(name),
        };
        Some(Cow::Borrowed(pseudo))
    }

    /// As [`Request::header`], but only the first of repeated values.
    pub(crate) fn first(&self, name: &str) -> Option<SmolStr> {
        let own = self.headers.first(name).cloned();
        own.or_else(|| self.header(name).map(SmolStr::from))
    }

    pub(crate) fn is_grpc(&self) -> bool {
        let content_type = self.headers.first("content-type");
        let rest = content_type.and_then(|text| text.strip_prefix("application/grpc"));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('+'))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    /// Set when a proxy made the response, even if empty. Apps answer without a body.
    pub body: Option<SmolStr>,
}

impl Response {
    pub fn new(status: u16) -> Response {
        Response {
            status,
            headers: Headers::default(),
            body: None,
        }
    }

    /// The code of a gRPC call that failed, which HTTP reports as 200.
    pub fn grpc_error(&self) -> Option<u32> {
        let code = self.headers.first("grpc-status")?.parse().ok();
        code.filter(|code| *code != 0)
    }
}

/// A target's path, and its query with the `?`.
pub(crate) fn split_query(target: &str) -> (&str, &str) {
    target.split_at(
        target
            .bytes()
            .position(|byte| byte == b'?')
            .unwrap_or(target.len()),
    )
}

/// An authority's host, and whatever follows the last colon outside an IPv6 address.
pub(crate) fn split_port(authority: &str) -> (&str, Option<&str>) {
    let bytes = authority.as_bytes();
    match bytes.iter().rposition(|byte| matches!(byte, b':' | b']')) {
        Some(at) if bytes[at] == b':' => (&authority[..at], Some(&authority[at + 1..])),
        _ => (authority, None),
    }
}
