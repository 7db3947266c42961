//! A file that is one plain document, such as a scenario.

use crate::line_index::LineIndex;
use crate::{DocumentId, Node, Position, syntax};

const BOM: char = '\u{FEFF}';

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// Parses one YAML or JSON document. [`position`] places its spans.
pub fn parse(text: &str) -> Result<Node, ParseError> {
    syntax::parse(text.trim_start_matches(BOM), DocumentId::default()).map_err(|error| {
        let Position { line, column } = position(text, error.span.start);
        ParseError {
            line,
            column,
            message: error.message,
        }
    })
}

/// Where a span's `start` or `end` stands in the text that was given to [`parse`].
pub fn position(text: &str, offset: u32) -> Position {
    let (line, column) = LineIndex::new(text.trim_start_matches(BOM)).find(offset);
    Position {
        line: line + 1,
        column: column.saturating_add(1),
    }
}
