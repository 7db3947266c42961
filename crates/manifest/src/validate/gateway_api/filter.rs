//! A rule's filters.

use super::route::METHODS;
use super::{Report, count, dns_name, header_name, not_empty, port, unique};
use crate::gateway_api::{Backend, Cors, Filter, FilterType, Mirror, PathChange, PathChangeType};

pub(super) fn check(filters: &[Filter], report: &mut Report) {
    for (index, filter) in filters.iter().enumerate().take(17) {
        count("filters", index + 1, 0, 16, filter.span, report);
        let follows = |kind| filters[..index].iter().any(|it| it.kind.value == kind);
        let fault = match filter.kind.value {
            FilterType::Mirror | FilterType::Extension | FilterType::ExternalAuth => None,
            kind if follows(kind) => Some("a filter of this type may be in the list only once"),
            FilterType::Redirect | FilterType::Rewrite
                if follows(FilterType::Redirect) || follows(FilterType::Rewrite) =>
            {
                Some("a rule can redirect or rewrite, but not both")
            }
            _ => None,
        };
        fault
            .iter()
            .for_each(|it| report.refuse(filter.kind.span, it));
        fits_type(filter, report);
        settings(filter, report);
    }
}

fn fits_type(filter: &Filter, report: &mut Report) {
    for (kind, field, is_set) in [
        (
            FilterType::RequestHeaders,
            "requestHeaderModifier",
            filter.request_headers.is_some(),
        ),
        (
            FilterType::ResponseHeaders,
            "responseHeaderModifier",
            filter.response_headers.is_some(),
        ),
        (FilterType::Mirror, "requestMirror", filter.mirror.is_some()),
        (
            FilterType::Redirect,
            "requestRedirect",
            filter.redirect.is_some(),
        ),
        (FilterType::Rewrite, "urlRewrite", filter.rewrite.is_some()),
        (FilterType::Cors, "cors", filter.cors.is_some()),
        (
            FilterType::Extension,
            "extensionRef",
            filter.extension.is_some(),
        ),
        (
            FilterType::ExternalAuth,
            "externalAuth",
            filter.external_auth.is_some(),
        ),
    ] {
        if (kind == filter.kind.value) != is_set {
            let verb = if is_set { "cannot have" } else { "needs" };
            report.refuse(
                filter.kind.span,
                &format!("a filter of this type {verb} `{field}`"),
            );
        }
    }
}

fn settings(filter: &Filter, report: &mut Report) {
    for changes in filter
        .request_headers
        .iter()
        .chain(&filter.response_headers)
    {
        unique("the header", &mut changes.remove.iter(), report);
        for (field, list) in [("set", &changes.set), ("add", &changes.add)] {
            count(field, list.len(), 0, 16, changes.span, report);
            unique("the header", &mut list.iter().map(|it| &it.name), report);
            for header in list {
                header_name(&header.name, report);
                not_empty(&header.value, report);
            }
        }
    }
    if let Some(redirect) = &filter.redirect {
        dns_name("a hostname", redirect.hostname.as_ref(), report);
        port(redirect.port.as_ref(), report);
        if let Some(scheme) = &redirect.scheme {
            report.word("a scheme", scheme, scheme.span, "http https");
        }
        if let Some(status) = redirect
            .status
            .as_ref()
            .filter(|it| !matches!(it.value, 301..=303 | 307 | 308))
        {
            report.refuse(
                status.span,
                "a redirect's status must be 301, 302, 303, 307 or 308",
            );
        }
    }
    if let Some(rewrite) = &filter.rewrite {
        dns_name("a hostname", rewrite.hostname.as_ref(), report);
    }
    if let Some(change) = path_change(filter) {
        let is_full = change.kind.value == PathChangeType::Full;
        if change.full.is_some() != is_full || change.prefix.is_some() == is_full {
            let field = if is_full {
                "replaceFullPath"
            } else {
                "replacePrefixMatch"
            };
            report.refuse(
                change.kind.span,
                &format!("a path of this type needs `{field}`, and nothing else"),
            );
        }
    }
    filter.mirror.iter().for_each(|it| mirror(it, report));
    filter.cors.iter().for_each(|it| cors(it, report));
}

pub(super) fn path_change(filter: &Filter) -> Option<&PathChange> {
    let redirected = filter.redirect.as_ref().and_then(|it| it.path.as_ref());
    redirected.or(filter.rewrite.as_ref().and_then(|it| it.path.as_ref()))
}

pub(super) fn backend(backend: &Backend, report: &mut Report) {
    port(backend.port.as_ref(), report);
    dns_name("a namespace", backend.namespace.as_ref(), report);
    if backend.port.is_none() && backend.group_and_kind() == ("", "Service") {
        report.refuse(
            backend.name.span,
            "a Service as a backend needs `port`, even if it has only one",
        );
    }
}

fn mirror(mirror: &Mirror, report: &mut Report) {
    backend(&mirror.backend, report);
    if let Some(percent) = &mirror.percent {
        report.range("`percent`", percent, 0..=100);
    }
    if let Some(fraction) = &mirror.fraction {
        let whole = fraction.denominator.as_ref();
        whole
            .iter()
            .for_each(|it| report.range("`denominator`", it, 1..=i32::MAX.unsigned_abs()));
        report.range(
            "`numerator`",
            &fraction.numerator,
            0..=whole.map_or(100, |it| it.value),
        );
    }
}

fn cors(cors: &Cors, report: &mut Report) {
    for list in [&cors.origins, &cors.methods, &cors.headers] {
        if let Some(any) = list
            .iter()
            .find(|it| it.value == "*")
            .filter(|_| list.len() > 1)
        {
            report.refuse(any.span, "`*` must be alone in its list");
        }
    }
    for origin in cors.origins.iter().filter(|it| it.value != "*") {
        if origin
            .split_once("://")
            .is_none_or(|(_, host)| host.is_empty() || host.contains('/'))
        {
            report.refuse(
                origin.span,
                "an origin is a scheme and a host, as in `https://example.com`",
            );
        }
    }
    for method in cors.methods.iter().filter(|it| it.value != "*") {
        report.word("a method", method, method.span, METHODS);
    }
    if let Some(age) = &cors.max_age {
        report.range("`maxAge`", age, 1..=i32::MAX.unsigned_abs());
    }
}
