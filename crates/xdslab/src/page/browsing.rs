//! Where the reader is in what is too long to show at once. Links and drafts do not keep it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::explain::{Layer, Lines, NodeId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Browsing {
    /// The editor's, once it has been put somewhere in a crowded mesh.
    pub cursor: Option<Lines>,
    /// The chain's search, and the page of its matches.
    pub search: String,
    pub page: usize,
    /// How many routes or endpoints are drawn, where that is not the usual number.
    pub members: Vec<(NodeId, usize)>,
    /// The lists that are wanted to their ends.
    pub whole: Vec<List>,
    /// The sender picker's text, and how many pages it has asked for beyond the first.
    pub sender: String,
    pub sender_pages: usize,
}

/// A list that is cut short at first, since it is made again at every keystroke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum List {
    Resources(Layer),
    Json,
    Rows,
    Problems,
    Changes,
    Gaps,
}

impl Browsing {
    /// How many items of `list` are wanted.
    pub(super) fn most(&self, list: List, usual: usize) -> usize {
        match self.whole.contains(&list) {
            true => usize::MAX,
            false => usual,
        }
    }

    pub(super) fn most_members(&self, group: &NodeId, usual: usize) -> usize {
        let chosen = self.members.iter().find(|(id, _)| id == group);
        chosen.map_or(usual, |(_, count)| *count)
    }

    /// The chosen page of `count` items, or the last if they have become fewer.
    pub(super) fn page_of(&self, count: usize, size: usize) -> Page {
        let number = self.page.min(count.saturating_sub(1) / size);
        let items = number * size..count.min((number + 1) * size);
        Page { number, items }
    }
}

#[derive(Debug, Default)]
pub(super) struct Page {
    /// From 0.
    pub number: usize,
    pub items: Range<usize>,
}

/// Words that must all be found, in any case.
pub(super) struct Search(Vec<String>);

impl Search {
    pub fn new(text: &str) -> Search {
        Search(text.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether each word is in one of `names`.
    pub fn finds(&self, names: &[&str]) -> bool {
        let is_found = |word: &String| names.iter().any(|it| it.to_lowercase().contains(word));
        self.0.iter().all(is_found)
    }

    /// Whether one of the words is all of `name`.
    pub fn names(&self, name: &str) -> bool {
        self.0.iter().any(|word| word.eq_ignore_ascii_case(name))
    }
}
