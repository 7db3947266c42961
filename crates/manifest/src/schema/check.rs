//! Checks a document against the tables, as the API server checks it against a schema.

pub(crate) mod slips;
pub(crate) mod unknown;

use std::fmt;

use source::{Diagnostic, Entry, Fix, Level, Node, Span, Value};

use super::{Message, Status, Type, scalar};
use source::closest;

/// Istio's code for a resource that fails validation.
pub(crate) const INVALID: &str = "IST0106";

/// A field being checked, with the fields around it.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub name: Name<'a>,
    pub key_span: Span,
    /// The enclosing messages, innermost first.
    pub outer: Option<(&'a Message, &'a Place<'a>)>,
}

/// What a message calls a place. Few places get one, so it is put into words only then.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Name<'a> {
    Kind(&'a str),
    Field(&'a str),
    ItemOf(&'a Name<'a>),
    KeyIn(&'a str, &'a Name<'a>),
}

impl Name<'_> {
    /// The field that holds it, or that it is.
    fn field(&self) -> Option<&str> {
        match self {
            Name::Kind(_) => None,
            Name::Field(name) => Some(name),
            Name::ItemOf(outer) | Name::KeyIn(_, outer) => outer.field(),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Kind(name) => f.write_str(name),
            Name::Field(name) => write!(f, "`{name}`"),
            Name::ItemOf(list) => write!(f, "an item of {list}"),
            Name::KeyIn(key, map) => write!(f, "`{key}` in {map}"),
        }
    }
}

pub(crate) fn check(node: &Node, expected: Type, place: &Place, found: &mut Vec<Diagnostic>) {
    match (expected, &node.value) {
        (Type::Message(message), Value::Map(_)) => check_message(node, message, place, found),
        (Type::List(item_type), Value::List(items)) => {
            let name = Name::ItemOf(&place.name);
            for item in items.iter() {
                check(
                    item,
                    *item_type,
                    &Place {
                        name,
                        key_span: item.span,
                        ..*place
                    },
                    found,
                );
            }
        }
        (Type::Map(value_type), Value::Map(entries)) => {
            for entry in entries.iter() {
                check_pair(entry, *value_type, place, found);
            }
        }
        (Type::Text, Value::Text(text)) if is_free_text(place) => {
            found.extend(slips::typographic(text, node.span));
        }
        (Type::Text | Type::Port, Value::Text(text)) => {
            found.extend(slips::in_text(text, node.span))
        }
        _ if fits(&node.value, expected) => {}
        _ => {
            if let Some(slip) = node.as_str().and_then(|it| slips::refusal(it, node.span)) {
                return found.push(slip);
            }
            // A collection starts on the next line, and the key is what the reader looks for.
            let is_collection = matches!(node.value, Value::Map(_) | Value::List(_));
            let span = if is_collection {
                place.key_span
            } else {
                node.span
            };
            let written = node.as_str().unwrap_or_default();
            let meant = match expected {
                Type::Enum(names) => closest(written, &mut names.iter().copied()),
                _ => None,
            };
            let message = mismatch(place.name, &node.value, expected);
            let fix = meant.map(|meant| Fix::reword(span, written, meant));
            let fix = fix.or_else(|| slips::retyped(node, expected));
            found.push(Diagnostic::refusal(INVALID, span, message).with_fix(fix));
        }
    }
}

/// Annotations and bodies hold other tools' templates and markup.
fn is_free_text(place: &Place) -> bool {
    place.name.field() == Some("annotations")
        || matches!(place.name, Name::Field("string" | "value"))
}

fn check_pair(entry: &Entry, expected: Type, map: &Place, found: &mut Vec<Diagnostic>) {
    let name = Name::KeyIn(&entry.key, &map.name);
    found.extend(slips::in_text(&entry.key, entry.key_span));
    let is_field = !fits(&entry.value.value, expected) && !matches!(expected, Type::Message(_));
    let is_block = matches!(entry.value.value, Value::Map(_) | Value::List(_));
    // `uri` among the headers is a valid header, but hardly the one that was meant.
    let is_match = map.name == Name::Field("headers")
        && ["uri", "queryParams", "sourceLabels"].contains(&entry.key.as_str());
    if ((is_field && is_block) || is_match)
        && let Some((advice, fix)) = unknown::too_deep(entry, map, 1)
    {
        let message = format!(
            "`{}` is read as one of the {}, but {advice}",
            entry.key, map.name
        );
        found.push(
            Diagnostic::new(Level::Warning, "misplaced-field", entry.key_span, message)
                .with_fix(fix),
        );
    }
    if entry.value.value == Value::Null {
        let message = format!("{name} has no value, so it is ignored");
        found.push(Diagnostic::new(
            Level::Warning,
            "empty-value",
            entry.key_span,
            message,
        ));
    } else {
        check(
            &entry.value,
            expected,
            &Place {
                name,
                key_span: entry.key_span,
                ..*map
            },
            found,
        );
    }
}

fn check_message(node: &Node, message: &Message, place: &Place, found: &mut Vec<Diagnostic>) {
    let mut groups = Vec::new();
    let mut misspelt = Vec::new();
    for entry in node.entries() {
        let Some(field) = message.field(&entry.key) else {
            if message.open {
                found.extend(unknown::in_open(entry, message, place));
            } else {
                let (refusal, meant) = unknown::refuse(entry, message, place);
                misspelt.extend(meant);
                found.push(refusal);
            }
            continue;
        };
        if entry.value.value == Value::Null {
            continue;
        }
        let name = Name::Field(field.name);
        if let Some(group) = field.group {
            if let Some((_, rival)) = groups.iter().find(|(taken, _)| *taken == group) {
                let text =
                    format!("{name} cannot be used together with `{rival}`: keep one of them");
                found.push(Diagnostic::refusal(INVALID, entry.key_span, text));
            }
            groups.push((group, field.name));
        }
        if field.status == Status::Unmodelled && has_effect(&entry.value.value) {
            found.push(Diagnostic::not_modelled(entry.span(), &name.to_string()));
        }
        let inner = Place {
            name,
            key_span: entry.key_span,
            outer: Some((message, place)),
        };
        check(&entry.value, field.value, &inner, found);
    }
    for field in message
        .fields
        .iter()
        .filter(|field| field.required && !misspelt.contains(&field.name))
    {
        if node
            .get(field.name)
            .is_none_or(|value| value.value == Value::Null)
        {
            let text = format!("{} needs `{}`. {}", place.name, field.name, field.help);
            found.push(Diagnostic::refusal(INVALID, place.key_span, text));
        }
    }
}

fn has_effect(value: &Value) -> bool {
    match value {
        Value::List(items) => !items.is_empty(),
        Value::Bool(on) => *on,
        _ => true,
    }
}

fn fits(value: &Value, expected: Type) -> bool {
    match (expected, value) {
        (Type::Any, _)
        | (Type::Bool, Value::Bool(_))
        | (Type::Text | Type::Port, Value::Text(_)) => true,
        (Type::Integer { min, max }, _) => {
            scalar::integer(value).is_some_and(|n| (min..=max).contains(&n))
        }
        (Type::Port, _) => scalar::integer(value).is_some_and(|n| u16::try_from(n).is_ok()),
        (Type::Number, _) => scalar::number(value).is_some(),
        (Type::Bytes, Value::Text(text)) => scalar::base64(text).is_some(),
        (Type::Duration, Value::Text(text)) => scalar::duration(text).is_some(),
        (Type::Enum(names), Value::Text(text)) => names.contains(&text.as_str()),
        _ => false,
    }
}

fn mismatch(name: Name, value: &Value, expected: Type) -> String {
    let advice = advice(value, expected)
        .map(|advice| format!(": {advice}"))
        .unwrap_or_default();
    format!(
        "{name} must be {}, but it is {}{advice}",
        wanted(value, expected),
        value.describe()
    )
}

fn wanted(value: &Value, expected: Type) -> String {
    match expected {
        Type::Integer { min, max } if scalar::integer(value).is_some() => {
            return format!("between {min} and {max}");
        }
        Type::Enum(names) => return format!("one of {}", listed(&mut names.iter().copied())),
        Type::Bool => "true or false",
        Type::Integer { .. } => "a whole number",
        Type::Number => "a number",
        Type::Text => "a string",
        Type::Bytes => "base64 text",
        Type::Duration => "a duration with a unit, such as `2s` or `500ms`",
        Type::Port => "a port's name or a number up to 65535",
        Type::List(_) => "a list",
        Type::Map(_) | Type::Message(_) | Type::Any => "a mapping",
    }
    .to_owned()
}

fn advice(value: &Value, expected: Type) -> Option<String> {
    Some(match (expected, value) {
        (Type::Text, Value::Bool(_)) => {
            "put it in quotes (YAML also reads yes, no, on and off as booleans)".into()
        }
        (Type::Text, Value::Int(_) | Value::Float(_)) => "put it in quotes".into(),
        (Type::Integer { .. } | Type::Number, Value::Text(text)) if text.parse::<f64>().is_ok() => {
            "remove the quotes".into()
        }
        (Type::Bool, Value::Text(text)) if text == "true" || text == "false" => {
            "remove the quotes".into()
        }
        (Type::Enum(names), Value::Text(text)) => {
            format!(
                "did you mean `{}`?",
                closest(text, &mut names.iter().copied())?
            )
        }
        (Type::List(_), _) => "start each item with `- `".into(),
        (Type::Map(_) | Type::Message(_), Value::List(_)) => "remove the `- `".into(),
        (Type::Map(_) | Type::Message(_), Value::Text(text)) if text.contains(':') => {
            "put a space after the colon".into()
        }
        (Type::Message(message), _) => {
            let field = message
                .fields
                .iter()
                .find(|field| fits(value, field.value))?;
            format!("put the value under a field, such as `{}:`", field.name)
        }
        _ => return None,
    })
}

fn listed(names: &mut dyn Iterator<Item = &str>) -> String {
    names
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}
