//! The steps that make a scenario a lesson.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::view::is_default;
use super::{Behaviour, File, Request, Rollout, Scenario, Tab};

/// Explains, and may ask for a prediction or set a task. All prose is Markdown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a step, with a `title` and `text`"
)]
#[non_exhaustive]
pub struct Step {
    pub title: String,
    pub text: String,
    /// Replace the lab's files, from this step on.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// Replaces the baseline, from this step on.
    #[serde(skip_serializing_if = "is_default")]
    pub baseline: Option<Vec<File>>,
    /// For this step alone. Each request of the step is then judged by a run of it.
    #[serde(skip_serializing_if = "is_default")]
    pub rollout: Option<Rollout>,
    /// Replaces how apps answer, from this step on.
    #[serde(skip_serializing_if = "is_default")]
    pub upstreams: Option<BTreeMap<String, Behaviour>>,
    /// The seed that each step starts with, from this step on.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: Option<u64>,
    /// Sent when the step opens.
    #[serde(skip_serializing_if = "is_default")]
    pub send: Vec<Request>,
    #[serde(skip_serializing_if = "is_default")]
    pub show: Tab,
    /// The instant of the rollout that the step opens on.
    #[serde(skip_serializing_if = "is_default", with = "super::view::instant")]
    pub at: Option<std::time::Duration>,
    /// With `show: table`, what follows `istioctl proxy-config`.
    #[serde(skip_serializing_if = "is_default")]
    pub table: String,
    #[serde(skip_serializing_if = "is_default")]
    pub point: Option<Point>,
    #[serde(skip_serializing_if = "is_default")]
    pub predict: Option<Prediction>,
    /// The task is done when each of these, sent to fresh proxies, meets its `expect`.
    #[serde(skip_serializing_if = "is_default")]
    pub task: Vec<Request>,
    #[serde(skip_serializing_if = "is_default")]
    pub hint: String,
    #[serde(skip_serializing_if = "is_default")]
    pub solution: Option<Solution>,
}

/// What a step lights up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a `node` or a `line`")]
#[non_exhaustive]
pub struct Point {
    /// A node of the chain, by its title or by Envoy's name for it.
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<String>,
    /// Counted from 1.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    /// The name of the line's file; by default the first.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
}

/// The right choice is never written down: it is the one that the request bears out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a `request` and `choices`")]
#[non_exhaustive]
pub struct Prediction {
    pub request: Request,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a choice, with `text` and `expect`")]
#[non_exhaustive]
pub struct Choice {
    /// Plain text.
    pub text: String,
    #[serde(deserialize_with = "super::expect::deserialize")]
    pub expect: serde_json::Map<String, serde_json::Value>,
}

/// For a task, files that pass it. For a prediction, the reason for the outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a solution, with `text` or `files`"
)]
#[non_exhaustive]
pub struct Solution {
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<File>,
}

impl Step {
    /// The requests whose `expect` decides the step: one for each choice, or the task's.
    pub fn checks(&self) -> Vec<Request> {
        let choices = self.predict.iter().flat_map(|prediction| {
            prediction.choices.iter().map(|choice| Request {
                expect: choice.expect.clone(),
                ..prediction.request.clone()
            })
        });
        choices.chain(self.task.iter().cloned()).collect()
    }
}

impl Scenario {
    /// Sets a lesson up for the step at `index`. The learner's edits stay, unless that step
    /// starts from other files than the open one did.
    pub fn open_step(&mut self, index: usize) {
        if index >= self.steps.len() {
            return;
        }
        if self.view.step.is_none() {
            self.keep_beginning();
        }
        let last_with =
            |has: fn(&Step) -> bool, at: usize| self.steps.iter().take(at + 1).rposition(has);
        let setter = |has| {
            let old = self.view.step.and_then(|open| last_with(has, open));
            last_with(has, index)
                .filter(|new| Some(*new) != old)
                .map(|new| &self.steps[new])
        };
        let files = setter(|step| !step.files.is_empty()).map(|step| step.files.clone());
        let upstreams =
            setter(|step| step.upstreams.is_some()).and_then(|step| step.upstreams.clone());
        let baseline =
            setter(|step| step.baseline.is_some()).and_then(|step| step.baseline.clone());
        if let Some(baseline) = baseline {
            self.baseline = baseline;
        }
        self.rollout.clone_from(&self.steps[index].rollout);
        if let Some(files) = files {
            self.files = files;
        }
        if let Some(upstreams) = upstreams {
            self.upstreams = upstreams;
        }
        let seed = self.steps[..=index].iter().rev().find_map(|step| step.seed);
        self.seed = seed.unwrap_or(self.seed);
        self.requests.clone_from(&self.steps[index].send);
        self.view = super::View {
            tab: self.steps[index].show,
            at: self.steps[index].at,
            table: self.steps[index].table.clone(),
            step: Some(index),
            done: std::mem::take(&mut self.view.done),
            ..Default::default()
        };
    }

    /// The open step's own rollout, with only this request flowing. The delays and the baseline
    /// that the learner has set do not count.
    pub(crate) fn step_rollout(&self, request: &Request) -> Option<Scenario> {
        let so_far = self.steps.get(..=self.view.step?)?;
        let rollout = so_far.last()?.rollout.clone()?;
        let mut run = self.clone();
        if let Some(baseline) = so_far.iter().rev().find_map(|step| step.baseline.clone()) {
            run.baseline = baseline;
        }
        (run.rollout, run.requests) = (Some(rollout), vec![request.clone()]);
        Some(run)
    }

    /// The learner is about to change the scenario, so the first step takes over what it says.
    fn keep_beginning(&mut self) {
        let is_replaced = self.steps.iter().any(|step| step.baseline.is_some());
        let Some(first) = self.steps.first_mut() else {
            return;
        };
        if is_replaced || self.rollout.is_some() {
            first.baseline.get_or_insert_with(|| self.baseline.clone());
        }
        if first.rollout.is_none() {
            first.rollout.clone_from(&self.rollout);
        }
        if first.files.is_empty() {
            first.files.clone_from(&self.files);
        }
        first.seed.get_or_insert(self.seed);
        if first.send.is_empty() {
            first.send.clone_from(&self.requests);
        }
        first
            .upstreams
            .get_or_insert_with(|| self.upstreams.clone());
    }
}
