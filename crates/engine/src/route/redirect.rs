//! Works out where a redirect points.

use smol_str::{SmolStr, format_smolstr};
use xds::Origin;

use super::rewrite::PathRewrite;
use crate::Request;
use crate::compile::{Compiler, Config};
use crate::message::split_query;

pub(crate) struct Redirect {
    pub origin: Origin,
    pub status: u16,
    scheme: Option<SmolStr>,
    host: Option<SmolStr>,
    port: Option<u32>,
    path: Option<SmolStr>,
    rewrite: Option<PathRewrite>,
    strips_query: bool,
}

/// The URL that the client asked for. Under a `scheme` that is given, its port always stays.
pub(crate) fn own_url(request: &Request, scheme: Option<&str>) -> SmolStr {
    let (scheme, authority) = match scheme {
        Some(scheme) => (scheme, &*request.authority),
        None => (
            &*request.scheme,
            kept_authority(request, &request.scheme, false),
        ),
    };
    format_smolstr!("{scheme}://{authority}{}", request.path)
}

/// The request's port goes if there is a new one, or if it was the default of a scheme that changes.
fn kept_authority<'a>(request: &'a Request, scheme: &str, has_new_port: bool) -> &'a str {
    let authority = request.authority.as_str();
    let colon = match authority.starts_with('[') {
        true => authority.rfind("]:").map(|bracket| bracket + 1),
        false => authority.rfind(':'),
    };
    let (host, port) = authority.split_at(colon.unwrap_or(authority.len()));
    let old = request.headers.get("x-forwarded-proto").unwrap_or_default();
    let is_default = match port {
        ":80" => old.eq_ignore_ascii_case("http"),
        ":443" => old.eq_ignore_ascii_case("https"),
        _ => false,
    };
    let outdated = is_default && scheme != old;
    if outdated || has_new_port {
        host
    } else {
        authority
    }
}

impl Redirect {
    pub(super) fn compile(
        route: Config<'_>,
        config: Config<'_>,
        cx: &mut Compiler<'_>,
    ) -> Redirect {
        let https = config.is_on("https_redirect").then(|| "https".into());
        Redirect {
            origin: config.origin,
            status: match config.word("response_code") {
                "FOUND" => 302,
                "SEE_OTHER" => 303,
                "TEMPORARY_REDIRECT" => 307,
                "PERMANENT_REDIRECT" => 308,
                _ => 301,
            },
            scheme: config.string("scheme_redirect").or(https),
            host: config.string("host_redirect"),
            port: config.number("port_redirect").filter(|port| *port != 0),
            path: config.string("path_redirect"),
            rewrite: PathRewrite::compile(route, config, cx),
            strips_query: config.is_on("strip_query"),
        }
    }

    /// The location. A rewrite changes the request itself, which response headers may quote.
    pub fn follow(&self, request: &mut Request) -> SmolStr {
        let rewrite = self.rewrite.as_ref();
        if let Some(path) = rewrite.and_then(|rewrite| rewrite.apply(&request.path)) {
            request.path = path;
        }
        let scheme = self.scheme.as_ref().unwrap_or(&request.scheme);
        let host = self
            .host
            .as_deref()
            .unwrap_or_else(|| kept_authority(request, scheme, self.port.is_some()));
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        let target = self.target(&request.path);
        let slash = if target.starts_with('/') { "" } else { "/" };
        format_smolstr!("{scheme}://{host}{port}{slash}{target}")
    }

    fn target(&self, old: &str) -> SmolStr {
        let target = match &self.path {
            // A query of the redirect's own survives `strip_query`.
            Some(path) if path.contains('?') => return path.clone(),
            Some(path) => format_smolstr!("{path}{}", split_query(old).1),
            None => old.into(),
        };
        if self.strips_query {
            split_query(&target).0.into()
        } else {
            target
        }
    }
}
