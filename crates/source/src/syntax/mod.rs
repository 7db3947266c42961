//! One document's text to a tree.

mod advice;
mod foreign;
mod json;
mod mend;
mod scalar;
mod simple;
mod yaml;

use std::ops::Range;

use crate::{Diagnostic, DocumentId, Entry, Node, Span, limits, same};

/// The code of every error that keeps a document from being read.
const SYNTAX: &str = "syntax";

pub(crate) fn parse(text: &str, document: DocumentId) -> Result<Node, Diagnostic> {
    Input { text, document }.parse(false)
}

/// Like [`parse`], but several JSON values in a row read as a list of them.
pub(crate) fn parse_pasted(text: &str, document: DocumentId) -> Result<Node, Diagnostic> {
    let input = Input { text, document };
    input.parse(true).map_err(|error| mend::tabs(input, error))
}

#[derive(Clone, Copy)]
struct Input<'a> {
    text: &'a str,
    document: DocumentId,
}

impl Input<'_> {
    fn parse(self, several: bool) -> Result<Node, Diagnostic> {
        if self.text.len() > limits::FILE_BYTES {
            let message = format!(
                "the file is larger than {} MB, which is the limit",
                limits::FILE_BYTES >> 20
            );
            return Err(error(self.span(0..0), message));
        }
        // All that the fast paths decline gets a tree or an error from the full parser.
        let fast = json::parse(self, several).or_else(|| simple::parse(self));
        fast.map_or_else(|| yaml::parse(self), Ok)
    }

    fn span(self, range: Range<usize>) -> Span {
        Span {
            document: self.document,
            start: range.start as u32,
            end: range.end as u32,
        }
    }
}

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::refusal(SYNTAX, span, message)
}

/// The first entry whose key an earlier one has.
fn repeated_key(entries: &[Entry]) -> Option<&Entry> {
    const FEW: usize = 16;
    if entries.len() <= FEW {
        let is_repeat = |at: &usize| {
            let key = entries[*at].key.as_str();
            entries[..*at].iter().any(|earlier| same(&earlier.key, key))
        };
        return (1..entries.len()).find(is_repeat).map(|at| &entries[at]);
    }
    let mut seen = foldhash::HashSet::default();
    entries
        .iter()
        .find(|entry| !seen.insert(entry.key.as_str()))
}
