//! Merges a delegate's rule with the rule that delegates to it.

use manifest::{HttpMatch, HttpRoute, Map, StringMatch, Text};
use smol_str::format_smolstr;
use source::Span;

use crate::Reason;
use crate::mesh::span_of;

/// A condition of the delegate's that istiod cannot see to be within the root's.
type Conflict = Reason;

/// Gives `rule` all that it leaves to `root`.
pub(super) fn under(root: &HttpRoute, rule: &mut HttpRoute) -> Result<(), Conflict> {
    rule.name = joined(&root.name, &rule.name);
    if rule.matches.is_empty() {
        rule.matches.clone_from(&root.matches);
    } else if !root.matches.is_empty() {
        rule.matches = crossed(&root.matches, &rule.matches)?;
    }
    inherit(&mut rule.rewrite, &root.rewrite);
    inherit(&mut rule.direct_response, &root.direct_response);
    inherit(&mut rule.timeout, &root.timeout);
    inherit(&mut rule.retries, &root.retries);
    inherit(&mut rule.fault, &root.fault);
    inherit(&mut rule.mirror, &root.mirror);
    inherit(&mut rule.mirror_percentage, &root.mirror_percentage);
    inherit(&mut rule.cors_policy, &root.cors_policy);
    inherit(&mut rule.headers, &root.headers);
    if rule.mirror_percent_alias.is_none() {
        inherit(&mut rule.mirror_percent, &root.mirror_percent);
        rule.mirror_percent_alias
            .clone_from(&root.mirror_percent_alias);
    }
    if rule.mirrors.is_empty() {
        rule.mirrors.clone_from(&root.mirrors);
    }
    Ok(())
}

fn inherit<T: Clone>(own: &mut Option<T>, root: &Option<T>) {
    if own.is_none() {
        own.clone_from(root);
    }
}

fn filled(text: &Option<Text>) -> Option<&Text> {
    text.as_ref().filter(|text| !text.is_empty())
}

fn joined(root: &Option<Text>, own: &Option<Text>) -> Option<Text> {
    match (filled(root), filled(own)) {
        (Some(root), Some(own)) => Some(Text {
            value: format_smolstr!("{}-{}", root.value, own.value),
            span: own.span,
        }),
        (root, own) => own.or(root).cloned(),
    }
}

/// Every pair that agrees. One match that fits under none of the root's costs the whole rule.
fn crossed(roots: &[HttpMatch], own: &[HttpMatch]) -> Result<Vec<HttpMatch>, Conflict> {
    let mut merged = Vec::new();
    for condition in own {
        let (before, mut first_conflict) = (merged.len(), None);
        for root in roots {
            match agree(root, condition) {
                Ok(()) => merged.push(both(root, condition)),
                Err(conflict) => first_conflict = first_conflict.or(Some(conflict)),
            }
        }
        if let Some(conflict) = first_conflict.filter(|_| merged.len() == before) {
            return Err(conflict);
        }
    }
    Ok(merged)
}

fn both(root: &HttpMatch, own: &HttpMatch) -> HttpMatch {
    let mut merged = own.clone();
    merged.name = joined(&root.name, &own.name);
    inherit(&mut merged.uri, &root.uri);
    inherit(&mut merged.scheme, &root.scheme);
    inherit(&mut merged.method, &root.method);
    inherit(&mut merged.authority, &root.authority);
    merged.headers.inherit(&root.headers);
    merged.without_headers.inherit(&root.without_headers);
    merged.query_params.inherit(&root.query_params);
    merged.source_labels.inherit(&root.source_labels);
    merged.port = (merged.port.filter(|port| port.value != 0)).or(root.port.clone());
    merged.stat_prefix = filled(&own.stat_prefix)
        .or(root.stat_prefix.as_ref())
        .cloned();
    if own.gateways.is_empty() {
        merged.gateways.clone_from(&root.gateways);
    }
    merged
}

fn require(holds: bool, field: &'static str, root: Span) -> Result<(), Conflict> {
    holds
        .then_some(())
        .ok_or(Reason::DelegateConflict { field, root })
}

fn agree(root: &HttpMatch, own: &HttpMatch) -> Result<(), Conflict> {
    for (field, wide, narrow) in [
        ("uri", &root.uri, &own.uri),
        ("scheme", &root.scheme, &own.scheme),
        ("method", &root.method, &own.method),
        ("authority", &root.authority, &own.authority),
    ] {
        if let (Some(wide), Some(narrow)) = (wide, narrow) {
            require(narrows(wide, narrow), field, wide.span)?;
        }
    }
    agree_by_name("headers", &root.headers, &own.headers)?;
    agree_by_name(
        "withoutHeaders",
        &root.without_headers,
        &own.without_headers,
    )?;
    agree_by_name("queryParams", &root.query_params, &own.query_params)?;
    let any_case = |one: &HttpMatch| one.ignore_uri_case.as_deref() == Some(&true);
    let written = root
        .ignore_uri_case
        .as_ref()
        .map_or(root.span, |it| it.span);
    require(any_case(root) == any_case(own), "ignoreUriCase", written)?;
    agree_on_sender(root, own)
}

fn agree_by_name(
    field: &'static str,
    root: &Map<StringMatch>,
    own: &Map<StringMatch>,
) -> Result<(), Conflict> {
    for narrow in own {
        if let Some(wide) = root.get(&narrow.key) {
            require(narrows(wide, &narrow.value), field, wide.span)?;
        }
    }
    Ok(())
}

fn agree_on_sender(root: &HttpMatch, own: &HttpMatch) -> Result<(), Conflict> {
    if let (Some(wide), Some(narrow)) = (&root.port, &own.port) {
        let holds = wide.value == narrow.value || wide.value == 0 || narrow.value == 0;
        require(holds, "port", wide.span)?;
    }
    // Unlike any other condition, this one must be repeated.
    if let Some(wide) = filled(&root.source_namespace) {
        let repeated = own.source_namespace.as_deref() == Some(&wide.value);
        require(repeated, "sourceNamespace", wide.span)?;
    }
    for label in &own.source_labels {
        if let Some(wide) = root.source_labels.get(&label.key) {
            require(wide.value == label.value.value, "sourceLabels", wide.span)?;
        }
    }
    let listed = |name: &Text| root.gateways.iter().any(|wide| wide.value == name.value);
    let within = own.gateways.len() <= root.gateways.len() && own.gateways.iter().all(listed);
    span_of(&root.gateways).map_or(Ok(()), |wide| require(within, "gateways", wide))
}

/// istiod compares only literals: a regex, or `{}`, narrows nothing and is narrowed by nothing.
fn narrows(wide: &StringMatch, narrow: &StringMatch) -> bool {
    let exact = filled(&narrow.exact);
    match (filled(&wide.exact), filled(&wide.prefix)) {
        (Some(wanted), _) => exact.is_some_and(|exact| exact.value == wanted.value),
        (_, Some(prefix)) => {
            (exact.or(filled(&narrow.prefix))).is_some_and(|text| text.starts_with(prefix.as_str()))
        }
        _ => false,
    }
}
