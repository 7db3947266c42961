//! Changes things while requests flow, and tells what each proxy and request made of it.

mod envoy_files;
mod error;
mod manifests;
mod report;
mod script;
mod steps;
mod traffic;

use std::time::Duration;

use sim::control::Control;
pub use sim::control::{ProxyStatus, Push, SyncState, XdsType};

use crate::{File, Lab, Outcome, Rollout, Scenario};
pub use error::RolloutError;
pub use report::{Window, spell_time};
use script::Script;
pub use steps::{Actor, Event};
pub use traffic::Sent;
use traffic::Traffic;

/// A rollout under way. It only goes forward: for an earlier instant, start again, which gives
/// the same run.
pub struct Run {
    lab: Lab,
    rollout: Rollout,
    script: Script,
    traffic: Traffic,
    events: Vec<Event>,
    now: Duration,
}

impl Run {
    /// Stands at time 0. A scenario without a `rollout` gets the default one.
    pub fn start(scenario: &Scenario) -> Result<Run, RolloutError> {
        let rollout = scenario.rollout.clone().unwrap_or_default();
        let total = traffic::total(&rollout)?;
        let (lab, script) = script::stage(scenario, &rollout)?;
        let mut run = Run {
            traffic: Traffic::new(&lab, scenario, rollout.rate, total)?,
            lab,
            rollout,
            script,
            events: Vec::new(),
            now: Duration::ZERO,
        };
        run.pass_time_to(Duration::ZERO);
        Ok(run)
    }

    /// Sends up to `budget` more requests. Returns whether the run has reached its end.
    pub fn advance(&mut self, budget: usize) -> bool {
        self.advance_toward(self.rollout.until, budget)
    }

    /// Sends the requests before `time`, and lets all else happen up to and at it.
    pub fn advance_to(&mut self, time: Duration) {
        self.advance_toward(time, usize::MAX);
    }

    /// Like [`Run::advance_to`], but sends at most `budget` requests. Returns whether it got there.
    pub(crate) fn advance_toward(&mut self, time: Duration, mut budget: usize) -> bool {
        let time = time.min(self.rollout.until);
        while self.traffic.next_time().is_some_and(|next| next < time) {
            let Some(left) = budget.checked_sub(1) else {
                return false;
            };
            budget = left;
            self.send(false);
        }
        self.pass_time_to(time.max(self.now));
        true
    }

    /// Runs up to the request of this number, counted from 0, and traces it. The lab then stands
    /// at its instant. `None` if it has already been sent, or never is.
    pub fn trace(&mut self, number: usize) -> Option<Outcome> {
        self.advance_to(self.time_of(number)?);
        (self.traffic.sent.len() == number).then(|| self.send(true))?
    }

    /// When the request of this number is sent.
    pub(crate) fn time_of(&self, number: usize) -> Option<Duration> {
        self.traffic.time_of(number)
    }

    fn send(&mut self, trace: bool) -> Option<Outcome> {
        self.pass_time_to(self.traffic.next_time()?);
        self.traffic.send(&mut self.lab, trace)
    }

    fn pass_time_to(&mut self, time: Duration) {
        while let Some((at, act)) = self.script.take_due(time) {
            self.lab.network.advance_to(at);
            let event = self.script.perform(act, at, &mut self.lab);
            self.events.push(event);
        }
        self.lab.network.advance_to(time);
        self.traffic.follow(&mut self.lab);
        self.now = time;
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    pub(crate) fn until(&self) -> Duration {
        self.rollout.until
    }

    /// The cluster and its proxies at this instant. A proxy has what it has accepted so far.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// What the lab's lines point into: the scenario's `files`, then those of its `baseline`.
    /// The assumed file comes after these.
    pub fn files(&self) -> &[File] {
        &self.lab.input.files
    }

    pub(crate) fn link_only_into(&mut self, files: usize) {
        self.lab.linked_files = files;
    }

    /// The steps so far.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The updates so far, in the order in which they were sent.
    pub fn pushes(&self) -> Vec<Push> {
        let control = self.lab.network.control();
        control.map(Control::pushes).unwrap_or_default()
    }

    /// The requests so far, by their numbers.
    pub fn requests(&self) -> &[Sent] {
        &self.traffic.sent
    }

    /// `None` with Envoy's own configuration, which has no istiod.
    pub fn istiod_is_up(&self) -> Option<bool> {
        self.lab.network.plane().map(|plane| plane.is_up())
    }

    /// At this instant. In a large mesh, only of the proxies that are new or that requests passed.
    pub fn proxy_status(&self) -> Vec<ProxyStatus> {
        let plane = self.lab.network.plane();
        plane.map(|it| it.proxy_status()).unwrap_or_default()
    }
}
