//! What the Gateway API's CRDs refuse. Istio's webhook has no say on these kinds.

mod filter;
mod gateway;
mod route;

use std::net::IpAddr;

use source::Span;

use super::{Report, names};
use crate::{Kind, Resource, Text};

pub(super) fn check(resource: &Resource, report: &mut Report) {
    match &resource.kind {
        Kind::KubernetesGateway(spec) => gateway::check(spec, report),
        Kind::ReferenceGrant(spec) => {
            count("from", spec.from.len(), 1, 16, spec.span, report);
            count("to", spec.to.len(), 1, 16, spec.span, report);
        }
        Kind::HttpRoute(spec) => route::http(spec, report),
        Kind::GrpcRoute(spec) => route::grpc(spec, report),
        _ => return,
    }
    if let Some(common) = resource.kind.route() {
        route::common(&common, resource.meta.name.span, report);
    }
    names::resource_name(&resource.meta, report);
}

fn count(field: &str, found: usize, least: usize, most: usize, span: Span, report: &mut Report) {
    if found < least {
        report.refuse(span, &format!("`{field}` may not be empty"));
    } else if found > most {
        report.refuse(
            span,
            &format!("`{field}` may have at most {most} items, but it has {found}"),
        );
    }
}

/// Lower-case labels with dots between them.
fn is_dns_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(allowed) && label.trim_matches('-') == label
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

fn dns_name(what: &str, name: Option<&Text>, report: &mut Report) {
    if let Some(name) = name.filter(|name| !is_dns_name(name)) {
        let message = format!(
            "`{}` cannot be {what}: use only lower-case letters, digits, `-` and `.`",
            name.value
        );
        report.refuse(name.span, &message);
    }
}

fn hostname(name: &Text, report: &mut Report) {
    if is_dns_name(name.strip_prefix("*.").unwrap_or(name)) {
        return;
    }
    let advice = match name.as_str() {
        "*" => "to serve every host, leave it out",
        text if text.contains(':') && text.parse::<IpAddr>().is_err() => {
            "leave out the scheme and port"
        }
        _ => "write a DNS name in lower case, which may start with `*.`",
    };
    report.refuse(
        name.span,
        &format!("`{}` is not a hostname: {advice}", name.value),
    );
}

fn port(number: Option<&source::Spanned<u32>>, report: &mut Report) {
    if let Some(number) = number {
        report.range("a port", number, 1..=65535);
    }
}

/// Refuses each name that an earlier one has already.
fn unique(what: &str, names: &mut dyn Iterator<Item = &Text>, report: &mut Report) {
    let mut seen = foldhash::HashSet::default();
    for name in names.filter(|name| !seen.insert(name.value.clone())) {
        report.refuse(
            name.span,
            &format!("{what} `{}` is in this list twice", name.value),
        );
    }
}

fn header_name(name: &Text, report: &mut Report) {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    if name.is_empty() || !name.chars().all(allowed) {
        let message = format!(
            "`{}` cannot name a header or parameter here: use letters, digits and `-`",
            name.value
        );
        report.refuse(name.span, &message);
    }
}

fn not_empty(value: &Text, report: &mut Report) {
    if value.is_empty() {
        report.refuse(value.span, "`value` may not be empty");
    }
}
