//! The tree that a document parses to.

use std::rc::Rc;

use smol_str::SmolStr;

use crate::Span;

/// A value with its place. Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

/// Scalars are typed as kubectl types them (YAML 1.1). Aliases and merge keys are already expanded.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(SmolStr),
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

impl Value {
    /// Names the value for an error message, as in "but it is the number 5".
    pub fn describe(&self) -> String {
        match self {
            Value::Null => "empty".to_owned(),
            Value::Bool(value) => format!("the boolean {value}"),
            Value::Int(value) => format!("the number {value}"),
            Value::Float(value) => format!("the number {value}"),
            Value::Text(text) => match text.char_indices().nth(60) {
                Some((cut, _)) => format!("the string \"{}…\"", &text[..cut]),
                None => format!("the string \"{text}\""),
            },
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: SmolStr,
    pub key_span: Span,
    pub value: Node,
}

impl Entry {
    /// The key and its value together.
    pub fn span(&self) -> Span {
        self.key_span.through(self.value.span)
    }
}

impl Node {
    /// Empty unless this is a mapping.
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()
            .iter()
            .find(|entry| crate::same(&entry.key, key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.entry(key)?.value)
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}
