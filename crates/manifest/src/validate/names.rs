//! Names: of resources, hosts, namespaces, gateways and labels.

use foldhash::HashSet;
use source::Span;

use super::Report;
use crate::{Labels, Meta, Text};

const LABEL_RULE: &str = "use up to 63 letters, digits and `-`, with a letter or digit at each end";

/// Letters and digits, and between them any of `inner`.
fn is_word(text: &str, inner: &[char]) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|c| is_alphanumeric(c) || inner.contains(&c))
}

/// Unlike Kubernetes, Istio lets upper case through.
fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_word(text, &['-'])
}

pub(super) fn dns_label(what: &str, name: &str, span: Span, report: &mut Report) {
    if !is_dns_label(name) {
        report.refuse(span, &format!("`{name}` cannot be {what}: {LABEL_RULE}"));
    }
}

pub(super) fn resource_name(meta: &Meta, report: &mut Report) {
    let name = meta.name.as_str();
    let is_lower_case = !name.contains(|c: char| c.is_ascii_uppercase());
    if name.len() > 253 || !is_lower_case || !name.split('.').all(|part| is_word(part, &['-'])) {
        let rule = "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end";
        report.refuse(
            meta.name.span,
            &format!("`{name}` cannot be a resource's name: {rule}"),
        );
    }
}

/// A DNS name, which may start with a wildcard.
pub(super) fn host(host: &Text, report: &mut Report) {
    if let Some(advice) = host_mistake(host) {
        report.refuse(
            host.span,
            &format!("`{}` is not a host name: {advice}", host.value),
        );
    }
}

fn host_mistake(host: &str) -> Option<&'static str> {
    let (first, domain) = host
        .split_once('.')
        .map_or((host, None), |(first, domain)| (first, Some(domain)));
    let first = first
        .strip_prefix("*-")
        .or(first.strip_prefix('*'))
        .unwrap_or(first);
    let starts_well = is_dns_label(first) || host == "*" || host.starts_with("*.");
    if host.len() <= 255 && starts_well && domain.is_none_or(is_domain) {
        return None;
    }
    Some(match host {
        _ if host.contains(['<', '$']) => "replace the placeholder with a real name",
        _ if host.contains('/') => "write the name alone, without a scheme, path or namespace",
        _ if host.parse::<std::net::IpAddr>().is_ok() => {
            "an address needs a ServiceEntry that gives it a name"
        }
        _ if host.contains(':') => "leave the port out, since it has a field of its own",
        _ if host.rfind('*').is_some_and(|at| at > 0) => "a `*` may only stand at the start",
        _ => "use letters, digits and `-`, in parts of up to 63 characters with dots between them",
    })
}

fn is_domain(name: &str) -> bool {
    let ends_in_number = name
        .rsplit('.')
        .next()
        .is_some_and(|last| last.parse::<i64>().is_ok());
    name.is_empty()
        || (!ends_in_number
            && name
                .strip_suffix('.')
                .unwrap_or(name)
                .split('.')
                .all(is_dns_label))
}

pub(super) fn gateways(gateways: &[Text], report: &mut Report) {
    for gateway in gateways {
        let Some((namespace, name)) = gateway.split_once('/') else {
            if gateway.is_empty() || !is_domain(gateway) {
                dns_label("a gateway's name", gateway, gateway.span, report);
            }
            // Istio checks no further than the first name that has no namespace.
            return;
        };
        dns_label("a namespace", namespace, gateway.span, report);
        dns_label("a gateway's name", name, gateway.span, report);
    }
}

pub(super) fn labels(labels: &Labels, report: &mut Report) {
    const INNER: &[char] = &['-', '_', '.'];
    const RULE: &str = "use letters, digits, `-`, `_` and `.`, with a letter or digit at each end";
    for label in labels {
        let (key, value) = (label.key.as_str(), label.value.as_str());
        let (prefix, name) = key
            .split_once('/')
            .map_or((None, key), |(prefix, name)| (Some(prefix), name));
        let is_prefix = |prefix: &str| {
            prefix.len() <= 253 && prefix.split('.').all(|part| is_word(part, &['-']))
        };
        if name.len() > 63 || !is_word(name, INNER) || !prefix.is_none_or(is_prefix) {
            report.refuse(
                label.span,
                &format!("`{key}` cannot be a label's key: {RULE}, up to 63 of them"),
            );
        }
        if !value.is_empty() && !is_word(value, INNER) {
            report.refuse(
                label.span,
                &format!("`{value}` cannot be a label's value: {RULE}"),
            );
        }
    }
}

pub(super) fn export_to(entries: &[Text], own_namespace: &str, report: &mut Report) {
    let mut seen = HashSet::default();
    for entry in entries {
        let namespace = if entry.value == "." {
            own_namespace
        } else {
            entry.as_str()
        };
        if !seen.insert(namespace) {
            report.refuse(entry.span, &format!("`exportTo` names `{namespace}` twice"));
        } else if namespace != "*" {
            dns_label("a namespace", namespace, entry.span, report);
        } else if entries.len() > 1 {
            report.refuse(
                entry.span,
                "`*` exports to every namespace, so it must be the only entry of `exportTo`",
            );
        }
    }
}
