//! What the Rollout tab draws.

use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Axis;
use crate::Scenario;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RolloutView {
    /// The last run that finished.
    pub timeline: Option<Rc<Timeline>>,
    /// The requests that it sent, round and round.
    pub traffic: Vec<String>,
    /// Why there is nothing to run.
    pub complaint: Option<String>,
    /// What the other views show, unless that is the files as they stand.
    pub moment: Option<Moment>,
    /// At that moment, or else at the end. The first row holds the headings.
    pub status: Vec<Vec<String>>,
    pub order: Option<Rc<OrderView>>,
    /// Whether any of this is still being worked out.
    pub busy: bool,
}

/// A whole run, as one proxy took part in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub verdict: String,
    pub axis: Axis,
    /// The names of the lanes, from the top.
    pub lanes: [String; 3],
    pub arrows: Vec<Arrow>,
    pub waits: Vec<Wait>,
    /// The diagram, in words.
    pub entries: Vec<Entry>,
    /// How many more there are.
    pub unlisted: usize,
    pub strips: Vec<Strip>,
    pub windows: Vec<FailureWindow>,
    pub delays: Vec<Delay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lane {
    Kubectl,
    Istiod,
    Proxy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrow {
    pub from: (Lane, Duration),
    pub to: (Lane, Duration),
    /// A word or two, or none.
    pub label: String,
    pub failed: bool,
}

/// A stretch in which a lane is busy, or down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub lane: Lane,
    pub from: Duration,
    pub to: Duration,
    pub label: String,
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Duration,
    pub text: String,
    pub failed: bool,
}

/// The requests that ended alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    pub label: String,
    pub failed: bool,
    pub requests: u64,
    /// Places on the axis. Requests too close to tell apart share a mark.
    pub marks: Vec<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureWindow {
    pub from: Duration,
    pub to: Duration,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delay {
    /// As a scenario spells it.
    pub name: String,
    pub meaning: String,
    pub length: Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub at: Duration,
    /// Which request is traced: the last one sent by then.
    pub request: String,
    /// When the requests before and after it were sent.
    pub neighbours: [Option<Duration>; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OrderView {
    pub verdict: String,
    pub steps: Vec<OrderStep>,
    pub caveats: Vec<String>,
    /// As JSON, since a scenario needs a self-describing encoding.
    pub(super) plan: Option<String>,
}

impl OrderView {
    pub fn has_plan(&self) -> bool {
        self.plan.is_some()
    }

    /// The scenario that runs the steps.
    pub fn plan(&self) -> Option<Scenario> {
        serde_json::from_str(self.plan.as_ref()?).ok()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderStep {
    pub text: String,
    /// Names and texts.
    pub files: Vec<(String, String)>,
}
