//! YAML inside a YAML string, as a ConfigMap holds it.

use crate::{Diagnostic, Document, Entry, Node, Span, Value, syntax};

impl Document {
    /// Parses a string of this document. Spans point into the string as it is written, or, where
    /// escapes or folding hide a line, at the whole of it.
    pub fn parse_embedded(&self, string: &Node) -> Result<Node, Diagnostic> {
        let text = string.as_str().unwrap_or_default();
        let lines = Lines::new(text, string.span, &self.content.text);
        match syntax::parse(text, self.id) {
            Ok(root) => Ok(lines.relocate(&root)),
            Err(mut error) => {
                error.span = lines.span(error.span);
                Err(error)
            }
        }
    }
}

struct Lines {
    whole: Span,
    /// Where each line starts in the string, and where in the document.
    starts: Vec<(u32, Option<u32>)>,
}

impl Lines {
    fn new(text: &str, whole: Span, document: &str) -> Lines {
        let (mut inner, mut outer) = (0, whole.start as usize);
        let mut starts = Vec::new();
        let mut lost = false;
        for line in text.split_inclusive('\n') {
            let rest = document.get(outer..whole.end as usize).filter(|_| !lost);
            let found = rest.and_then(|rest| Some(outer + rest.find(line.trim_end())?));
            // Past a line that is not there, a find could be a coincidence.
            lost = found.is_none();
            starts.push((inner, found.map(|at| at as u32)));
            inner += line.len() as u32;
            outer = found.map_or(outer, |at| at + line.trim_end().len());
        }
        Lines { whole, starts }
    }

    fn offset(&self, inner: u32) -> Option<u32> {
        let next = self.starts.partition_point(|(start, _)| *start <= inner);
        let (start, outer) = self.starts.get(next.checked_sub(1)?)?;
        Some(((*outer)? + inner - start).min(self.whole.end))
    }

    fn span(&self, inner: Span) -> Span {
        match (self.offset(inner.start), self.offset(inner.end)) {
            (Some(start), Some(end)) if start <= end => Span {
                start,
                end,
                ..inner
            },
            _ => self.whole,
        }
    }

    fn relocate(&self, node: &Node) -> Node {
        let entry = |entry: &Entry| Entry {
            key: entry.key.clone(),
            key_span: self.span(entry.key_span),
            value: self.relocate(&entry.value),
        };
        let value = match &node.value {
            Value::List(items) => Value::List(items.iter().map(|it| self.relocate(it)).collect()),
            Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
            scalar => scalar.clone(),
        };
        let span = self.span(node.span);
        Node { span, value }
    }
}
