//! Moves an item up its list. Blank lines and commas stay where they are, and comments go along.

use std::ops::Range;

use super::Splice;
use super::layout::{self, block_end, bytes, column, comment_indent, line_end, starts_line};
use crate::{Node, Span};

/// The text that is one item's own.
struct Slot {
    whole: Range<usize>,
    /// The comma after it, or the empty place for one.
    comma: Range<usize>,
}

pub(super) fn item(text: &str, root: &Node, item: Span, before: Span) -> Option<Splice> {
    let index = |list: &Node, span: Span| list.items().iter().position(|it| it.span == span);
    let list = layout::find(root, &|node| index(node, item).is_some())?;
    let moved = index(list, before)?..index(list, item)? + 1;
    let slots = on_lines(text, list, moved.clone()).or_else(|| inline(text, list, moved))?;
    let (last, others) = slots
        .split_last()
        .filter(|(_, others)| !others.is_empty())?;
    let start = slots.first()?.whole.start;
    let (mut new, mut copied) = (String::new(), start);
    for (slot, taker) in slots.iter().zip([last].into_iter().chain(others)) {
        new += text.get(copied..slot.whole.start)?;
        new += text.get(taker.whole.start..taker.comma.start)?;
        new += text.get(slot.comma.clone())?;
        new += text.get(taker.comma.end..taker.whole.end)?;
        copied = slot.whole.end;
    }
    Some((start..copied, new))
}

/// `None` unless each item has its lines to itself.
fn on_lines(text: &str, list: &Node, indexes: Range<usize>) -> Option<Vec<Slot>> {
    let is_flow = layout::is_flow(text, list);
    let mut slots: Vec<Slot> = Vec::new();
    for index in indexes {
        let item = bytes(list.items().get(index)?.span);
        let head = match is_flow {
            true => item.start,
            false => layout::dash(text, list, index)?,
        };
        let rest = text.get(item.end..line_end(text, item.end))?;
        let comma = usize::from(is_flow && rest.starts_with(','));
        let rest = rest[comma..].trim();
        if !starts_line(text, head) || !(rest.is_empty() || rest.starts_with('#')) {
            return None;
        }
        let indent = column(text, head);
        let previous = index.checked_sub(1).and_then(|it| list.items().get(it));
        let floor = previous.map_or(0, |it| block_end(text, it.span.end as usize, indent));
        let mut start = head - indent;
        for line in text.get(floor..start)?.split_inclusive('\n').rev() {
            if comment_indent(line).is_none() {
                break;
            }
            start -= line.len();
        }
        slots.push(Slot {
            whole: start..block_end(text, item.end, indent),
            comma: item.end..item.end + comma,
        });
    }
    Some(slots)
}

/// `None` if a comment between the items would end up beside another.
fn inline(text: &str, list: &Node, indexes: Range<usize>) -> Option<Vec<Slot>> {
    let items = list.items().get(indexes)?;
    let is_commented = |pair: &[Node]| {
        let between = text.get(pair[0].span.end as usize..pair[1].span.start as usize);
        between.is_none_or(|between| between.contains('#'))
    };
    let slot = |item: &Node| Slot {
        whole: bytes(item.span),
        comma: item.span.end as usize..item.span.end as usize,
    };
    (layout::is_flow(text, list) && !items.windows(2).any(is_commented))
        .then(|| items.iter().map(slot).collect())
}
