//! How a document's text is laid out around its nodes. Offsets are bytes of its own text.

use std::ops::Range;

use crate::{Node, Span};

pub(super) fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    let before = text.get(..at).unwrap_or_default();
    before.rfind('\n').map_or(0, |end| end + 1)
}

/// Just past the line break.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    let rest = text.get(at..).unwrap_or_default();
    rest.find('\n').map_or(text.len(), |end| at + end + 1)
}

pub(super) fn column(text: &str, at: usize) -> usize {
    at - line_start(text, at)
}

pub(super) fn starts_line(text: &str, at: usize) -> bool {
    (text.get(line_start(text, at)..at)).is_some_and(|before| before.trim().is_empty())
}

pub(super) fn is_flow(text: &str, node: &Node) -> bool {
    (text.get(bytes(node.span))).is_some_and(|written| written.starts_with(['[', '{']))
}

pub(super) fn is_json(text: &str) -> bool {
    let inner = text.trim_start_matches(|c: char| c.is_whitespace() || "[{".contains(c));
    inner.starts_with('"') && text.trim_start().starts_with(['[', '{'])
}

/// The indentation of a line that holds only a comment.
pub(super) fn comment_indent(line: &str) -> Option<usize> {
    let comment = line.trim_start();
    (comment.starts_with('#')).then(|| line.len() - comment.len())
}

/// The end of the line at `at`, and of the comments below it that are indented beyond `column`.
pub(super) fn block_end(text: &str, at: usize, column: usize) -> usize {
    let mut end = line_end(text, at);
    for line in text[end..].split_inclusive('\n') {
        if comment_indent(line).is_none_or(|indent| indent <= column) {
            break;
        }
        end += line.len();
    }
    end
}

/// Where the dash of a block list's item is.
pub(super) fn dash(text: &str, list: &Node, index: usize) -> Option<usize> {
    let mut at = match index.checked_sub(1) {
        Some(previous) => line_end(text, list.items().get(previous)?.span.end as usize),
        None => list.span.start as usize,
    };
    for line in text.get(at..list.span.end as usize)?.split_inclusive('\n') {
        let content = line.trim_start();
        if content.starts_with('-') {
            return Some(at + line.len() - content.len());
        }
        at += line.len();
    }
    None
}

/// The first node, outermost first, that passes the test.
pub(super) fn find<'a>(node: &'a Node, test: &dyn Fn(&Node) -> bool) -> Option<&'a Node> {
    if test(node) {
        return Some(node);
    }
    let values = node.entries().iter().map(|entry| &entry.value);
    values.chain(node.items()).find_map(|it| find(it, test))
}
