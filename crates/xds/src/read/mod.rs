//! Parsed YAML or JSON to a typed tree, by the rules of proto JSON as Envoy applies them.

mod patch;
mod scalar;
mod spelling;

use smol_str::SmolStr;
use source::{Diagnostic, Entry, Span};

use crate::schema::{Field, MessageType, Shape, TYPE_KEY, Type};
use crate::{Message, Node, Value, unmodelled_in};

pub use patch::read_patch;

/// The code of the error on a field that its message does not have.
pub const UNKNOWN_FIELD: &str = "unknown-field";
const INVALID_VALUE: &str = "invalid-value";

/// Reads an instance of the message with this full name, or with [`ANY`](crate::ANY) one that names
/// its own. A field with an error is left out, and the rest is still read.
pub fn read(node: &source::Node, message: &str) -> (Node, Vec<Diagnostic>) {
    Reader::default().finish(node, message)
}

/// As [`read`], from JSON that has no place in any file.
pub fn read_json(json: &serde_json::Value, message: &str) -> (Node, Vec<Diagnostic>) {
    read(&unplaced(json), message)
}

fn unplaced(json: &serde_json::Value) -> source::Node {
    use serde_json::Value as Json;
    let span = Span::default();
    let entry = |(key, value): (&String, &Json)| Entry {
        key: key.into(),
        key_span: span,
        value: unplaced(value),
    };
    let value = match json {
        Json::Null => source::Value::Null,
        Json::Bool(flag) => source::Value::Bool(*flag),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => source::Value::Int(whole),
            None => source::Value::Float(number.as_f64().unwrap_or(f64::NAN)),
        },
        Json::String(text) => source::Value::Text(text.into()),
        Json::Array(items) => source::Value::List(items.iter().map(unplaced).collect()),
        Json::Object(entries) => source::Value::Map(entries.iter().map(entry).collect()),
    };
    source::Node { span, value }
}

#[derive(Default)]
struct Reader {
    /// Set when the text is for istiod to read.
    istiod: Option<patch::GoDuration>,
    diagnostics: Vec<Diagnostic>,
}

impl Reader {
    fn finish(mut self, node: &source::Node, message: &str) -> (Node, Vec<Diagnostic>) {
        let tree = self.value(node, Type::named(message), "the resource");
        let tree = tree.unwrap_or_else(|| Message::new().because(node.span));
        for part in unmodelled_in(&tree, message) {
            let span = part.origin.span().unwrap_or(node.span);
            self.diagnostics
                .push(Diagnostic::not_modelled(span, &part.what));
        }
        (tree, self.diagnostics)
    }

    fn scalar(&self, node: &source::Node, of: Type) -> Result<Value, String> {
        match self.istiod {
            Some(go) => patch::scalar(node, of, go),
            None => scalar::read(node, of),
        }
    }

    /// `label` is what errors call the value.
    fn value(&mut self, node: &source::Node, of: Type, label: &str) -> Option<Node> {
        let value = match of {
            Type::Json => verbatim(node).value,
            Type::Struct => self.mapping(node, label).map(|_| verbatim(node).value)?,
            Type::Any => self.extension(node, label)?,
            Type::Message(id) => {
                let entries = self.mapping(node, label)?;
                self.message(entries, id.get())
            }
            _ => match self.scalar(node, of) {
                Ok(value) => value,
                Err(wanted) => return self.mismatch(node, label, &wanted),
            },
        };
        Some(Node::from(value).because(node.span))
    }

    fn mapping<'a>(&mut self, node: &'a source::Node, label: &str) -> Option<&'a [Entry]> {
        match &node.value {
            source::Value::Map(entries) => Some(entries),
            _ => self.mismatch(node, label, "a mapping"),
        }
    }

    fn extension(&mut self, node: &source::Node, label: &str) -> Option<Value> {
        let entries = self.mapping(node, label)?;
        let Some(named) = node.get(TYPE_KEY) else {
            if entries.is_empty() {
                return Some(verbatim(node).value);
            }
            let why = format!("{label} needs an \"@type\" that names its message");
            return self.refuse(INVALID_VALUE, node.span, why);
        };
        let Some(url) = named.as_str().filter(|url| url.contains('/')) else {
            return self.mismatch(named, TYPE_KEY, "a URL such as type.googleapis.com/NAME");
        };
        Some(match MessageType::at_url(url) {
            Some(message) => self.message(entries, message),
            None => match self.istiod.and_then(|_| patch::unknown_type(url)) {
                Some(why) => return self.refuse(INVALID_VALUE, named.span, why),
                None => verbatim(node).value,
            },
        })
    }

    fn message(&mut self, entries: &[Entry], message: &MessageType) -> Value {
        let mut fields = Vec::with_capacity(entries.len());
        let mut set = Vec::with_capacity(entries.len());
        for entry in entries {
            // Dumps and file subscriptions name the type of each resource, so any message may.
            if entry.key == TYPE_KEY {
                fields.push(verbatim_entry(entry));
            } else if let Some(field) = self.field_named(entry, message)
                && (entry.value.value != source::Value::Null || field.of == Type::Json)
                && self.claim(entry, field, &mut set).is_some()
                && let Some(node) = self.field(&entry.value, field)
            {
                fields.push((SmolStr::new_static(field.name), node.because(entry.span())));
            }
        }
        Value::Fields(fields.into())
    }

    fn field_named<'a>(&mut self, entry: &Entry, message: &'a MessageType) -> Option<&'a Field> {
        let mut fields = message.fields.iter();
        if let Some(field) = fields.find(|field| spelling::spells(&entry.key, field.name)) {
            return Some(field);
        }
        let mut why = format!("{} has no field \"{}\"", message.name, entry.key);
        let mut names = message.fields.iter().map(|field| field.name);
        let meant = source::closest(&entry.key, &mut names);
        if let Some(name) = meant {
            why += &format!("; did you mean \"{name}\"?");
        }
        let refusal = Diagnostic::refusal(UNKNOWN_FIELD, entry.key_span, why);
        self.diagnostics.push(refusal.suggesting(&entry.key, meant));
        None
    }

    /// Adds `field` to those that are `set`, unless it or another of its oneof is among them.
    fn claim<'a>(
        &mut self,
        entry: &Entry,
        field: &'a Field,
        set: &mut Vec<&'a Field>,
    ) -> Option<()> {
        let excludes = |other: &&&Field| {
            other.name == field.name || (field.oneof.is_some() && other.oneof == field.oneof)
        };
        let why = match set.iter().find(excludes) {
            None => {
                set.push(field);
                return Some(());
            }
            Some(other) if other.name == field.name => format!("{} is set twice", field.name),
            Some(other) => format!("only one of {} and {} can be set", other.name, field.name),
        };
        self.refuse(INVALID_VALUE, entry.key_span, why)
    }

    fn field(&mut self, node: &source::Node, field: &Field) -> Option<Node> {
        let Field { name, of, .. } = *field;
        match field.shape {
            Shape::Single => self.value(node, of, name),
            // Envoy also takes a wrapper spelt out as the message that it is.
            Shape::Wrapped => match node.entries() {
                [only] if only.key == "value" && self.istiod.is_none() => {
                    self.value(&only.value, of, name)
                }
                _ => self.value(node, of, name),
            },
            Shape::List => {
                // Envoy takes a lone value for a list of one.
                let items = match &node.value {
                    source::Value::List(items) => items,
                    _ if self.istiod.is_some() => return self.mismatch(node, name, "a list"),
                    _ => std::slice::from_ref(node),
                };
                let read = items.iter().filter_map(|item| self.value(item, of, name));
                Some(Node::list(read))
            }
            Shape::Map => {
                let entries = self.mapping(node, name)?.iter().filter_map(|entry| {
                    let value = self.value(&entry.value, of, &entry.key)?;
                    Some((entry.key.clone(), value.because(entry.span())))
                });
                Some(Value::Fields(entries.collect()).into())
            }
        }
    }

    fn mismatch<T>(&mut self, node: &source::Node, label: &str, wanted: &str) -> Option<T> {
        let why = format!("{label} must be {wanted}, found {}", describe(node));
        self.refuse(INVALID_VALUE, node.span, why)
    }

    fn refuse<T>(&mut self, code: &'static str, span: Span, why: String) -> Option<T> {
        self.diagnostics.push(Diagnostic::refusal(code, span, why));
        None
    }
}

fn describe(node: &source::Node) -> String {
    match &node.value {
        source::Value::Null => "nothing".into(),
        source::Value::Bool(flag) => flag.to_string(),
        source::Value::Int(number) => number.to_string(),
        source::Value::Float(number) => number.to_string(),
        source::Value::Text(text) => format!("\"{text}\""),
        source::Value::List(_) => "a list".into(),
        source::Value::Map(_) => "a mapping".into(),
    }
}

fn verbatim(node: &source::Node) -> Node {
    let value = match &node.value {
        source::Value::Null => Value::Null,
        source::Value::Bool(flag) => Value::Bool(*flag),
        source::Value::Int(number) => Value::Int(*number),
        source::Value::Float(number) => Value::Float(*number),
        source::Value::Text(text) => Value::Text(text.clone()),
        source::Value::List(items) => Value::List(items.iter().map(verbatim).collect()),
        source::Value::Map(entries) => Value::Fields(entries.iter().map(verbatim_entry).collect()),
    };
    Node::from(value).because(node.span)
}

fn verbatim_entry(entry: &Entry) -> (SmolStr, Node) {
    (
        entry.key.clone(),
        verbatim(&entry.value).because(entry.span()),
    )
}
