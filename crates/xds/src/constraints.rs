//! Finds the values that break a constraint in the table of messages, for which Envoy refuses them.

use crate::schema::{Constraints, Field, MessageType, Shape, Type};
use crate::{Layer, Node, Origin, Value};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    pub message: String,
    /// Resolved through its parents.
    pub origin: Origin,
}

pub fn violations(resource: &Node, layer: Layer) -> Vec<Violation> {
    let mut found = Vec::new();
    visit(
        resource,
        Type::named(layer.message()),
        Origin::Parent,
        &mut found,
    );
    found
}

fn visit(node: &Node, of: Type, enclosing: Origin, found: &mut Vec<Violation>) {
    let Some(message) = of.message_of(node) else {
        return;
    };
    let origin = node.origin.or(enclosing);
    for field in message.fields.iter().filter(|it| it.constraints.required) {
        found.extend(missing(node, message, field).map(|message| Violation { message, origin }));
    }
    for (name, child) in node.fields() {
        let Some((_, field)) = message.field(name).filter(|(_, it)| !it.is_unset_by(child)) else {
            continue;
        };
        let origin = child.origin.or(origin);
        let mut check = |value: &Node| {
            if let Some(rule) = broken(&field.constraints, &value.value) {
                let (message, origin) = (format!("{name} must {rule}"), value.origin.or(origin));
                found.push(Violation { message, origin });
            }
            visit(value, field.of, origin, found);
        };
        match field.shape {
            Shape::List => child.items().iter().for_each(check),
            Shape::Map => child.fields().iter().for_each(|(_, entry)| check(entry)),
            Shape::Single | Shape::Wrapped => check(child),
        }
    }
}

/// Any field of a oneof stands in for the one that is `required`.
fn missing(node: &Node, message: &MessageType, required: &Field) -> Option<String> {
    let serves = |field: &&Field| {
        field.name == required.name || field.oneof.is_some() && field.oneof == required.oneof
    };
    let is_set = |field: &Field| {
        node.get(field.name)
            .is_some_and(|it| !field.is_unset_by(it))
    };
    let choices = message.fields.iter().filter(serves);
    if choices.clone().any(is_set) {
        return None;
    }
    let names: Vec<_> = choices.map(|field| field.name).collect();
    let one_of = if names.len() > 1 { "one of " } else { "" };
    Some(format!(
        "{} needs {one_of}{}",
        message.name,
        names.join(", ")
    ))
}

/// What the value must do, and does not.
fn broken(constraints: &Constraints, value: &Value) -> Option<String> {
    let Constraints {
        min, max, one_line, ..
    } = *constraints;
    let number = match value {
        Value::Int(number) => *number as f64,
        Value::Float(number) => *number,
        Value::Duration(length) if min.is_some() && length.is_zero() => {
            return Some("be longer than 0s".into());
        }
        Value::Text(text) if min.is_some() && text.is_empty() => {
            return Some("not be empty".into());
        }
        Value::Text(text) if one_line && text.contains(['\0', '\r', '\n']) => {
            return Some("not hold a line break or a NUL".into());
        }
        _ => return None,
    };
    match (min, max) {
        (Some(min), _) if number < min.into() => Some(format!("be at least {min}, found {number}")),
        (_, Some(max)) if number > max.into() => Some(format!("be at most {max}, found {number}")),
        _ => None,
    }
}
