//! Fixes: changes named by structure, and turned into changes of the text as typed.

mod add;
mod indent;
mod layout;
mod render;
mod reorder;
mod typed;

use std::ops::Range;

use crate::{Document, DocumentId, Order, Span, syntax};
pub use typed::TextEdit;

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// What the button says, as in `Add the subset "v3"`.
    pub title: String,
    /// All in one document, and none overlapping another.
    pub edits: Vec<Edit>,
}

/// A `value` is one line of flow YAML, such as `{name: v3}`. It is written in the style of its
/// neighbours. Only `Replace`, `Reword` and `Quote` work in a document that does not parse.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Replace {
        span: Span,
        text: String,
    },
    /// Replaces a word within the span, and so keeps the quotes around it.
    Reword {
        span: Span,
        old: String,
        new: String,
    },
    /// Puts a plain scalar in quotes, as it is written.
    Quote {
        span: Span,
    },
    /// Moves the entry with this key out of its mapping, into the one around that.
    Outdent {
        key: Span,
    },
    /// Puts whole lines above the document's `root`, and indents it.
    Nest {
        root: Span,
        head: String,
        indent: usize,
    },
    AddKey {
        map: Span,
        key: &'static str,
        value: String,
    },
    /// Adds to the end of the list under `key`, and makes the list if there is none.
    AddItem {
        map: Span,
        key: &'static str,
        value: String,
    },
    /// Both are items of one list. The item's comments go with it.
    MoveItem {
        item: Span,
        before: Span,
    },
    /// `text` is whole lines of YAML.
    AddDocument {
        after: DocumentId,
        text: String,
    },
}

/// Bytes of a document's own text, and what takes their place.
type Splice = (Range<usize>, String);

impl Fix {
    pub fn new(title: impl Into<String>, edit: Edit) -> Fix {
        Fix {
            title: title.into(),
            edits: vec![edit],
        }
    }

    /// The answer to a "did you mean".
    pub fn reword(span: Span, old: &str, new: &str) -> Fix {
        let title = format!("Change to {new}");
        let (old, new) = (old.to_owned(), new.to_owned());
        Fix::new(title, Edit::Reword { span, old, new })
    }

    pub fn quote(span: Span) -> Fix {
        Fix::new("Put it in quotes", Edit::Quote { span })
    }

    /// The document's own text once it is fixed. `None` if that breaks a document which parsed.
    /// A broken one may have more mistakes than this fix is for.
    fn rewrite(&self, document: &Document) -> Option<String> {
        let mut splices = Vec::new();
        let mut appended = Vec::new();
        for edit in &self.edits {
            if edit.document() != document.id {
                return None;
            }
            match edit {
                Edit::AddDocument { text, .. } => appended.push(text),
                _ => splices.push(edit.splice(document)?),
            }
        }
        let mut text = spliced(&document.content.text, splices)?;
        if document.root().is_some() {
            syntax::parse_pasted(&text, document.id).ok()?;
        }
        for more in appended {
            syntax::parse(more, document.id).ok()?;
            if layout::is_json(&text) {
                return None;
            }
            let end = layout::line_end(&text, text.trim_end().len());
            text.insert_str(end, &format!("---\n{more}"));
        }
        Some(text)
    }
}

impl Edit {
    fn document(&self) -> DocumentId {
        match self {
            Edit::Replace { span, .. }
            | Edit::Reword { span, .. }
            | Edit::Quote { span }
            | Edit::Outdent { key: span }
            | Edit::Nest { root: span, .. }
            | Edit::AddKey { map: span, .. }
            | Edit::AddItem { map: span, .. }
            | Edit::MoveItem { item: span, .. } => span.document,
            Edit::AddDocument { after, .. } => *after,
        }
    }

    fn splice(&self, document: &Document) -> Option<Splice> {
        let (text, root) = (document.content.text.as_str(), document.root());
        match self {
            Edit::Replace { span, text } => Some((layout::bytes(*span), text.clone())),
            Edit::Reword { span, old, new } => {
                let start = span.start as usize + find_word(text.get(layout::bytes(*span))?, old)?;
                Some((start..start + old.len(), new.clone()))
            }
            Edit::Quote { span } => {
                let written = text.get(layout::bytes(*span))?;
                let is_alias = root.is_some() && written.starts_with('*');
                (!is_alias && !written.contains(['"', '\\']))
                    .then(|| (layout::bytes(*span), format!("\"{written}\"")))
            }
            Edit::Outdent { key } => indent::outdent(text, root?, *key),
            Edit::Nest { head, indent, .. } => indent::nest(text, root?, head, *indent),
            Edit::AddKey { map, key, value } => add::key(text, root?, *map, key, value),
            Edit::AddItem { map, key, value } => add::item(text, root?, *map, key, value),
            Edit::MoveItem { item, before } => reorder::item(text, root?, *item, *before),
            Edit::AddDocument { .. } => None,
        }
    }
}

/// Where `word` first stands alone, outside comments. A field's span has its key too, which is passed over.
fn find_word(text: &str, word: &str) -> Option<usize> {
    let joins = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let stands_alone = |at: &usize| {
        let before = &text[layout::line_start(text, *at)..*at];
        let in_comment = before.contains(" #") || before.starts_with('#');
        let after = &text[at + word.len()..];
        !in_comment
            && !before.ends_with(joins)
            && !after.starts_with(joins)
            && !after.starts_with(':')
    };
    let mut places = text.match_indices(word).map(|(at, _)| at);
    places.find(stands_alone).filter(|_| !word.is_empty())
}

fn spliced(old: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.order_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (range, new) in splices {
        text += old.get(copied..range.start)?;
        text += &new;
        copied = range.end;
    }
    Some(text + old.get(copied..)?)
}
