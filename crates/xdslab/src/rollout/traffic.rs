//! The scenario's requests, sent round and round at a steady rate.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use engine::{Dice, Flags};
use sim::{Errand, Journey, Lookout, Tally};
use translate::Mesh;

use super::RolloutError;
use crate::{Behaviour, Lab, Outcome, Request, Rollout, Scenario};

const NANOS: u128 = 1_000_000_000;

/// One request's outcome in brief.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sent {
    pub at: Duration,
    /// Its place in the scenario's `requests`.
    pub entry: usize,
    /// 0 without an HTTP answer.
    pub status: u16,
    /// As the first proxy logged them.
    pub flags: Flags,
    pub attempts: u32,
    pub failed: bool,
    /// Something on its way is not modelled.
    pub uncertain: bool,
}

pub(super) struct Traffic {
    pub sent: Vec<Sent>,
    requests: Vec<(Request, Errand)>,
    upstreams: BTreeMap<String, Behaviour>,
    /// The one that the errands and apps were made for.
    mesh: Rc<Mesh>,
    seed: u64,
    rate: u64,
    total: usize,
}

/// How many requests the rollout has time for.
pub(super) fn total(rollout: &Rollout) -> Result<usize, RolloutError> {
    if !(1..=1_000_000).contains(&rollout.rate) {
        return Err(RolloutError::BadRate(rollout.rate));
    }
    match (rollout.until.as_nanos() * u128::from(rollout.rate)).div_ceil(NANOS) {
        total if total > Rollout::MAX_REQUESTS.into() => Err(RolloutError::TooLong(total)),
        total => Ok(total as usize),
    }
}

impl Traffic {
    pub fn new(
        lab: &Lab,
        scenario: &Scenario,
        rate: u64,
        total: usize,
    ) -> Result<Traffic, RolloutError> {
        let mut requests = Vec::new();
        for (number, request) in (1..).zip(&scenario.requests) {
            let errand = lab.errand(request);
            let errand = errand.map_err(|why| RolloutError::Request(number, why))?;
            requests.push((request.clone(), errand));
        }
        Ok(Traffic {
            sent: Vec::new(),
            total: if requests.is_empty() { 0 } else { total },
            requests,
            upstreams: scenario.upstreams.clone(),
            mesh: lab.network.mesh().clone(),
            seed: scenario.seed,
            rate,
        })
    }

    pub fn time_of(&self, number: usize) -> Option<Duration> {
        let nanos = number as u128 * NANOS / u128::from(self.rate);
        (number < self.total).then(|| Duration::from_nanos(nanos as u64))
    }

    pub fn next_time(&self) -> Option<Duration> {
        self.time_of(self.sent.len())
    }

    /// Takes note of pods and resources that have come or gone.
    pub fn follow(&mut self, lab: &mut Lab) {
        if Rc::ptr_eq(&self.mesh, lab.network.mesh()) {
            return;
        }
        self.mesh = lab.network.mesh().clone();
        lab.follow_control(&self.upstreams);
        for (request, errand) in &mut self.requests {
            // A sender that has been deleted stays the sender, and its requests fail.
            if let Ok(new) = lab.errand(request) {
                *errand = new;
            }
        }
    }

    /// Returns the outcome only with `trace`.
    pub fn send(&mut self, lab: &mut Lab, trace: bool) -> Option<Outcome> {
        let (at, number) = (self.next_time()?, self.sent.len());
        let entry = number.checked_rem(self.requests.len())?;
        let (_, errand) = self.requests.get(entry)?;
        let dialled = lab.network.resolve(errand);
        let dice = Dice::new(self.seed, number as u64);
        let journey = lab.network.send(errand, dialled, dice, trace).ok();
        let log = journey.iter().flat_map(|it| it.hops.first()).next();
        let log = log.map(|hop| &hop.handled.log);
        self.sent.push(Sent {
            at,
            entry,
            status: journey.as_ref().map_or(0, |it| it.answer.reply.status()),
            flags: log.map(|log| log.flags).unwrap_or_default(),
            attempts: log.map_or(0, |log| log.attempts),
            failed: journey
                .as_ref()
                .is_none_or(|it| it.answer.reply.is_failure()),
            uncertain: journey.as_ref().is_some_and(Journey::is_uncertain),
        });
        let journey = journey.filter(|_| trace)?;
        let mut tally = Tally::default();
        tally.add(&journey, 1);
        Some(Outcome {
            mesh: self.mesh.clone(),
            errand: errand.clone(),
            dialled,
            count: 1,
            journey,
            lookout: Lookout::default(),
            tally,
        })
    }
}
