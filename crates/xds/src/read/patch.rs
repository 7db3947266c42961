//! An EnvoyFilter's value, which istiod reads by other rules than Envoy would.

use std::time::Duration;

use source::{Diagnostic, Level, Value as Written};

use super::{Reader, UNKNOWN_FIELD};
use crate::schema::{self, Type};
use crate::{Node, Value};

/// Reads a duration in Go's notation.
pub type GoDuration = fn(&str) -> Option<Duration>;

/// As [`read`](super::read), but a duration may be `1m30s`, an unknown field is only dropped, and
/// none of Envoy's shorthands is taken.
pub fn read_patch(node: &source::Node, message: &str, go: GoDuration) -> (Node, Vec<Diagnostic>) {
    let reader = Reader {
        istiod: Some(go),
        diagnostics: Vec::new(),
    };
    let (tree, mut found) = reader.finish(node, message);
    for unknown in found.iter_mut().filter(|it| it.code == UNKNOWN_FIELD) {
        (unknown.level, unknown.refused) = (Level::Warning, false);
        unknown.message.insert_str(0, "istiod drops this: ");
    }
    (tree, found)
}

/// The error says what was wanted.
pub(super) fn scalar(node: &source::Node, of: Type, go: GoDuration) -> Result<Value, String> {
    match (of, &node.value) {
        (Type::Duration, _) => (node.as_str().and_then(go).map(Value::Duration))
            .ok_or_else(|| "a duration with a unit, such as 5s or 250ms".into()),
        (Type::Bool, Written::Text(_)) => Err("true or false, without quotes".into()),
        _ => match (super::scalar::read(node, of)?, node.as_str()) {
            (Value::Text(name), Some(text)) if matches!(of, Type::Enum(_)) && name != text => {
                Err(name.into())
            }
            (value, _) => Ok(value),
        },
    }
}

/// Why istiod cannot know a type that the table lacks, if that is plain to see.
pub(super) fn unknown_type(url: &str) -> Option<String> {
    let name = schema::name_in_url(url);
    let (package, short) = name.rsplit_once('.')?;
    if name.starts_with("envoy.") && package.ends_with(".v2") {
        return Some(format!(
            "{name} is of the v2 API, which Envoy has dropped: use its v3 form"
        ));
    }
    let sibling = |it: &&str| matches!(Type::named(&[package, it].join(".")), Type::Message(_));
    let meant = source::closest(short, &mut schema::message_names().filter(sibling))?;
    let is_slip = package.contains(".filters.") && meant.len().abs_diff(short.len()) < 2;
    is_slip.then(|| format!("there is no type {name}; did you mean {meant}?"))
}
