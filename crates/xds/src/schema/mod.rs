//! The table of Envoy's messages: names, types, oneofs, and what is modelled.

mod parse;

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::{Node, Value};

const TABLES: [&str; 8] = [
    include_str!("../../messages/bootstrap.txt"),
    include_str!("../../messages/cluster.txt"),
    include_str!("../../messages/core.txt"),
    include_str!("../../messages/http_filters.txt"),
    include_str!("../../messages/istio.txt"),
    include_str!("../../messages/listener.txt"),
    include_str!("../../messages/route.txt"),
    include_str!("../../messages/tls.txt"),
];

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| parse::schema(&TABLES));

/// The key under which an `Any` names its message.
pub(crate) const TYPE_KEY: &str = "@type";

#[derive(Default)]
struct Schema {
    messages: Vec<MessageType>,
    enums: Vec<EnumType>,
    by_name: HashMap<String, Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Modelled,
    Inert,
    Unmodelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    String,
    Bool,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Double,
    Duration,
    Any,
    /// A mapping that is kept verbatim.
    Struct,
    /// Any value, kept verbatim.
    Json,
    Enum(EnumId),
    Message(MessageId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MessageId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Single,
    /// A scalar in a wrapper message, which is set even when it holds the default.
    Wrapped,
    List,
    Map,
}

pub(crate) struct Field {
    pub name: &'static str,
    pub of: Type,
    pub shape: Shape,
    pub oneof: Option<&'static str>,
    pub constraints: Constraints,
    pub status: Status,
}

/// As `messages/README.md` describes them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Constraints {
    pub required: bool,
    pub min: Option<u32>,
    pub max: Option<u32>,
    pub one_line: bool,
}

pub(crate) struct MessageType {
    /// Without its package.
    pub name: &'static str,
    pub status: Status,
    /// In the order of their numbers.
    pub fields: Vec<Field>,
    /// The places of those that are required.
    pub required: Vec<usize>,
}

pub(crate) struct EnumType {
    /// Names and numbers. The first is the default.
    pub values: Vec<(&'static str, i64)>,
}

fn enum_values(name: &str) -> &'static [(&'static str, i64)] {
    match Type::named(name) {
        Type::Enum(id) => &id.get().values,
        _ => &[],
    }
}

/// The name of a value of the enum with the full name `of`.
pub fn enum_name(of: &str, number: i64) -> Option<&'static str> {
    Some(enum_values(of).iter().find(|it| it.1 == number)?.0)
}

/// The number of a value of the enum with the full name `of`.
pub fn enum_number(of: &str, name: &str) -> Option<i64> {
    Some(enum_values(of).iter().find(|it| it.0 == name)?.1)
}

impl EnumId {
    pub fn get(self) -> &'static EnumType {
        &SCHEMA.enums[self.0]
    }
}

impl MessageId {
    pub fn get(self) -> &'static MessageType {
        &SCHEMA.messages[self.0]
    }
}

impl Type {
    /// The type with this full name. One that the table lacks is kept verbatim.
    pub fn named(name: &str) -> Type {
        match name {
            crate::ANY => Type::Any,
            _ => SCHEMA.by_name.get(name).copied().unwrap_or(Type::Struct),
        }
    }

    /// The message that `node`, a value of this type, is an instance of.
    pub fn message_of(self, node: &Node) -> Option<&'static MessageType> {
        match self {
            Type::Message(id) => Some(id.get()),
            Type::Any => MessageType::at_url(node.get(TYPE_KEY)?.as_text()?),
            _ => None,
        }
    }
}

impl MessageType {
    pub fn at_url(type_url: &str) -> Option<&'static MessageType> {
        match Type::named(name_in_url(type_url)) {
            Type::Message(id) => Some(id.get()),
            _ => None,
        }
    }

    /// The field with this snake_case name, and its rank in the order of printing.
    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        let mut ranked = self.fields.iter().enumerate();
        // The page's build would make a call to compare the lengths.
        ranked.find(|(_, field)| field.name.len() == name.len() && field.name == name)
    }
}

impl Field {
    /// Whether protobuf cannot tell this field, holding `node`, from one that was never set.
    pub fn is_unset_by(&self, node: &Node) -> bool {
        match (self.shape, &node.value) {
            (_, Value::Null) => self.of != Type::Json,
            (Shape::List, Value::List(items)) => items.is_empty(),
            (Shape::Map, Value::Fields(entries)) => entries.is_empty(),
            (Shape::Single, value) if self.oneof.is_none() => is_default(self.of, value),
            _ => false,
        }
    }
}

/// Without their packages.
pub(crate) fn message_names<'a>() -> impl Iterator<Item = &'a str> {
    SCHEMA.messages.iter().map(|message| message.name)
}

pub(crate) fn is_default(of: Type, value: &Value) -> bool {
    match (of, value) {
        (Type::Json | Type::Duration, _) => false,
        (Type::Enum(id), Value::Text(name)) => id.get().values.first() == Some(&(name, 0)),
        (_, Value::Text(text)) => text.is_empty(),
        (_, Value::Bool(flag)) => !flag,
        (_, Value::Int(number)) => *number == 0,
        (_, Value::Float(number)) => *number == 0.0,
        _ => false,
    }
}

pub(crate) fn name_in_url(type_url: &str) -> &str {
    type_url.rsplit_once('/').map_or(type_url, |(_, name)| name)
}
