//! The one format of permalinks, lessons, embeds, saved files and CI checks.

mod behaviour;
mod expect;
mod file;
mod read;
mod request;
mod rollout;
mod scalar;
pub(crate) mod splice;
mod step;
#[cfg(test)]
mod tests;
mod tree;
mod view;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use behaviour::Behaviour;
pub use file::File;
pub use read::ScenarioError;
pub use request::Request;
pub use rollout::{Delays, Istiod, Rollout, RolloutStep};
pub use step::{Choice, Point, Prediction, Solution, Step};
pub use view::{Panel, Tab, View};

/// Some files, and the requests to send through what they configure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a scenario, with `version` and `files`"
)]
#[non_exhaustive]
pub struct Scenario {
    version: scalar::Version,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// Markdown.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub notes: String,
    pub files: Vec<File>,
    /// The pod whose proxy is shown and where requests start, as `NS/POD`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(default = "scalar::one", skip_serializing_if = "scalar::is_one")]
    #[serde(with = "scalar::seed")]
    pub seed: u64,
    /// Whether to make up the Services and pods that the files lack.
    #[serde(default = "scalar::yes", skip_serializing_if = "Clone::clone")]
    pub assume: bool,
    /// How apps answer, by `NS/POD`, `NS/WORKLOAD` or `IP:PORT`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub upstreams: BTreeMap<String, Behaviour>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Request>,
    /// The files of the "before" side of a diff.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub baseline: Vec<File>,
    /// What changes while the requests flow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Rollout>,
    /// The parts of the page to show; all of them if none is named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub panels: Vec<Panel>,
    #[serde(default, skip_serializing_if = "view::is_default")]
    pub view: View,
    /// With steps, the scenario is a lesson.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

impl Scenario {
    pub fn new(files: Vec<File>) -> Self {
        Scenario {
            version: scalar::Version,
            title: String::new(),
            notes: String::new(),
            files,
            from: None,
            seed: 1,
            assume: true,
            upstreams: BTreeMap::new(),
            requests: Vec::new(),
            baseline: Vec::new(),
            rollout: None,
            panels: Vec::new(),
            view: View::default(),
            steps: Vec::new(),
        }
    }

    /// A scenario of one file.
    pub fn of_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Scenario::new(vec![File::new(name, text)])
    }

    /// A copy that spares the text, which may be megabytes.
    #[doc(hidden)]
    #[must_use]
    pub fn without_files(&self) -> Scenario {
        Scenario {
            version: scalar::Version,
            title: self.title.clone(),
            notes: self.notes.clone(),
            files: Vec::new(),
            from: self.from.clone(),
            seed: self.seed,
            assume: self.assume,
            upstreams: self.upstreams.clone(),
            requests: self.requests.clone(),
            baseline: self.baseline.clone(),
            rollout: self.rollout.clone(),
            panels: self.panels.clone(),
            view: self.view.clone(),
            steps: self.steps.clone(),
        }
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Scenario::new(Vec::new())
    }
}
