//! The keys that an AuthorizationPolicy can test, and the values that each takes.

use std::net::IpAddr;

use source::closest;

use super::Report;
use crate::Text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attribute {
    Principal,
    Namespace,
    ServiceAccount,
    TrustDomain,
    /// A condition may hold more than the field: istiod lets a `/` through.
    TrustDomainKey,
    /// Something that a JWT says.
    Token,
    Address,
    Port,
    Path,
    Other,
}

impl Attribute {
    pub fn is_identity(self) -> bool {
        !matches!(self, Self::Address | Self::Port | Self::Path | Self::Other)
    }
}

const KEYS: [(&str, Attribute); 12] = [
    ("source.ip", Attribute::Address),
    ("remote.ip", Attribute::Address),
    ("destination.ip", Attribute::Address),
    ("destination.port", Attribute::Port),
    ("source.namespace", Attribute::Namespace),
    ("source.principal", Attribute::Principal),
    ("source.serviceAccount", Attribute::ServiceAccount),
    ("source.trustDomain", Attribute::TrustDomainKey),
    ("request.auth.principal", Attribute::Token),
    ("request.auth.audiences", Attribute::Token),
    ("request.auth.presenter", Attribute::Token),
    ("connection.sni", Attribute::Other),
];

/// These are followed by a name in brackets.
const INDEXED_KEYS: [(&str, Attribute); 3] = [
    ("request.headers", Attribute::Other),
    ("request.auth.claims", Attribute::Token),
    ("experimental.envoy.filters.", Attribute::Other),
];

/// What a condition's key stands for. One that stands for nothing is refused.
pub(super) fn attribute(key: &Text, report: &mut Report) -> Option<Attribute> {
    if let Some((_, attribute)) = KEYS.iter().find(|(name, _)| key.value == *name) {
        return Some(*attribute);
    }
    let (stem, index) = key.split_once('[').unwrap_or((key.as_str(), ""));
    let advice = match INDEXED_KEYS.iter().find(|(name, _)| key.starts_with(name)) {
        Some((_, attribute)) if index.len() > 1 && index.ends_with(']') => return Some(*attribute),
        Some(_) => "put the name in brackets, as in `request.headers[user-agent]`".to_owned(),
        None if matches!(
            stem,
            "destination.labels"
                | "destination.name"
                | "destination.namespace"
                | "destination.user"
        ) =>
        {
            "the policy's namespace and `selector` choose the destination".to_owned()
        }
        None => match closest(
            stem,
            &mut KEYS.iter().chain(&INDEXED_KEYS).map(|(name, _)| *name),
        ) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "use one such as `request.headers[NAME]`, `source.ip` or `destination.port`"
                .to_owned(),
        },
    };
    report.refuse(
        key.span,
        &format!(
            "`{}` is not something that a policy can test: {advice}",
            key.value
        ),
    );
    None
}

pub(super) fn check(attribute: Attribute, values: &[Text], report: &mut Report) {
    if let Some(excess) = values
        .get(16)
        .filter(|_| attribute == Attribute::ServiceAccount)
    {
        report.refuse(
            excess.span,
            "a list of service accounts takes at most 16 entries",
        );
    }
    for value in values {
        if value.is_empty() {
            report.refuse(
                value.span,
                "a value cannot be empty: `\"*\"` matches any that is present",
            );
        } else if let Some(mistake) = mistake(attribute, value) {
            report.refuse(value.span, &format!("`{}` is not {mistake}", value.value));
        }
    }
}

fn mistake(attribute: Attribute, value: &str) -> Option<&'static str> {
    match attribute {
        Attribute::Address if !is_range(value) => Some(
            "an address or a range: write one like `10.1.2.3` or `10.1.0.0/16`, with at most /32 (for IPv6, /128)",
        ),
        Attribute::Port if value.starts_with('+') || value.parse::<u16>().is_err() => {
            Some("a port: use a number up to 65535")
        }
        Attribute::ServiceAccount if !is_account(value) => {
            Some("a service account: write `NAME` or `NAMESPACE/NAME`, without `*`")
        }
        Attribute::TrustDomain if value.contains('/') => {
            Some("a trust domain: write the domain alone, such as `cluster.local`")
        }
        Attribute::TrustDomain | Attribute::TrustDomainKey => {
            let fixed = value
                .strip_prefix('*')
                .or(value.strip_suffix('*'))
                .unwrap_or(value);
            fixed
                .contains('*')
                .then_some("a trust domain: it may have one `*`, at its start or its end")
        }
        Attribute::Path => path_mistake(value),
        _ => None,
    }
}

fn is_range(text: &str) -> bool {
    let Some((ip, length)) = text.split_once('/') else {
        return text.parse::<IpAddr>().is_ok();
    };
    let is_plain = length == "0" || !length.starts_with(['0', '+']);
    match (ip.parse(), length.parse::<u8>()) {
        (Ok(IpAddr::V4(_)), Ok(..=32)) | (Ok(IpAddr::V6(_)), Ok(..=128)) => is_plain,
        _ => false,
    }
}

fn is_account(text: &str) -> bool {
    let (namespace, name) = text.split_once('/').unwrap_or((text, text));
    let is_name = |part: &str| !part.is_empty() && !part.contains(['/', '*']);
    text.len() <= 320 && is_name(namespace) && is_name(name)
}

/// Only a path with braces is a template, and has rules.
fn path_mistake(path: &str) -> Option<&'static str> {
    if !path.contains(['{', '}']) {
        return None;
    }
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~%!$&'()+,;:@=".contains(c);
    let mut literals = path
        .trim_matches('/')
        .split('/')
        .filter(|it| !matches!(*it, "{*}" | "{**}"));
    if literals.clone().any(|it| it.contains(['{', '}'])) {
        Some("a path template: braces stand only in `{*}` and `{**}`, each a whole segment")
    } else if path
        .split_once("{**}")
        .is_some_and(|(_, rest)| rest.contains('{'))
    {
        Some("a path template: no `{*}` or `{**}` can follow a `{**}`")
    } else if literals.any(|it| it.is_empty() || !it.chars().all(is_plain)) {
        Some(
            "a path template: its other segments must be plain text, without `*` or `?`, and not empty",
        )
    } else {
        None
    }
}
