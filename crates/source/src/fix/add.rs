//! Adds a key to a mapping, or an item to a list.

use super::Splice;
use super::layout::{self, block_end, column, is_flow};
use super::render::Writer;
use crate::{Node, Span, Value};

pub(super) fn key(text: &str, root: &Node, map: Span, key: &str, value: &str) -> Option<Splice> {
    let map = map_in(root, map)?;
    if let Some(entry) = map.entry(key) {
        // A key with nothing after it is filled in.
        let colon = entry.key_span.end as usize;
        let rest = text.get(colon..layout::line_end(text, colon))?;
        let after = rest.strip_prefix(':')?.trim_start();
        let is_bare =
            entry.value.value == Value::Null && after.chars().next().is_none_or(|c| c == '#');
        let writer = Writer::new(text, root, value).filter(|_| is_bare)?;
        let value = writer.after_key(
            &writer.value,
            column(text, entry.key_span.start as usize),
            None,
        );
        let at = match value.starts_with('\n') {
            true => colon + rest.trim_end().len(),
            false => colon + 1,
        };
        return Some((at..at, value));
    }
    let source = format!("{{{key}: {value}}}");
    let writer = Writer::new(text, root, &source)?;
    // Entries that `<<` merges in are written elsewhere.
    let last = (map.entries().iter()).rfind(|entry| map.span.contains(entry.key_span));
    if is_flow(text, map) {
        let last = last.map(|entry| entry.span());
        return in_flow(text, map, last, &writer.flow_entries(&writer.value));
    }
    let indent = column(text, last?.key_span.start as usize);
    let at = block_end(text, map.span.end as usize, indent);
    let entry = writer.block(&writer.value, indent, None);
    Some((at..at, format!("{}{entry}\n", " ".repeat(indent))))
}

pub(super) fn item(text: &str, root: &Node, map: Span, name: &str, value: &str) -> Option<Splice> {
    let list = map_in(root, map)?.get(name);
    let Some(list) = list.filter(|list| list.value != Value::Null) else {
        return key(text, root, map, name, &format!("[{value}]"));
    };
    let (writer, last) = (Writer::new(text, root, value)?, list.items().last());
    if is_flow(text, list) {
        let last = last.map(|item| item.span);
        return in_flow(text, list, last, &writer.flow(&writer.value));
    }
    let dash = layout::dash(text, list, list.items().len().checked_sub(1)?)?;
    let (indent, start) = (column(text, dash), last?.span.start as usize);
    let gap = text.get(dash + 1..start);
    let gap = gap.filter(|gap| !gap.is_empty() && gap.bytes().all(|byte| byte == b' '));
    let gap = gap.unwrap_or(" ");
    let item = writer.block(&writer.value, indent + 1 + gap.len(), last);
    let at = block_end(text, list.span.end as usize, indent);
    Some((at..at, format!("{}-{gap}{item}\n", " ".repeat(indent))))
}

fn map_in(root: &Node, span: Span) -> Option<&Node> {
    layout::find(root, &|node| {
        matches!(node.value, Value::Map(_)) && span.contains(node.span)
    })
}

/// Where the last member has a line to itself, so does the new one, and a comment stays put.
fn in_flow(text: &str, whole: &Node, last: Option<Span>, new: &str) -> Option<Splice> {
    let Some(last) = last else {
        let at = whole.span.start as usize + 1;
        return Some((at..at, new.to_owned()));
    };
    let (start, end) = (last.start as usize, last.end as usize);
    let line_end = layout::line_end(text, end);
    if !layout::starts_line(text, start) || line_end > whole.span.end as usize {
        return Some((end..end, format!(", {new}")));
    }
    let (rest, indent) = (
        text.get(end..line_end)?,
        text.get(layout::line_start(text, start)..start)?,
    );
    let lines = match rest.trim_start().starts_with(',') {
        true => format!("{rest}{indent}{new},\n"),
        false => format!(",{rest}{indent}{new}\n"),
    };
    Some((end..line_end, lines))
}
