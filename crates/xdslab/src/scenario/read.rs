//! A scenario from text.

use serde::Deserialize;

use super::Scenario;
use super::scalar::Version;
use super::tree::{Misfit, Tree};

/// Why a text is not a scenario.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
#[non_exhaustive]
pub struct ScenarioError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Scenario {
    /// Reads YAML or JSON.
    pub fn read(text: &str) -> Result<Scenario, ScenarioError> {
        let root = source::parse(text).map_err(|error| ScenarioError {
            line: error.line,
            column: error.column,
            message: error.message,
        })?;
        from_tree(&root).map_err(|misfit| {
            let place = source::position(text, misfit.span.unwrap_or(root.span).start);
            ScenarioError {
                line: place.line,
                column: place.column,
                message: match misfit.key {
                    Some(key) => format!("in `{key}`: {}", misfit.message),
                    None => misfit.message,
                },
            }
        })
    }
}

fn from_tree(root: &source::Node) -> Result<Scenario, Misfit> {
    // A newer format's keys would be reported as misspelt, so its version speaks first.
    if let Some(version) = root.get("version") {
        Version::deserialize(Tree(version)).map_err(|misfit| misfit.at(version.span))?;
    }
    if root.get("apiVersion").is_some() {
        return Err(serde::de::Error::custom(
            "this is a manifest; a scenario has `version: 1` and lists manifests under `files`",
        ));
    }
    Scenario::deserialize(Tree(root))
}
