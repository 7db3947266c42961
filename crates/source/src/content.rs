//! A document's own text, wherever it stands.

use std::cell::{Cell, OnceCell};

use smol_str::SmolStr;

use crate::line_index::LineIndex;

#[derive(Debug)]
pub(crate) struct Content {
    /// Every line ends in `\n`.
    pub text: String,
    pub namespace: Option<SmolStr>,
    pub line_count: u32,
    /// It was cut from a regular stream, so another one may take it over without reading it.
    pub is_regular: Cell<bool>,
    index: OnceCell<LineIndex>,
}

impl Content {
    pub fn new(text: String, line_count: u32, namespace: Option<&str>) -> Content {
        Content {
            text,
            namespace: namespace.map(SmolStr::new),
            line_count,
            is_regular: Cell::new(false),
            index: OnceCell::new(),
        }
    }

    /// All that the document's parse depends on.
    pub fn key(&self) -> (&str, Option<&str>) {
        (&self.text, self.namespace.as_deref())
    }

    pub fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| LineIndex::new(&self.text))
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}
