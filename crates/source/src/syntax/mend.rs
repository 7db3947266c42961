//! Fixes for text that does not parse. Each is offered only where it has one possible meaning.

use std::ops::Range;

use foldhash::HashSet;

use super::Input;
use super::advice::line_at;
use crate::{Diagnostic, Edit, Entry, Fix, Node, Value};

fn replace(input: Input, range: Range<usize>, text: &str) -> Edit {
    let (span, text) = (input.span(range), text.to_owned());
    Edit::Replace { span, text }
}

/// Quotes a host that starts with `*`. `*name` is more likely a misspelt alias.
pub(super) fn wildcard(input: Input, at: usize) -> Option<Fix> {
    let word = input.text[at..].split([' ', '\n', ',', ']', '}']).next()?;
    let rest = word.strip_prefix('*')?;
    let span = input.span(at..at + word.len());
    (!rest.starts_with(char::is_alphanumeric)).then(|| Fix::quote(span))
}

pub(super) fn colon(input: Input, line: Range<usize>) -> Option<Fix> {
    let (key, value) = input.text[line.clone()].split_once(':')?;
    let at = line.start + key.len() + 1;
    let is_tight = !value.starts_with(' ') && !value.starts_with("//");
    is_tight.then(|| Fix::new("Add the space", replace(input, at..at, " ")))
}

/// Starts a new document wherever `apiVersion` or `kind` comes round again.
pub(super) fn separators(input: Input, entries: &[Entry]) -> Option<Fix> {
    let (mut seen, mut edits) = (HashSet::default(), Vec::new());
    for entry in entries {
        let (key, at) = (entry.key.as_str(), entry.key_span.start as usize);
        if seen.contains(key) {
            let starts_line = input.text.get(..at)?.ends_with('\n');
            if !starts_line || !matches!(key, "apiVersion" | "kind") {
                return None;
            }
            edits.push(replace(input, at..at, "---\n"));
            seen = HashSet::default();
        }
        seen.insert(key);
    }
    let title = "Add ---".to_owned();
    Some(Fix { title, edits })
}

/// Removes a repeated key that says just what the first does.
pub(super) fn twin(input: Input, entries: &[Entry], repeat: &Entry) -> Option<Fix> {
    let first = entries.iter().find(|entry| entry.key == repeat.key)?;
    let Range { start, end } = repeat.span().start as usize..repeat.span().end as usize;
    let before = input
        .text
        .get(..start)?
        .trim_end_matches(' ')
        .strip_suffix('\n')?;
    let is_whole = input.text.get(end..)?.starts_with('\n');
    (is_whole && same(&first.value, &repeat.value))
        .then(|| Fix::new("Remove the repeat", replace(input, before.len()..end, "")))
}

/// Offers spaces for tabs, if all the usual tab widths that give YAML give the same.
pub(super) fn tabs(input: Input, error: Diagnostic) -> Diagnostic {
    /// It takes three more parses.
    const LARGEST: usize = 1 << 20;
    let at = input.text.floor_char_boundary(error.span.start as usize);
    if input.text.len() > LARGEST || !input.text[line_at(input.text, at)].contains('\t') {
        return error;
    }
    let mut chosen: Option<(String, Node)> = None;
    for width in [2, 4, 8] {
        let text = expand(input.text, width);
        let document = input.document;
        match (
            (Input {
                text: &text,
                document,
            })
            .parse(true),
            &chosen,
        ) {
            (Ok(root), None) => chosen = Some((text, root)),
            (Ok(root), Some((_, first))) if !same(&root, first) => return error,
            _ => {}
        }
    }
    let Some((text, _)) = chosen else {
        return error;
    };
    let edit = replace(input, 0..input.text.len(), &text);
    error.with_fix(Some(Fix::new("Indent with spaces", edit)))
}

fn expand(text: &str, width: usize) -> String {
    let mut expanded = String::new();
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t']);
        let step = |column, byte| {
            column
                + if byte == b'\t' {
                    width - column % width
                } else {
                    1
                }
        };
        let indent = line[..line.len() - content.len()].bytes().fold(0, step);
        expanded += &" ".repeat(indent);
        expanded += content;
    }
    expanded
}

/// Equality, wherever the two were written.
fn same(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            let mut pairs = a.iter().zip(b.iter());
            a.len() == b.len() && pairs.all(|(a, b)| a.key == b.key && same(&a.value, &b.value))
        }
        (a, b) => a == b,
    }
}
