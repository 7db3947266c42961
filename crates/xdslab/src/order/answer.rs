//! Whether a change can be applied at once, and else in which steps.

use serde::{Deserialize, Serialize};

use crate::{File, Scenario};

/// What simulating a change from a scenario's `baseline` to its `files` showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SafeOrder {
    pub safety: Safety,
    /// The result in a sentence or two.
    pub verdict: String,
    /// In a sentence each, the requests that fail if all is applied at once.
    pub at_once: Vec<String>,
    /// Empty unless `safety` is [`Safety::InSteps`]. Each must reach every proxy before the next.
    pub stages: Vec<Stage>,
    /// A rollout of `stages`, with the requests that they were checked with.
    pub scenario: Option<Scenario>,
    /// In a sentence each, the failures that a version has at rest, which no order changes.
    pub at_rest: Vec<String>,
    /// In a sentence each, what the simulation did not cover.
    pub caveats: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Safety {
    /// No request failed when all was applied at once.
    AtOnce,
    /// Some failed at once, and none in the steps given.
    InSteps,
    /// Some failed at once, and in every order that was tried.
    NoneFound,
    /// The change could not be simulated.
    #[default]
    Unchecked,
}

/// One step of a safe order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stage {
    /// As in `Switch the routes`.
    pub title: String,
    /// One for each resource, as in `DestinationRule reviews: with the subsets of both versions`.
    pub changes: Vec<String>,
    /// One to apply, one to delete, or both.
    pub files: Vec<File>,
    /// The `kubectl` command for each of `files`.
    pub commands: Vec<String>,
}
