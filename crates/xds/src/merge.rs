//! Protobuf's merge, as an EnvoyFilter's `MERGE` uses it.

use crate::schema::{Field, MessageType, Shape, TYPE_KEY, Type, name_in_url};
use crate::{Node, Value};

/// Lays `patch` over `base`, both instances of the message with this full name. Lists grow,
/// messages merge, and all else is replaced, unless the patch holds only a default value.
pub fn merge(base: &Node, patch: &Node, message: &str) -> Node {
    match Type::named(message).message_of(base) {
        Some(message) => messages(base, patch, message),
        None => untyped(base, patch),
    }
}

/// Merges what two `Any`s hold, where [`merge`] would replace it. `None` if their types differ.
pub fn merge_extension(base: &Node, patch: &Node) -> Option<Node> {
    let name = extension_name(base)?;
    (Some(name) == extension_name(patch)).then(|| merge(base, patch, name))
}

/// The full name of the message that an `Any` holds.
pub fn extension_name(any: &Node) -> Option<&str> {
    Some(name_in_url(any.get(TYPE_KEY)?.as_text()?))
}

fn messages(base: &Node, patch: &Node, message: &MessageType) -> Node {
    let mut merged = base.clone();
    for (name, new) in patch.fields() {
        let Some((_, field)) = message.field(name).filter(|(_, it)| !it.is_unset_by(new)) else {
            continue;
        };
        for rival in &message.fields {
            if field.oneof.is_some() && rival.oneof == field.oneof && rival.name != field.name {
                merged = merged.without(rival.name);
            }
        }
        let value = match base.get(name) {
            // A TypedStruct's content is free-form, so it merges as a map does.
            Some(old) if message.name == "TypedStruct" && field.of == Type::Struct => {
                maps(old, new)
            }
            Some(old) => values(old, new, field),
            None => new.clone(),
        };
        merged = merged.with(name, value);
    }
    merged
}

fn values(old: &Node, new: &Node, field: &Field) -> Node {
    match (field.shape, field.of) {
        _ if old == new && field.shape == Shape::Wrapped => old.clone(),
        (Shape::List, _) => lists(old, new),
        (Shape::Map, _) => maps(old, new),
        // A wrapper is a message too, and a default in it is not there to be merged.
        (Shape::Wrapped, _) if crate::schema::is_default(field.of, &new.value) => old.clone(),
        (_, Type::Message(id)) => messages(old, new, id.get()),
        (_, Type::Struct) => untyped(old, new),
        (_, Type::Any) if new.fields().len() <= 1 => {
            merge_extension(old, new).unwrap_or(new.clone())
        }
        _ => new.clone(),
    }
}

fn lists(old: &Node, new: &Node) -> Node {
    Node::list([old.items(), new.items()].concat()).because(old.origin)
}

fn maps(old: &Node, new: &Node) -> Node {
    let entries = new.fields().iter();
    entries.fold(old.clone(), |map, (key, value)| {
        map.with(key, value.clone())
    })
}

/// For a message that the table does not describe.
fn untyped(old: &Node, new: &Node) -> Node {
    match (&old.value, &new.value) {
        (Value::List(_), Value::List(_)) => lists(old, new),
        (Value::Fields(_), Value::Fields(entries)) => {
            let mut merged = old.clone();
            for (key, value) in entries.iter() {
                let both = old.get(key).map(|old| untyped(old, value));
                merged = merged.with(key, both.unwrap_or(value.clone()));
            }
            merged
        }
        _ => new.clone(),
    }
}
