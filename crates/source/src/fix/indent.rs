//! Moves block YAML to another level.

use super::{Splice, layout};
use crate::{Entry, Node, Span};

pub(super) fn outdent(text: &str, root: &Node, key: Span) -> Option<Splice> {
    let outer = layout::find(root, &|node| holder(node, key).is_some())?;
    let (holder, map, entry) = holder(outer, key)?;
    let start = key.start as usize;
    if layout::is_flow(text, map) || map.entries().len() < 2 || !layout::starts_line(text, start) {
        return None;
    }
    let column = layout::column(text, holder.key_span.start as usize);
    let excess = layout::column(text, start).checked_sub(column)?;
    let lines = layout::line_start(text, start)..layout::line_end(text, entry.span().end as usize);
    let end = layout::line_end(text, holder.span().end as usize);
    let mut moved = text.get(lines.end..end)?.to_owned();
    for line in text.get(lines.clone())?.split_inclusive('\n') {
        let spaces = line.len() - line.trim_start_matches(' ').len();
        moved += &line[spaces.min(excess)..];
    }
    Some((lines.start..end, moved))
}

/// The entry of `outer` under which the key stands, the key's mapping, and its own entry.
fn holder(outer: &Node, key: Span) -> Option<(&Entry, &Node, &Entry)> {
    let holder = outer
        .entries()
        .iter()
        .find(|it| it.value.span.contains(key))?;
    let mut maps = std::iter::once(&holder.value).chain(holder.value.items());
    maps.find_map(|map| {
        let entry = map.entries().iter().find(|entry| entry.key_span == key)?;
        Some((holder, map, entry))
    })
}

pub(super) fn nest(text: &str, root: &Node, head: &str, indent: usize) -> Option<Splice> {
    let start = root.span.start as usize;
    if layout::is_flow(text, root) || layout::column(text, start) > 0 {
        return None;
    }
    let end = layout::line_end(text, root.span.end as usize);
    let mut nested = head.to_owned();
    for line in text.get(start..end)?.split_inclusive('\n') {
        nested += &" ".repeat(if line.trim().is_empty() { 0 } else { indent });
        nested += line;
    }
    Some((start..end, nested))
}
