//! HTTP requests and responses.

use std::borrow::Cow;

use smol_str::{SmolStr, StrExt};

const ONE_SLOT: [&str; 6] = [
    "accept",
    "authorization",
    "origin",
    "referer",
    "user-agent",
    "x-forwarded-host",
];

/// Header fields in order. Names are lower case and may repeat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Headers(Vec<(SmolStr, SmolStr)>);

impl Headers {
    pub fn iter(&self) -> impl Iterator<Item = (&SmolStr, &SmolStr)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    /// Each value of the header, whose `name` is in lower case.
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a SmolStr> {
        let named = self.0.iter().filter(move |(own, _)| own == name);
        named.map(|(_, value)| value)
    }

    pub fn first(&self, name: &str) -> Option<&SmolStr> {
        self.all(name).next()
    }

    /// The header's values, joined with commas.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let values = self.all(name).map(|value| Cow::Borrowed(value.as_str()));
        values.reduce(|joined, value| joined + "," + value)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.first(name).is_some()
    }

    /// Adds a value, keeping any others.
    pub fn append(&mut self, name: impl Into<SmolStr>, value: impl Into<SmolStr>) {
        let mut name = name.into();
        if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name = name.to_ascii_lowercase_smolstr();
        }
        self.0.push((name, value.into()));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| own != name);
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| keep(name));
    }

    /// Removes a header and returns its values, joined.
    pub(crate) fn take(&mut self, name: &str) -> Option<SmolStr> {
        let value = self.get(name)?.into();
        self.remove(name);
        Some(value)
    }

    /// Adds `value` to the end of a header that is one comma-separated list.
    pub(crate) fn extend_list(&mut self, name: &'static str, value: &str) {
        match self.take(name).filter(|list| !list.is_empty()) {
            Some(list) => self.set(name, [list.as_str(), value].join(",")),
            None => self.set(name, value),
        }
    }

    /// Joins the repeats of the request headers that Envoy keeps one slot for, less empty values.
    pub(crate) fn coalesce(&mut self) {
        for name in ONE_SLOT {
            if self.all(name).nth(1).is_some() {
                let values = self.all(name).filter(|value| !value.is_empty());
                let joined = values.map(SmolStr::as_str).collect::<Vec<_>>().join(",");
                self.set(name, joined);
            }
        }
    }

    /// Replaces all values of a header whose `name` is in lower case.
    pub fn set(&mut self, name: &'static str, value: impl Into<SmolStr>) {
        self.remove(name);
        self.0.push((SmolStr::new_static(name), value.into()));
    }
}

impl<N: Into<SmolStr>, V: Into<SmolStr>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(fields: I) -> Self {
        let mut headers = Headers::default();
        for (name, value) in fields {
            // HTTP parsers drop the white space around a value.
            headers.append(name, value.into().trim_matches([' ', '\t']));
        }
        headers
    }
}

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
    target.split_at(target.find('?').unwrap_or(target.len()))
}

/// An authority's host, and whatever follows the last colon outside an IPv6 address.
pub(crate) fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, Some(port)),
        _ => (authority, None),
    }
}
