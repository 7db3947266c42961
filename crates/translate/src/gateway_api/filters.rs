//! A rule's filters, in a VirtualService's terms.

use std::time::Duration;

use manifest::gateway_api::{
    Blank, Cors, Filter, FilterType, Header, HeaderChanges, Mirror, PathType, Redirect, Rewrite,
};
use manifest::{
    CorsPolicy, DerivePort, HeaderOperations, Headers, HttpMirror, HttpRedirect, HttpRewrite,
    HttpRoute, Labels, Pair, Percent, RegexRewrite, StringMatch, Text, UnmatchedPreflights,
};
use smol_str::StrExt;

use super::matches::test;
use super::rules::Lowering;
use super::{Fault, at, text};

/// Starts a lowered redirect's `uri` if the rest replaces only the matched prefix.
pub(crate) const REPLACES_PREFIX: &str = "%PREFIX()%";

impl Lowering<'_> {
    /// `prefix` is the one that the rule matches.
    pub fn filter(
        &mut self,
        filter: &Filter,
        prefix: &str,
        action: &mut HttpRoute,
    ) -> Result<(), Fault> {
        match filter.kind.value {
            FilterType::RequestHeaders | FilterType::ResponseHeaders => {
                change_headers(filter, &mut action.headers)?
            }
            FilterType::Redirect => {
                action.redirect = filter.redirect.as_deref().map(redirect).map(Box::new)
            }
            FilterType::Rewrite => {
                action.rewrite = filter
                    .rewrite
                    .as_deref()
                    .map(|it| Box::new(rewrite(it, prefix)))
            }
            FilterType::Cors => action.cors_policy = filter.cors.as_deref().map(cors).map(Box::new),
            FilterType::Mirror => match filter.mirror.as_deref().map(|it| self.mirror(it)) {
                Some(Err(fault)) if self.is_grpc() => return Err(fault),
                Some(Err(fault)) => self.faults.push(fault),
                made => action.mirrors.extend(made.and_then(Result::ok)),
            },
            FilterType::Extension | FilterType::ExternalAuth => {
                return Err(Fault::new(
                    "InvalidFilter",
                    filter.kind.span,
                    "Istio has no filter of this type",
                ));
            }
        }
        Ok(())
    }

    fn mirror(&mut self, mirror: &Mirror) -> Result<HttpMirror, Fault> {
        let resolved = self.resolve(&mirror.backend, ", and nothing is mirrored")?;
        if let Some(fault) = resolved.fault {
            return Err(fault);
        }
        let fraction = mirror.fraction.as_ref().map(|it| {
            let whole = it.denominator.as_ref().map_or(100, |it| it.value);
            at(
                100.0 * f64::from(it.numerator.value) / f64::from(whole),
                it.span,
            )
        });
        let share = fraction.or(mirror
            .percent
            .as_ref()
            .map(|it| at(it.value.into(), it.span)));
        Ok(HttpMirror {
            span: mirror.span,
            destination: resolved.destination,
            percentage: share.map(|it| Percent {
                span: it.span,
                value: Some(it),
            }),
        })
    }
}

pub(super) fn change_headers(
    filter: &Filter,
    headers: &mut Option<Box<Headers>>,
) -> Result<(), Fault> {
    let headers = headers.get_or_insert_with(|| Blank::blank(filter.span));
    for (written, side) in [
        (&filter.request_headers, &mut headers.request),
        (&filter.response_headers, &mut headers.response),
    ] {
        if let Some(HeaderChanges {
            span,
            set,
            add,
            remove,
        }) = written
        {
            *side = Some(HeaderOperations {
                span: *span,
                set: by_name(set)?,
                add: by_name(add)?,
                remove: remove.clone(),
            });
        }
    }
    Ok(())
}

fn by_name(headers: &[Header]) -> Result<Labels, Fault> {
    let mut map = Labels::default();
    for Header { span, name, value } in headers {
        if value.chars().any(|c| c.is_ascii_control() && c != '\t') {
            return Err(Fault::new(
                "InvalidFilter",
                value.span,
                "this value has a line break or another control character",
            ));
        }
        map.add_new(Pair {
            key: name.to_ascii_lowercase_smolstr(),
            value: value.clone(),
            span: *span,
        });
    }
    Ok(map)
}

fn redirect(written: &Redirect) -> HttpRedirect {
    let span = written.span;
    let uri = written.path.as_ref().and_then(|path| {
        let prefix = (path.prefix.as_ref())
            .map(|it| text(&format!("{REPLACES_PREFIX}{}", it.value), it.span));
        prefix.or(path.full.clone())
    });
    let keeps_port = written.port.is_none() && written.scheme.is_none();
    HttpRedirect {
        span,
        uri,
        authority: written.hostname.clone(),
        port: written.port.clone(),
        derive_port: keeps_port.then(|| at(DerivePort::FromRequestPort, span)),
        scheme: written.scheme.clone(),
        redirect_code: Some(written.status.clone().unwrap_or(at(302, span))),
    }
}

fn rewrite(written: &Rewrite, matched: &str) -> HttpRewrite {
    let mut rewrite = HttpRewrite {
        authority: written.hostname.clone(),
        ..Blank::blank(written.span)
    };
    let Some(path) = &written.path else {
        return rewrite;
    };
    let span = path.span;
    let by_regex = |pattern: &str, new: &str| {
        Some(RegexRewrite {
            span,
            pattern: Some(text(pattern, span)),
            rewrite: Some(text(new, span)),
        })
    };
    let prefix = path
        .prefix
        .as_ref()
        .map(|it| it.strip_suffix('/').unwrap_or(it));
    match (&path.full, prefix) {
        (Some(full), _) => rewrite.uri_regex_rewrite = by_regex("/.*", full),
        // Replacing `/api` with `/` would turn `/api/list` into `//list`.
        (_, Some("" | "/")) => {
            let pattern = format!("^{}(/?)(.*)", literal(matched.trim_end_matches('/')));
            rewrite.uri_regex_rewrite = by_regex(&pattern, r"/\2");
        }
        (_, prefix) => rewrite.uri = prefix.map(|it| text(it, span)),
    }
    rewrite
}

fn cors(written: &Cors) -> CorsPolicy {
    let span = written.span;
    let max_age = written.max_age.clone().unwrap_or(at(5, span));
    CorsPolicy {
        span,
        allow_origin: Vec::new(),
        allow_origins: written.origins.iter().map(origin).collect(),
        allow_methods: written.methods.clone(),
        allow_headers: written.headers.clone(),
        expose_headers: written.exposed.clone(),
        max_age: Some(at(Duration::from_secs(max_age.value.into()), max_age.span)),
        allow_credentials: written.credentials.clone().filter(|on| on.value),
        unmatched_preflights: Some(at(UnmatchedPreflights::Ignore, span)),
    }
}

fn origin(written: &Text) -> StringMatch {
    const ANY_ORIGIN: &str = r"^[a-zA-Z][a-zA-Z0-9+.-]*://[^/\s?#]+$";
    let pieces: Vec<_> = written.split('*').collect();
    match pieces[..] {
        ["", ""] => test(PathType::Regex, ANY_ORIGIN, written.span),
        [whole] => test(PathType::Exact, whole, written.span),
        [start, ""] => test(PathType::Prefix, start, written.span),
        _ => test(
            PathType::Regex,
            &format!("^{}$", literal(written).replace(r"\*", ".*")),
            written.span,
        ),
    }
}

/// The regular expression that matches just this text.
fn literal(text: &str) -> String {
    let mut pattern = String::new();
    for c in text.chars() {
        pattern.extend(r"\.+*?()|[]{}^$".contains(c).then_some('\\'));
        pattern.push(c);
    }
    pattern
}
