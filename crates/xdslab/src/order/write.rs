//! Writes a parsed value as YAML that reads back the same.

use source::{Node, Value};

/// On one line.
pub(super) fn flow(node: &Node) -> String {
    match &node.value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => serde_json::Value::from(*number).to_string(),
        Value::Text(text) => scalar(text),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(flow).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Map(entries) => {
            let entries = entries.iter();
            let entries: Vec<_> = entries
                .map(|it| format!("{}: {}", scalar(&it.key), flow(&it.value)))
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
    }
}

/// Lines that start at `column`; the first is not indented.
pub(super) fn block(node: &Node, column: usize) -> String {
    let is_inline = |node: &Node| node.items().is_empty() && node.entries().is_empty();
    if is_inline(node) {
        return flow(node);
    }
    let mut lines = Vec::new();
    for item in node.items() {
        lines.push(format!("- {}", block(item, column + 2)));
    }
    for entry in node.entries() {
        let (key, value) = (scalar(&entry.key), &entry.value);
        let inner = column + if value.items().is_empty() { 2 } else { 0 };
        lines.push(match is_inline(value) {
            true => format!("{key}: {}", flow(value)),
            false => format!("{key}:\n{}{}", " ".repeat(inner), block(value, inner)),
        });
    }
    lines.join(&format!("\n{}", " ".repeat(column)))
}

pub(super) fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "-_./".contains(it));
    // Under YAML 1.1, a word such as `yes` is no string.
    match is_word && source::parse(text).is_ok_and(|it| it.as_str() == Some(text)) {
        true => text.to_owned(),
        false => serde_json::Value::from(text).to_string(),
    }
}

/// Whether two values are the same, however they are laid out.
pub(super) fn is_same(one: &Node, other: &Node) -> bool {
    match (&one.value, &other.value) {
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other.iter()).all(|(a, b)| is_same(a, b))
        }
        (Value::Map(entries), Value::Map(others)) => {
            let is_shared =
                |it: &source::Entry| other.get(&it.key).is_some_and(|b| is_same(&it.value, b));
            entries.len() == others.len() && entries.iter().all(is_shared)
        }
        (one, other) => one == other,
    }
}
