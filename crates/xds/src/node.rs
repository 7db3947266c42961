//! The tree, and how to build one.

use std::rc::Rc;
use std::time::Duration;

use smol_str::SmolStr;
use source::{Span, Spanned, same};

/// Why a node is there. Never serialised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// For the same reason as the node that holds it.
    #[default]
    Parent,
    /// This text, typed or assumed, caused it.
    Written(Span),
    /// Istio adds it unasked. The text names the default, as in "Istio's default retry policy".
    /// The second reference makes every node a sixth smaller.
    Default(&'static &'static str),
}

impl Origin {
    /// This origin, or the `enclosing` one if it has none of its own.
    #[must_use]
    pub fn or(self, enclosing: Origin) -> Origin {
        match self {
            Origin::Parent => enclosing,
            own => own,
        }
    }

    pub fn span(self) -> Option<Span> {
        match self {
            Origin::Written(span) => Some(span),
            _ => None,
        }
    }
}

impl From<Span> for Origin {
    fn from(span: Span) -> Self {
        Origin::Written(span)
    }
}

/// A piece of configuration. Cloning shares it, and equality ignores origins.
#[derive(Clone, Debug)]
pub struct Node {
    pub origin: Origin,
    pub value: Value,
}

/// Values hold meaning, not spelling: the writer decides that an int64 is quoted.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A string, or an enum value's name.
    Text(SmolStr),
    Duration(Duration),
    List(Rc<[Node]>),
    /// A message with snake_case field names, a map, or an `Any` with its `@type`.
    Fields(Rc<[(SmolStr, Node)]>),
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Node {
    #[must_use]
    pub fn because(mut self, origin: impl Into<Origin>) -> Node {
        self.origin = origin.into();
        self
    }

    /// A copy with this field set, and the same origin.
    #[must_use]
    pub fn with(&self, field: &str, value: Node) -> Node {
        Message::from(self).entry(field, value).because(self.origin)
    }

    /// A copy with this field unset, and the same origin.
    #[must_use]
    pub fn without(&self, field: &str) -> Node {
        let mut message = Message::from(self);
        message.fields.retain(|(name, _)| name != field);
        message.because(self.origin)
    }

    pub fn list<T: Into<Node>>(items: impl IntoIterator<Item = T>) -> Node {
        Value::List(items.into_iter().map(Into::into).collect()).into()
    }

    /// Empty unless this is a message or a map.
    pub fn fields(&self) -> &[(SmolStr, Node)] {
        match &self.value {
            Value::Fields(fields) => fields,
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

    pub fn get(&self, field: &str) -> Option<&Node> {
        let (_, node) = self.fields().iter().find(|(name, _)| same(name, field))?;
        Some(node)
    }

    /// Follows field names separated by dots, as in `address.socket_address.port_value`.
    pub fn at(&self, path: &str) -> Option<&Node> {
        self.trace(path, &mut Origin::Parent)
    }

    /// As [`Node::at`], and replaces `origin` by each that it finds on the way.
    pub fn trace(&self, path: &str, origin: &mut Origin) -> Option<&Node> {
        // `split` takes several times as long, and every reader of the tree comes through here.
        let (mut node, mut start, bytes) = (self, 0, path.as_bytes());
        for end in 0..bytes.len() + 1 {
            if end == bytes.len() || bytes[end] == b'.' {
                (node, start) = (node.get(&path[start..end])?, end + 1);
                *origin = node.origin.or(*origin);
            }
        }
        Some(node)
    }

    /// The items of the list at `path`; none if it is unset.
    pub fn each(&self, path: &str) -> &[Node] {
        self.at(path).map_or(&[], Node::items)
    }

    pub fn text(&self, path: &str) -> Option<&SmolStr> {
        self.at(path)?.as_text()
    }

    pub fn int(&self, path: &str) -> Option<i64> {
        match self.at(path)?.value {
            Value::Int(number) => Some(number),
            _ => None,
        }
    }

    pub fn float(&self, path: &str) -> Option<f64> {
        match self.at(path)?.value {
            Value::Float(number) => Some(number),
            Value::Int(number) => Some(number as f64),
            _ => None,
        }
    }

    pub fn flag(&self, path: &str) -> Option<bool> {
        match self.at(path)?.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn duration(&self, path: &str) -> Option<Duration> {
        match self.at(path)?.value {
            Value::Duration(duration) => Some(duration),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&SmolStr> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// Builds a message, a map or an `Any`, field by field.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Message {
    fields: Vec<(SmolStr, Node)>,
}

impl Message {
    pub fn new() -> Self {
        Self::default()
    }

    /// An `Any` that holds the message with this type URL.
    pub fn typed(type_url: &'static str) -> Self {
        Self::new().set("@type", SmolStr::new_static(type_url))
    }

    pub fn set(self, field: &'static str, value: impl Into<Node>) -> Self {
        self.entry(SmolStr::new_static(field), value)
    }

    pub fn set_some(self, field: &'static str, value: Option<impl Into<Node>>) -> Self {
        match value {
            Some(value) => self.set(field, value),
            None => self,
        }
    }

    /// Sets a repeated field. An empty one stays unset, as protobuf cannot tell the two apart.
    pub fn set_all<T: Into<Node>>(
        self,
        field: &'static str,
        items: impl IntoIterator<Item = T>,
    ) -> Self {
        let list = Node::list(items);
        let filled = !list.items().is_empty();
        self.set_some(field, filled.then_some(list))
    }

    /// Sets a map's entry, or a field whose name is not known in advance.
    pub fn entry(mut self, key: impl Into<SmolStr>, value: impl Into<Node>) -> Self {
        self.put(key.into(), value.into());
        self
    }

    fn put(&mut self, key: SmolStr, value: Node) {
        let field = key.as_str();
        match self.fields.iter_mut().find(|(name, _)| same(name, field)) {
            Some((_, old)) => *old = value,
            None => self.fields.push((key, value)),
        }
    }

    pub fn because(self, origin: impl Into<Origin>) -> Node {
        Node::from(self).because(origin)
    }
}

impl From<&Node> for Message {
    fn from(node: &Node) -> Self {
        Message {
            fields: node.fields().to_vec(),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Node {
            origin: Origin::Parent,
            value,
        }
    }
}

impl From<Message> for Node {
    fn from(message: Message) -> Self {
        Value::Fields(message.fields.into()).into()
    }
}

impl<T: Clone + Into<Node>> From<&Spanned<T>> for Node {
    fn from(written: &Spanned<T>) -> Self {
        written.value.clone().into().because(written.span)
    }
}

macro_rules! scalar_nodes {
    ($($from:ty => $variant:ident),* $(,)?) => {$(
        impl From<$from> for Node {
            fn from(value: $from) -> Self {
                Value::$variant(value.into()).into()
            }
        }
    )*};
}

scalar_nodes! {
    bool => Bool,
    u16 => Int, i32 => Int, u32 => Int, i64 => Int,
    f64 => Float,
    &str => Text, String => Text, SmolStr => Text,
    Duration => Duration,
}
