//! Which kind a resource is, from its `kind` and `apiVersion`.

use source::{Diagnostic, Edit, Fix, Node, Span, Value, closest};

use crate::kinds::{KINDS, KindInfo, UNMODELLED_KINDS};
use crate::retired;
use crate::schema::check::{INVALID, slips};

/// Finds the resource's kind and the place where it is written. An inert kind gives `None`.
pub(super) fn identify(node: &Node) -> Result<Option<(&'static KindInfo, Span)>, Diagnostic> {
    let (kind, kind_span) = header(node, "kind", "VirtualService")?;
    // Two API groups have a Gateway.
    let written = node
        .get("apiVersion")
        .and_then(Node::as_str)
        .unwrap_or_default();
    let all_named = || KINDS.iter().filter(|info| info.name == kind);
    let named = all_named()
        .find(|info| written.starts_with(info.group))
        .or(all_named().next());
    let is_served = |info: &&KindInfo| {
        let (group, version) = written.rsplit_once('/').unwrap_or(("", written));
        info.group == group && info.versions.contains(&version)
    };
    if let Some(info) = named.filter(is_served) {
        return Ok(Some((info, kind_span)));
    }
    let example = named.map_or_else(
        || "networking.istio.io/v1".to_owned(),
        KindInfo::api_version,
    );
    let (api_version, version_span) = header(node, "apiVersion", &example)?;
    let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
    if named.is_some() {
        // Other projects reuse names: Knative has a Service, and Gloo a VirtualService.
        let is_foreign = group.contains('.') && !group.contains("istio");
        if !is_foreign {
            let message = format!(
                "a cluster has no {kind} in `{api_version}`: write `apiVersion: {example}`"
            );
            let (span, text) = (version_span, format!("\"apiVersion\": \"{example}\""));
            let is_bare =
                (span.end - span.start) as usize == "apiVersion: ".len() + api_version.len();
            let text = if is_bare { text.replace('"', "") } else { text };
            let fix = Fix::new(format!("Change to {example}"), Edit::Replace { span, text });
            return Err(Diagnostic::refusal(INVALID, span, message).with_fix(Some(fix)));
        }
    }
    if let Some(instead) = retired::group(group) {
        let message = format!("Istio has retired the {kind} of `{group}`: {instead}");
        return Err(Diagnostic::refusal(INVALID, kind_span, message));
    }
    let unmodelled = UNMODELLED_KINDS
        .iter()
        .filter(|(known, _)| *known == group)
        .flat_map(|(_, kinds)| kinds.iter().copied());
    if unmodelled.clone().any(|known| known == kind) {
        return Err(Diagnostic::not_modelled(
            kind_span,
            &format!("The kind {kind}"),
        ));
    }
    let modelled = KINDS
        .iter()
        .filter(|info| info.group == group)
        .map(|info| info.name);
    let meant = closest(kind, &mut modelled.chain(unmodelled));
    let advice = match meant {
        Some(meant) => format!(": did you mean `{meant}`?"),
        None if ["networking.istio.io", "security.istio.io"].contains(&group) => String::new(),
        None => return Ok(None),
    };
    Err(Diagnostic::refusal(
        INVALID,
        kind_span,
        format!("`{api_version}` has no kind `{kind}`{advice}"),
    )
    .suggesting(kind, meant))
}

/// Reads `kind` or `apiVersion`.
fn header<'a>(node: &'a Node, key: &str, example: &str) -> Result<(&'a str, Span), Diagnostic> {
    let entry = node.entry(key);
    if let Some(entry) = entry
        && let Some(text) = entry.value.as_str()
    {
        return slips::refusal(text, entry.value.span).map_or(Ok((text, entry.span())), Err);
    }
    let mut keys = node.entries().iter();
    if let Some(slip) = keys.find_map(|it| slips::refusal(&it.key, it.key_span)) {
        return Err(slip);
    }
    let mut keys = node.entries().iter().filter(|it| it.key != key);
    if let Some(it) = keys.find(|it| closest(&it.key, &mut [key].into_iter()).is_some())
        && node.get("Name").is_none()
    {
        let message = format!(
            "a resource has no field `{}`: did you mean `{key}`?",
            it.key
        );
        return Err(
            Diagnostic::refusal(INVALID, it.key_span, message).suggesting(&it.key, Some(key))
        );
    }
    let span = entry
        .or(node.entries().first())
        .map_or(node.span, |entry| entry.key_span);
    let message = match &node.value {
        Value::Map(_)
            if node.get("Name").is_some() && node.get("Kind").or(node.get("Labels")).is_some() =>
        {
            source::DESCRIBE_OUTPUT.to_owned()
        }
        Value::Map(_) => format!("a resource needs `{key}`, as in `{key}: {example}`"),
        // With no space after its colons, the JSON below such a comment continues a plain text.
        _ if (node.as_str()).is_some_and(|it| it.starts_with("//") || it.starts_with("/*")) => {
            "a resource cannot start with this kind of comment: remove it, or start it with `#`"
                .to_owned()
        }
        other => format!(
            "expected a resource with `apiVersion` and `kind`, but this is {}",
            other.describe()
        ),
    };
    Err(Diagnostic::refusal(INVALID, span, message))
}
