//! A route's parents, matches, backends and timeouts.

use source::Span;

use super::{Report, count, dns_name, filter, header_name, hostname, not_empty, port, unique};
use crate::Text;
use crate::gateway_api::{
    FilterType, GrpcRoute, HttpRoute, HttpRule, MatchType, NamedMatch, ParentRef, PathMatch,
    PathType, Route, duration, or,
};

pub(super) const METHODS: &str = "GET HEAD POST PUT DELETE CONNECT OPTIONS TRACE PATCH";

pub(super) fn common(route: &Route, name: Span, report: &mut Report) {
    count("parentRefs", route.parents.len(), 0, 32, name, report);
    count("hostnames", route.hostnames.len(), 0, 16, name, report);
    count("rules", route.rules.len(), 0, 16, name, report);
    route.hostnames.iter().for_each(|it| hostname(it, report));
    for (index, parent) in route.parents.iter().enumerate().take(32) {
        port(parent.port.as_ref(), report);
        dns_name("a namespace", parent.namespace.as_ref(), report);
        dns_name("a listener's name", parent.section.as_ref(), report);
        if route.parents[..index]
            .iter()
            .any(|earlier| overlap(earlier, parent))
        {
            report.refuse(parent.span, "this parent is named twice: give each mention a `sectionName` or `port` of its own");
        }
    }
    for rule in &route.rules {
        dns_name("a rule's name", rule.name, report);
        count("backendRefs", rule.backends.len(), 0, 16, rule.span, report);
        filter::check(rule.filters, report);
        for backend in rule.backends {
            filter::backend(&backend.target(), report);
            filter::check(&backend.filters, report);
            if let Some(weight) = &backend.weight {
                report.range("a weight", weight, 0..=1_000_000);
            }
        }
    }
}

fn overlap(one: &ParentRef, other: &ParentRef) -> bool {
    let narrowed = |it: &ParentRef| (it.section.is_some(), it.port.is_some());
    one.target() == other.target()
        && one.name.value == other.name.value
        && or(&one.namespace, "") == or(&other.namespace, "")
        && (narrowed(one) != narrowed(other)
            || (one.section.as_deref(), one.port.as_deref())
                == (other.section.as_deref(), other.port.as_deref()))
}

pub(super) fn http(route: &HttpRoute, report: &mut Report) {
    let Some(rules) = &route.rules else { return };
    count("rules", rules.len(), 1, usize::MAX, route.span, report);
    let mut total = 0;
    for rule in rules {
        let matches = rule.matches.as_ref().map_or(1, Vec::len);
        count("matches", matches, 0, 64, rule.span, report);
        total += matches;
        for condition in rule.matches.iter().flatten() {
            condition.path.iter().for_each(|it| path(it, report));
            named(&condition.headers, condition.span, report);
            named(&condition.query_params, condition.span, report);
            if let Some(method) = &condition.method {
                report.word("a method", method, method.span, METHODS);
            }
        }
        actions(rule, report);
        times(rule, report);
    }
    if total > 128 {
        report.refuse(route.span, "a route may have at most 128 matches in all");
    }
}

pub(super) fn grpc(route: &GrpcRoute, report: &mut Report) {
    for rule in &route.rules {
        count("matches", rule.matches.len(), 0, 64, rule.span, report);
        for condition in &rule.matches {
            named(&condition.headers, condition.span, report);
            let Some(call) = &condition.method else {
                continue;
            };
            if call.service.is_none() && call.method.is_none() {
                report.refuse(call.span, "`method` needs a `service`, a `method` or both");
            }
            let is_exact = call.kind.as_deref() != Some(&MatchType::Regex);
            for (name, marks) in [(&call.service, "_."), (&call.method, "_")] {
                let allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
                if let Some(name) = name
                    .as_ref()
                    .filter(|it| is_exact && (it.is_empty() || !it.chars().all(allowed)))
                {
                    report.refuse(
                        name.span,
                        &format!(
                            "`{}` is not a gRPC name: for a pattern, use `type: RegularExpression`",
                            name.value
                        ),
                    );
                }
            }
        }
        for filter in rule
            .filters
            .iter()
            .chain(rule.backends.iter().flat_map(|it| &it.filters))
        {
            use FilterType::{Cors, ExternalAuth, Redirect, Rewrite};
            if matches!(filter.kind.value, Redirect | Rewrite | Cors | ExternalAuth) {
                report.refuse(
                    filter.kind.span,
                    "a GRPCRoute can only change headers and mirror",
                );
            }
        }
    }
}

fn path(path: &PathMatch, report: &mut Report) {
    let Some(value) = path
        .value
        .as_ref()
        .filter(|_| path.effective_type() != PathType::Regex)
    else {
        return;
    };
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-/._~!$&'()*+,;=:@%".contains(c);
    let is_escape = |rest: &str| {
        rest.get(..2)
            .is_some_and(|it| it.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    let banned = ["//", "/./", "/../", "%2f", "%2F"]
        .into_iter()
        .find(|it| value.contains(it));
    let fault = if !value.starts_with('/') {
        "a path must start with `/`".to_owned()
    } else if let Some(banned) = banned {
        format!("a path may not contain `{banned}`")
    } else if value.ends_with("/.") || value.ends_with("/..") {
        "a path may not end in `/.` or `/..`".to_owned()
    } else if let Some(stray) = value.chars().find(|c| !allowed(*c)) {
        format!("a path may not contain `{stray}`: for a pattern, use `type: RegularExpression`")
    } else if !value.split('%').skip(1).all(is_escape) {
        "a `%` in a path needs two hexadecimal digits after it".to_owned()
    } else {
        return;
    };
    report.refuse(value.span, &fault);
}

fn named(conditions: &[NamedMatch], span: Span, report: &mut Report) {
    if conditions.len() > 16 {
        report.refuse(
            span,
            "a match may have at most 16 headers, and 16 query parameters",
        );
    }
    unique(
        "the name",
        &mut conditions.iter().map(|it| &it.name),
        report,
    );
    for condition in conditions {
        header_name(&condition.name, report);
        not_empty(&condition.value, report);
    }
}

fn actions(rule: &HttpRule, report: &mut Report) {
    let is_one_prefix = match rule.matches.as_deref() {
        None => true,
        Some([sole]) => sole
            .path
            .as_ref()
            .is_none_or(|it| it.effective_type() == PathType::Prefix),
        Some(_) => false,
    };
    for filter in &rule.filters {
        if filter.redirect.is_some() && !rule.backends.is_empty() {
            report.refuse(
                filter.kind.span,
                "a rule that redirects cannot have `backendRefs`",
            );
        }
        if let Some(prefix) = filter::path_change(filter)
            .and_then(|it| it.prefix.as_ref())
            .filter(|_| !is_one_prefix)
        {
            report.refuse(
                prefix.span,
                "`replacePrefixMatch` needs a rule with exactly one match, of type PathPrefix",
            );
        }
    }
}

fn times(rule: &HttpRule, report: &mut Report) {
    let mut read = |text: &Option<Text>| {
        let text = text.as_ref()?;
        let time = duration(text);
        if time.is_none() {
            report.refuse(text.span, &format!("`{}` is not a duration here: use whole numbers with `h`, `m`, `s` or `ms`, as in `1s500ms`", text.value));
        }
        time
    };
    if let Some(retry) = &rule.retry {
        read(&retry.backoff);
    }
    if let Some(timeouts) = &rule.timeouts
        && let (Some(whole), Some(each)) =
            (read(&timeouts.request), read(&timeouts.backend_request))
        && !whole.is_zero()
        && each > whole
    {
        report.refuse(
            timeouts.span,
            "`backendRequest` may not be longer than `request`",
        );
    }
    for code in rule.retry.iter().flat_map(|retry| &retry.codes) {
        report.range("a status to retry", code, 400..=599);
    }
}
