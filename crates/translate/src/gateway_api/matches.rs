//! A route's matches, in a VirtualService's terms.

use manifest::gateway_api::{self as api, Blank, MatchType, NamedMatch, PathType, or};
use manifest::{HttpMatch, Map, Pair, StringMatch};
use source::Span;

use super::text;

pub(super) fn http(written: &api::HttpMatch) -> HttpMatch {
    let uri = match &written.path {
        None => test(PathType::Prefix, "/", written.span),
        Some(path) => match (path.effective_type(), or(&path.value, "/")) {
            (PathType::Prefix, prefix) if prefix != "/" => test(
                PathType::Prefix,
                prefix.strip_suffix('/').unwrap_or(prefix),
                path.span,
            ),
            (kind, value) => test(kind, value, path.span),
        },
    };
    HttpMatch {
        uri: Some(Box::new(uri)),
        method: (written.method.as_ref()).map(|it| Box::new(test(PathType::Exact, it, it.span))),
        headers: by_name(&written.headers),
        query_params: by_name(&written.query_params),
        ..Blank::blank(written.span)
    }
}

/// A gRPC call's path is `/service/method`.
pub(super) fn grpc(written: &api::GrpcMatch) -> HttpMatch {
    let uri = written.method.as_ref().map(|call| {
        let is_exact = call.kind.as_deref() != Some(&MatchType::Regex) && call.service.is_some();
        let (kind, any_method) = match (is_exact, &call.method) {
            (true, Some(_)) => (PathType::Exact, ""),
            (true, None) => (PathType::Prefix, ""),
            (false, _) => (PathType::Regex, ".+"),
        };
        let path = format!(
            "/{}/{}",
            or(&call.service, "[^/]+"),
            or(&call.method, any_method)
        );
        test(kind, &path, call.span)
    });
    HttpMatch {
        uri: uri.map(Box::new),
        headers: by_name(&written.headers),
        ..Blank::blank(written.span)
    }
}

pub(super) fn test(kind: PathType, value: &str, span: Span) -> StringMatch {
    let when = |wanted| (kind == wanted).then(|| text(value, span));
    StringMatch {
        span,
        exact: when(PathType::Exact),
        prefix: when(PathType::Prefix),
        regex: when(PathType::Regex),
    }
}

fn by_name(conditions: &[NamedMatch]) -> Map<StringMatch> {
    let mut map = Map::default();
    for one in conditions {
        let kind = match one.kind.as_deref() {
            Some(MatchType::Regex) => PathType::Regex,
            _ => PathType::Exact,
        };
        map.add_new(Pair {
            key: one.name.value.clone(),
            value: test(kind, &one.value, one.value.span),
            span: one.span,
        });
    }
    map
}
