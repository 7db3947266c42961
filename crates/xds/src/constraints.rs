//! Finds the values that break a constraint in the table of messages, for which Envoy refuses them.

use foldhash::HashSet;

use crate::schema::{Constraints, Field, MessageType, Shape, Type};
use crate::shared::Shared;
use crate::{Layer, Node, Origin, Value};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    pub message: String,
    /// Resolved through its parents.
    pub origin: Origin,
}

pub fn violations(resources: &[Node], layer: Layer) -> Vec<Violation> {
    let (mut search, of) = (Search::default(), Type::named(layer.message()));
    for resource in resources {
        search.message(resource, of, Origin::Parent);
    }
    search.found
}

#[derive(Default)]
struct Search {
    found: Vec<Violation>,
    sound: HashSet<Shared>,
}

impl Search {
    fn message(&mut self, node: &Node, of: Type, origin: Origin) {
        let Some(message) = of.message_of(node) else {
            return;
        };
        let origin = node.origin.or(origin);
        for place in &message.required {
            let missing = missing(node, message, &message.fields[*place]);
            (self.found).extend(missing.map(|message| Violation { message, origin }));
        }
        for (name, child) in node.fields() {
            if let Some((_, field)) = message.field(name).filter(|(_, it)| !it.is_unset_by(child)) {
                self.field(field, child, child.origin.or(origin));
            }
        }
    }

    fn field(&mut self, field: &Field, node: &Node, origin: Origin) {
        let mut check = |value: &Node| {
            if let Some(rule) = broken(&field.constraints, &value.value) {
                let message = format!("{} must {rule}", field.name);
                let origin = value.origin.or(origin);
                self.found.push(Violation { message, origin });
            }
            self.unless_sound(value, field.of, origin);
        };
        match field.shape {
            Shape::List => node.items().iter().for_each(check),
            Shape::Map => node.fields().iter().for_each(|(_, entry)| check(entry)),
            Shape::Single | Shape::Wrapped => check(node),
        }
    }

    /// A faulty block is reported wherever it stands, since its origin may differ.
    fn unless_sound(&mut self, node: &Node, of: Type, origin: Origin) {
        let (shared, before) = (Shared::new(node, of, Shape::Single), self.found.len());
        if !shared.is_some_and(|it| self.sound.contains(&it)) {
            self.message(node, of, origin);
            if let Some(shared) = shared.filter(|_| self.found.len() == before) {
                self.sound.insert(shared);
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Message;

    #[test]
    fn a_shared_fault_is_reported_wherever_it_stands() {
        let route =
            Node::from(Message::new().set("direct_response", Message::new().set("status", 200)));
        let host = |origin| {
            let named = Message::new().set("name", "a").set_all("domains", ["a"]);
            named.set_all("routes", [route.clone()]).because(origin)
        };
        let origins = [Origin::Default(&"one"), Origin::Default(&"other")];
        let table = Message::new().set_all("virtual_hosts", origins.map(host));
        let message = "Route needs match".to_owned();
        assert_eq!(
            violations(&[table.into()], Layer::Route),
            origins.map(|origin| Violation {
                message: message.clone(),
                origin
            })
        );
    }
}
