//! What the page shows of a scenario. None of it changes an outcome.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::scalar::duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Panel {
    Editor,
    Chain,
    Config,
    Problems,
    Request,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tab {
    #[default]
    Chain,
    Config,
    /// The counters, which are a part of Config.
    Stats,
    /// One of istioctl's tables, which are a part of Config.
    Table,
    /// The summary of the pod, which is a part of Config.
    Describe,
    /// What became of each resource, which is a part of Config.
    Applied,
    Problems,
    /// What the edits since the baseline do.
    Diff,
    /// The change on its way to the proxies.
    Rollout,
    /// It is there once a request has an `expect`.
    Checks,
}

/// What is open. Indexes count from 0, and one that is out of range is ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a view, such as {tab: config}"
)]
#[non_exhaustive]
pub struct View {
    #[serde(skip_serializing_if = "is_default")]
    pub tab: Tab,
    /// One past the last is the assumed file.
    #[serde(skip_serializing_if = "is_default")]
    pub file: usize,
    /// Whose outcome is shown; by default the last request's.
    #[serde(skip_serializing_if = "is_default")]
    pub request: Option<usize>,
    /// Which proxy on that request's way is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub hop: usize,
    /// Whether that request's outcome is shown for every caller, side by side.
    #[serde(skip_serializing_if = "is_default")]
    pub compare: bool,
    /// Whether plumbing and untouched services are drawn too.
    #[serde(skip_serializing_if = "is_default")]
    pub unfold: bool,
    /// The resource that Config shows, as in `route/9080`.
    #[serde(skip_serializing_if = "is_default")]
    pub resource: Option<String>,
    /// Where in it: a virtual host's name, then a route's index.
    #[serde(skip_serializing_if = "is_default")]
    pub part: Vec<String>,
    /// The table that Config shows, as what follows `istioctl proxy-config`: `route --name 9080`.
    #[serde(skip_serializing_if = "is_default")]
    pub table: String,
    /// The instant of the rollout that is shown, in place of the files as they stand.
    #[serde(skip_serializing_if = "is_default", with = "instant")]
    pub at: Option<Duration>,
    /// The open step of a lesson. Once it is set, the scenario's files are the learner's.
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<usize>,
    /// The steps that the learner has finished.
    #[serde(skip_serializing_if = "is_default")]
    pub done: Vec<usize>,
}

pub(super) mod instant {
    use super::*;

    pub fn serialize<S: Serializer>(at: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
        duration::serialize(&at.unwrap_or_default(), to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
        duration::deserialize(from).map(Some)
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
