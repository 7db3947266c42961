//! The conditions of an HTTP rule.

use super::{Report, filled, headers, names, regex};
use crate::{HttpMatch, Pair, StringMatch};

pub(super) fn check(conditions: &HttpMatch, on_mesh: bool, report: &mut Report) {
    // Only the path may have an empty prefix.
    if let Some(pattern) = conditions.uri.as_ref().and_then(|uri| uri.regex.as_ref()) {
        regex::check(pattern, report);
    }
    let request_line = [
        &conditions.scheme,
        &conditions.method,
        &conditions.authority,
    ]
    .into_iter()
    .filter_map(Option::as_deref);
    let named = conditions
        .headers
        .iter()
        .chain(&conditions.query_params)
        .map(|pair| &pair.value);
    // Under `withoutHeaders`, the regex `*` is Istio's way to say "any value".
    let is_any = |condition: &&StringMatch| {
        condition
            .regex
            .as_ref()
            .is_some_and(|pattern| pattern.value == "*")
    };
    let negated = conditions
        .without_headers
        .iter()
        .map(|pair| &pair.value)
        .filter(|condition| !is_any(condition));
    for condition in request_line.chain(named).chain(negated) {
        string_match(condition, report);
    }
    for header in conditions.headers.iter().chain(&conditions.without_headers) {
        header_name(header, on_mesh, report);
    }
    report.optional_port(&conditions.port);
    names::labels(&conditions.source_labels, report);
    names::gateways(&conditions.gateways, report);
    if let Some(namespace) = filled(&conditions.source_namespace) {
        names::dns_label("a namespace", namespace, namespace.span, report);
    }
}

fn string_match(condition: &StringMatch, report: &mut Report) {
    if let Some(prefix) = condition.prefix.as_ref().filter(|prefix| prefix.is_empty()) {
        report.refuse(
            prefix.span,
            "`prefix` cannot be empty here: to match any value, use `regex: \".*\"`",
        );
    }
    if let Some(pattern) = &condition.regex {
        regex::check(pattern, report);
    }
}

fn header_name(header: &Pair<StringMatch>, on_mesh: bool, report: &mut Report) {
    if !is_jwt_claim(&header.key) {
        if ![":method", ":scheme", ":authority", ":path", ":status"].contains(&header.key.as_str())
        {
            headers::name(&header.key, header.span, report);
        }
    } else if on_mesh {
        report.refuse(
            header.span,
            "only a gateway can match on a JWT claim: name one under `gateways`, without `mesh`",
        );
    }
}

fn is_jwt_claim(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.strip_prefix("@request.auth.claims")
        .is_some_and(|claim| matches!(claim.as_bytes(), [b'.', _, ..] | [b'[', _, .., b']']))
}
