//! Header names, and the changes that a rule makes to headers.

use source::Span;

use super::{Report, filled};
use crate::{HeaderOperations, Headers, HttpRoute, Text};

pub(super) fn name(name: &str, span: Span, report: &mut Report) {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+,-.^_`|~".contains(c);
    if name.is_empty() || !name.chars().all(is_allowed) {
        report.refuse(
            span,
            &format!("`{name}` is not a header name: use letters, digits and `-`, with no spaces"),
        );
    }
}

pub(super) fn check(headers: &Option<Box<Headers>>, report: &mut Report) {
    let Some(headers) = headers else { return };
    for (operations, is_request) in [(&headers.request, true), (&headers.response, false)] {
        let Some(HeaderOperations {
            set, add, remove, ..
        }) = operations
        else {
            continue;
        };
        for header in set.iter().chain(add) {
            if !(is_request && is_host(&header.key)) {
                changeable(&header.key, header.span, report);
            }
            value(&header.value, report);
        }
        remove
            .iter()
            .for_each(|name| changeable(name, name.span, report));
    }
}

pub(super) fn host_set_once(rule: &HttpRoute, report: &mut Report) {
    let rewritten = rule
        .rewrite
        .as_ref()
        .and_then(|rewrite| filled(&rewrite.authority));
    let request = rule
        .headers
        .as_ref()
        .and_then(|headers| headers.request.as_ref());
    let written = request
        .into_iter()
        .flat_map(|request| request.set.iter().chain(&request.add));
    let hosts = written
        .filter(|header| is_host(&header.key))
        .map(|header| &header.value);
    if let Some(second) = rewritten
        .into_iter()
        .chain(hosts)
        .skip_while(|host| host.is_empty())
        .nth(1)
    {
        report.refuse(
            second.span,
            "this rule already sets the Host header, and may do so only once",
        );
    }
}

fn is_host(name: &str) -> bool {
    name.eq_ignore_ascii_case("host") || name.eq_ignore_ascii_case(":authority")
}

fn changeable(name: &str, span: Span, report: &mut Report) {
    if name.is_empty() {
        report.refuse(span, "a header's name cannot be empty");
    } else if is_host(name) {
        report.refuse(
            span,
            &format!("`{name}` can only be set on a request, not removed or put on a response"),
        );
    } else if name.starts_with(':') {
        report.refuse(
            span,
            &format!("`{name}` is a pseudo-header, which `headers` cannot change"),
        );
    }
}

fn value(value: &Text, report: &mut Report) {
    if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
        report.refuse(
            value.span,
            "a header's value cannot hold a line break or another control character",
        );
    } else if !variables_are_closed(value) {
        report.refuse(value.span, "`%` starts a variable such as `%START_TIME%`, and this one is not closed: write `%%` for a percent sign");
    }
}

fn variables_are_closed(mut text: &str) -> bool {
    while let Some((_, variable)) = text.split_once('%') {
        match after_variable(variable) {
            Some(rest) => text = rest,
            None => return false,
        }
    }
    true
}

/// Skips `NAME%` or `NAME(arguments)%`, where arguments may hold a `%`. `%%` has an empty name.
fn after_variable(variable: &str) -> Option<&str> {
    let end = &variable[variable.find(['%', '('])?..];
    end.strip_prefix('%')
        .or_else(|| end.split_once(')')?.1.trim_start().strip_prefix('%'))
}
