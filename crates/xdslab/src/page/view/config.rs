//! What the Config tab draws.

use serde::{Deserialize, Serialize};

use crate::explain::{Link, NodeId};

/// The proxy's resources, and one of them as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub resources: Vec<Resource>,
    /// For each layer, how many more match the search than are listed.
    pub unlisted: Vec<usize>,
    /// The node that the JSON opens on.
    pub shown: Option<NodeId>,
    pub json: Vec<JsonLine>,
    /// How many items of its long lists are left out.
    pub omitted: usize,
    pub stats: Vec<Counters>,
    pub summary: Summary,
}

/// One of istioctl's tables, or what it says of a pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub headings: Vec<String>,
    pub rows: Vec<SummaryRow>,
    /// How many more rows there are.
    pub unlisted: usize,
    /// Why the filters were not applied, or why there is nothing to say.
    pub complaint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummaryRow {
    /// How far it is indented.
    pub depth: u8,
    pub cells: Vec<String>,
    pub link: Link,
}

/// The counters of one cluster or listener that are above zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub title: String,
    /// What their names start with in Envoy's `/stats`.
    pub prefix: String,
    pub link: Link,
    pub values: Vec<(String, u64)>,
}

/// Whether one of a lesson step's requests meets its `expect`, and what it got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub passed: bool,
    pub outcome: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub title: String,
    pub link: Link,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JsonLine {
    pub depth: usize,
    pub text: String,
    /// The index of the line that closes this one's block; its own if it opens none.
    pub end: usize,
    pub link: Link,
    /// The Istio default that put it there.
    pub default: Option<String>,
    /// What it holds, for when it is folded.
    pub summary: Option<String>,
    pub folded: bool,
}
