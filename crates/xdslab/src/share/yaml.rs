//! A scenario as a file for people to read and edit.

use serde_json::{Map, Value};

use crate::Scenario;

/// YAML looks at most 1024 characters ahead for a key's colon.
const MAX_SIMPLE_KEY: usize = 1000;

impl Scenario {
    /// A file that [`Scenario::read`] reads back equal. Text of several lines is a `|` block,
    /// unless it has characters that a block cannot hold, such as carriage returns.
    pub fn to_yaml(&self) -> String {
        let mut yaml = String::new();
        if let Ok(Value::Object(fields)) = serde_json::from_str(&self.to_json_text()) {
            write_entries(&mut yaml, &fields, "");
        }
        yaml
    }
}

/// The first key goes where the output stands, and the others after `indent`.
fn write_entries(out: &mut String, entries: &Map<String, Value>, indent: &str) {
    let deeper = format!("{indent}  ");
    for (index, (key, value)) in entries.iter().enumerate() {
        if index > 0 {
            *out += indent;
        }
        match string(key) {
            key if key.len() > MAX_SIMPLE_KEY => *out += &format!("? {key}\n{indent}:"),
            key => *out += &format!("{key}:"),
        }
        match value {
            Value::String(text) if fits_block(text) => write_block(out, text, &deeper),
            _ if fits_line(value) => *out += &format!(" {}\n", inline(value)),
            _ => {
                *out += &format!("\n{deeper}");
                write_value(out, value, &deeper);
            }
        }
    }
}

fn write_value(out: &mut String, value: &Value, indent: &str) {
    match value {
        Value::Object(entries) if !fits_line(value) => write_entries(out, entries, indent),
        Value::Array(items) if !fits_line(value) => {
            for (index, item) in items.iter().enumerate() {
                *out += if index > 0 { indent } else { "" };
                *out += "- ";
                write_value(out, item, &format!("{indent}  "));
            }
        }
        _ => *out += &format!("{}\n", inline(value)),
    }
}

fn fits_line(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries.is_empty(),
        Value::Array(items) => !items.iter().any(|item| item.is_object() || item.is_array()),
        _ => true,
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(inline).collect();
            format!("[{}]", items.join(", "))
        }
        _ => value.to_string(),
    }
}

fn fits_block(text: &str) -> bool {
    let is_fit = |c| matches!(c, '\n' | '\t') || !needs_escape(c);
    text.contains('\n') && !text.trim().is_empty() && text.chars().all(is_fit)
}

fn write_block(out: &mut String, text: &str, indent: &str) {
    *out += match text.starts_with([' ', '\t', '\n']) {
        true => " |2",
        false => " |",
    };
    *out += match text.strip_suffix('\n') {
        None => "-\n",
        Some(rest) if rest.ends_with('\n') => "+\n",
        Some(_) => "\n",
    };
    for line in text.split_terminator('\n') {
        *out += if line.is_empty() { "" } else { indent };
        *out += line;
        out.push('\n');
    }
}

fn string(text: &str) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if needs_escape(c) => quoted += &format!("\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn is_plain(text: &str) -> bool {
    let is_safe = |c: char| c.is_alphanumeric() || " -_./:=".contains(c);
    text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && text.chars().all(is_safe)
        // The reader knows best which words are booleans, and which colons make a mapping.
        && source::parse(text).is_ok_and(|node| node.as_str() == Some(text))
}

/// Control characters, and those that some YAML readers take for line breaks or refuse.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}
