//! What the request pane draws.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::explain::{Link, NodeId, Story};

/// The scenario's requests, as far as they have run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// For each request that has finished, its status in brief and whether it failed.
    pub finished: Vec<(String, bool)>,
    /// The request that the page asked about, once its turn has come.
    pub story: Option<Rc<Story>>,
    /// How that compares with the log line that it replays, and whether they agree.
    pub against_log: Option<(String, bool)>,
    pub burst: Option<Burst>,
    pub comparison: Option<Rc<Comparison>>,
    pub diff: Option<Rc<crate::page::DiffView>>,
    pub rollout: Option<crate::page::RolloutView>,
    pub checks: crate::page::Checklist,
    /// Whether requests remain to be sent.
    pub busy: bool,
}

impl Run {
    /// The nodes that the shown request passed in the proxy at `hop`.
    pub fn path(&self, hop: usize) -> Vec<NodeId> {
        let traced = self.story.iter().filter_map(|story| story.hops.get(hop));
        let tallied = self
            .burst
            .iter()
            .filter(|_| hop == 0)
            .flat_map(|burst| &burst.path);
        traced
            .flat_map(|hop| &hop.path)
            .chain(tallied)
            .cloned()
            .collect()
    }
}

/// One request's outcome for each caller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub callers: Vec<Caller>,
    /// How many more workloads there are.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    /// As `NS/POD`.
    pub pod: String,
    pub title: String,
    pub status: String,
    pub failed: bool,
    pub verdict: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub sent: u64,
    pub count: u64,
    pub retried: u64,
    /// How many were for a cluster that has pods, but were sent to none.
    pub stopped: u64,
    pub summary: String,
    pub failed: bool,
    /// One that failed, if the first did not.
    pub failure: Option<Story>,
    pub clusters: Vec<Bar>,
    pub pods: Vec<Bar>,
    /// The nodes that any of its requests passed.
    pub path: Vec<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub label: String,
    pub link: Link,
    pub observed: u64,
    /// Of how many.
    pub total: u64,
    pub expected: Option<Expected>,
    /// How many of a cluster's ended in a 5xx or in a broken connection.
    pub failed: u64,
    /// Whether it counts requests to an app that is set to misbehave.
    pub ailing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// The configured share, from 0 to 1.
    pub share: f64,
    /// The counts between which 99 of 100 such bursts fall.
    pub low: u64,
    pub high: u64,
}
