//! A change as text, laid out like YAML.

use serde_json::Value as Json;

use super::Change;

impl Change {
    /// Each starts with `-` or `+`. A side that is longer than `most` lines is cut short.
    pub fn lines(&self, most: usize) -> Vec<String> {
        let mut all = Vec::new();
        for (sign, value) in [('-', &self.before), ('+', &self.after)] {
            let Some(value) = value else { continue };
            let mut lines = match self.path.as_str() {
                "" => block(value),
                path => entry(path, value),
            };
            if lines.len() > most.saturating_add(1) {
                let rest = lines.split_off(most).len();
                lines.push(format!("… {rest} more lines"));
            }
            all.extend(lines.iter().map(|line| format!("{sign} {line}")));
        }
        all
    }
}

fn entry(key: &str, value: &Json) -> Vec<String> {
    let mut lines = block(value);
    let head = match (value, lines.as_slice()) {
        (Json::String(text), _) if text.contains('\n') => format!("{key}: |"),
        (Json::Object(fields), _) if !fields.is_empty() => format!("{key}:"),
        (Json::Array(items), _) if !items.is_empty() => format!("{key}:"),
        (_, lines) => return vec![format!("{key}: {}", lines.concat())],
    };
    lines.iter_mut().for_each(|line| line.insert_str(0, "  "));
    lines.insert(0, head);
    lines
}

fn block(value: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    match value {
        Json::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                lines.extend(entry(key, value));
            }
        }
        Json::Array(items) if !items.is_empty() => {
            for item in items {
                for (index, line) in block(item).iter().enumerate() {
                    lines.push(format!("{} {line}", if index == 0 { '-' } else { ' ' }));
                }
            }
        }
        Json::String(text) if !text.is_empty() => lines.extend(text.lines().map(String::from)),
        _ => lines.push(value.to_string()),
    }
    lines
}
