//! Checks a resource's top level, and hands each part to the schema.

use source::{Diagnostic, Entry, Node, Span, Value, closest};

use super::Metadata;
use crate::PodStatus;
use crate::kinds::KindInfo;
use crate::schema::Type;
use crate::schema::check::{INVALID, Name, Place, check, unknown};
use crate::schema::decode::Decode;

const TOP_LEVEL: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

pub(super) fn check_shape(
    node: &Node,
    info: &KindInfo,
    kind_span: Span,
    found: &mut Vec<Diagnostic>,
) {
    if let Some(spec) = node.get("metadata").and_then(|it| it.entry("spec")) {
        let message = "`metadata` has no field `spec`: it belongs one level up, so indent it less";
        let refusal = Diagnostic::refusal(INVALID, spec.key_span, message);
        return found.push(refusal.with_fix(Some(unknown::outdent(spec))));
    }
    let status = if info.name == "Pod" {
        PodStatus::TYPE
    } else {
        Type::Any
    };
    for (key, expected) in [
        ("metadata", Metadata::TYPE),
        ("spec", if info.flat { Type::Any } else { info.spec }),
        ("status", status),
    ] {
        let name = Name::Field(key);
        match node
            .entry(key)
            .filter(|entry| entry.value.value != Value::Null)
        {
            Some(entry) => check(
                &entry.value,
                expected,
                &Place {
                    name,
                    key_span: entry.key_span,
                    outer: None,
                },
                found,
            ),
            None if key == "status" || matches!(expected, Type::Any) => {}
            None if key == "spec" && !info.needs_spec() => {}
            None => found.push(Diagnostic::refusal(
                INVALID,
                kind_span,
                format!("a {} needs {name}", info.name),
            )),
        }
    }
    if info.flat {
        let place = Place {
            name: Name::Kind(info.name),
            key_span: kind_span,
            outer: None,
        };
        check(node, info.spec, &place, found);
    }
    if info.is_istio() || info.group == crate::gateway_api::GROUP {
        let strays = node
            .entries()
            .iter()
            .filter(|entry| !TOP_LEVEL.contains(&entry.key.as_str()));
        found.extend(strays.map(|entry| stray_field(entry, info)));
    }
}

fn stray_field(entry: &Entry, info: &KindInfo) -> Diagnostic {
    let has_key =
        |table| matches!(table, Type::Message(message) if message.field(&entry.key).is_some());
    let meant = closest(&entry.key, &mut TOP_LEVEL.into_iter());
    let advice = match meant {
        _ if has_key(info.spec) => ": indent it, so that it is inside `spec`".to_owned(),
        _ if has_key(Metadata::TYPE) => ": indent it, so that it is inside `metadata`".to_owned(),
        Some(meant) => format!(": did you mean `{meant}`?"),
        None => String::new(),
    };
    let message = format!("a {} has no field `{}`{advice}", info.name, entry.key);
    let meant = meant.filter(|_| !has_key(info.spec) && !has_key(Metadata::TYPE));
    Diagnostic::refusal(INVALID, entry.key_span, message).suggesting(&entry.key, meant)
}
