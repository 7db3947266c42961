//! What the editor and the list of problems draw.

use serde::{Deserialize, Serialize};
pub use source::Level;

use crate::explain::Lines;

/// What the lab made of the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub problems: Vec<Problem>,
    /// The YAML of what was made up to complete the input.
    pub assumed: String,
    /// Whether a broken document stands in its last good version.
    pub stale: bool,
    /// Rules that this proxy never gets, and text that is not configuration.
    pub unused: Vec<Unused>,
    pub hints: Vec<crate::page::Hint>,
    pub senders: Senders,
    pub sender: String,
    /// Whether anything reads a token's claims.
    pub reads_claims: bool,
    /// A URL that the input routes.
    pub suggested_url: Option<String>,
    pub mentions: Mentions,
}

/// The pods that can send.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Senders {
    /// As `NS/POD` and in words.
    pub listed: Vec<(String, String)>,
    /// How many match, listed or not.
    pub matches: usize,
    /// What to ask for to list more, if there are any.
    pub next_page: Option<usize>,
    /// The text that they match. None where they are so few that all are listed.
    pub search: Option<String>,
    /// The scenario's sender, in words.
    pub chosen: String,
}

/// What the shown proxy's routes ask for, for the request box to offer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mentions {
    pub urls: Vec<String>,
    /// Names, each with a value that a route wants or else an empty one.
    pub headers: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub code: String,
    pub level: Level,
    pub message: String,
    pub refused: bool,
    pub lines: Option<Lines>,
    /// In characters from 1: where it starts on its first line, and ends on its last.
    pub columns: (u32, u32),
    /// A request that shows it.
    pub witness: Option<crate::page::Trial>,
    pub fix: Option<Remedy>,
}

impl Problem {
    /// The code of one that stands for those that are not listed.
    pub const MORE: &str = "more";
}

/// A fix that is ready to be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remedy {
    pub title: String,
    pub edit: source::TextEdit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unused {
    pub lines: Lines,
    /// None for prose around the YAML, which needs no explaining.
    pub reason: Option<String>,
}
