//! Writes a new value in the style of a document.

use super::layout::{self, bytes, column, is_flow};
use crate::{DocumentId, Node, Span, Value, syntax};

pub(super) struct Writer<'a> {
    document: &'a str,
    /// The value as flow YAML, from which scalars are copied with their quotes.
    source: &'a str,
    pub value: Node,
    is_json: bool,
    /// How far a mapping, and a list's dashes, stand in from their key.
    map_step: usize,
    list_step: usize,
}

impl<'a> Writer<'a> {
    pub fn new(document: &'a str, root: &Node, source: &'a str) -> Option<Self> {
        let map_step = step(document, root, &|it| !it.entries().is_empty()).unwrap_or(2);
        Some(Writer {
            document,
            source,
            value: syntax::parse(source, DocumentId::default()).ok()?,
            is_json: layout::is_json(document),
            map_step,
            list_step: step(document, root, &|it| !it.items().is_empty()).unwrap_or(map_step),
        })
    }

    pub fn flow(&self, node: &Node) -> String {
        match &node.value {
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.flow(item)).collect();
                format!("[{}]", items.join(", "))
            }
            Value::Map(_) => format!("{{{}}}", self.flow_entries(node)),
            Value::Text(_) => self.text(node.span),
            _ => self.written(node.span).to_owned(),
        }
    }

    pub fn flow_entries(&self, map: &Node) -> String {
        let entries: Vec<_> = (map.entries().iter())
            .map(|entry| format!("{}: {}", self.text(entry.key_span), self.flow(&entry.value)))
            .collect();
        entries.join(", ")
    }

    /// Lines that start at `column`; the first is not indented. `like` is a neighbour to resemble.
    pub fn block(&self, node: &Node, column: usize, like: Option<&Node>) -> String {
        if self.is_inline(node, like) {
            return self.flow(node);
        }
        let mut lines = Vec::new();
        for item in node.items() {
            let like = like.and_then(|list| list.items().last());
            lines.push(format!("- {}", self.block(item, column + 2, like)));
        }
        for entry in node.entries() {
            let like = like.and_then(|map| map.get(&entry.key));
            let value = self.after_key(&entry.value, column, like);
            lines.push(format!("{}:{value}", self.text(entry.key_span)));
        }
        lines.join(&format!("\n{}", " ".repeat(column)))
    }

    /// What follows the colon of a key at `column`.
    pub fn after_key(&self, node: &Node, column: usize, like: Option<&Node>) -> String {
        let column = match node.value {
            _ if self.is_inline(node, like) => return format!(" {}", self.flow(node)),
            Value::List(_) => column + self.list_step,
            _ => column + self.map_step,
        };
        format!("\n{}{}", " ".repeat(column), self.block(node, column, like))
    }

    fn is_inline(&self, node: &Node, like: Option<&Node>) -> bool {
        (node.items().is_empty() && node.entries().is_empty())
            || like.is_some_and(|like| is_flow(self.document, like))
    }

    fn text(&self, span: Span) -> String {
        match self.written(span) {
            plain if self.is_json && !plain.starts_with('"') => format!("\"{plain}\""),
            written => written.to_owned(),
        }
    }

    fn written(&self, span: Span) -> &str {
        self.source.get(bytes(span)).unwrap_or_default()
    }
}

/// How far the document's first block of this kind stands in from its key.
fn step(text: &str, root: &Node, is_kind: &dyn Fn(&Node) -> bool) -> Option<usize> {
    let of_map = |map: &Node| {
        let mut entries = map.entries().iter();
        let entry = entries.find(|it| is_kind(&it.value) && !is_flow(text, &it.value))?;
        let start = entry.value.span.start as usize;
        let step = column(text, start).checked_sub(column(text, entry.key_span.start as usize));
        step.filter(|_| layout::starts_line(text, start))
    };
    of_map(layout::find(root, &|node| of_map(node).is_some())?)
}
