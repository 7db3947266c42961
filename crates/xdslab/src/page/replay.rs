//! Sends a scenario's requests in slices, and keeps their outcomes.

use crate::{Burst, Lab, LabError, Outcome, Request};

#[derive(Default)]
pub(super) struct Replay {
    requests: Vec<Request>,
    pub finished: Vec<Result<Outcome, LabError>>,
    running: Option<Burst>,
}

impl Replay {
    /// Keeps what has run if `requests` only adds to it and the lab has not `restarted`.
    /// Returns whether it starts over.
    pub fn follow(&mut self, requests: &[Request], restarted: bool, lab: &mut Lab) -> bool {
        let begun = self.finished.len() + usize::from(self.running.is_some());
        let mut old = self.requests.iter_mut().zip(requests).take(begun);
        // What is expected of a request does not change its outcome.
        let is_same = |(old, new): (&mut Request, &Request)| {
            old.expect.clone_from(&new.expect);
            old == new
        };
        let afresh = restarted || requests.len() < begun || !old.all(is_same);
        if afresh {
            if !restarted {
                lab.restart();
            }
            self.finished.clear();
            self.running = None;
        }
        self.requests = requests.to_vec();
        afresh
    }

    /// Sends about `budget` requests, or fewer if that takes more than so many `runs`.
    pub fn advance(&mut self, lab: &mut Lab, mut budget: u64, mut runs: u64) {
        while let Some(request) = self
            .requests
            .get(self.finished.len())
            .filter(|_| budget > 0 && runs > 0)
        {
            let start = || lab.start(request).map(Burst::looking_for_a_failure);
            let started = self.running.take().map_or_else(start, Ok);
            let ran = started.and_then(|mut burst| {
                let slice = budget.min(request.count - burst.outcome().tally.sent);
                budget -= slice.max(1);
                burst.run_within(lab, slice, &mut runs)?;
                runs = runs.saturating_sub(1);
                Ok(burst)
            });
            match ran {
                Ok(burst) if !burst.is_done() => self.running = Some(burst),
                ran => self.finished.push(ran.and_then(|burst| burst.finish(lab))),
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.finished.len() < self.requests.len()
    }

    /// That of the request at `index` or else the last, as far as it has run.
    pub fn outcome(&self, index: Option<usize>) -> Option<Result<&Outcome, &LabError>> {
        let index = index.or(self.requests.len().checked_sub(1))?;
        let running = self
            .running
            .as_ref()
            .filter(|_| index == self.finished.len());
        let finished = self.finished.get(index).map(Result::as_ref);
        finished.or(running.map(|burst| Ok(burst.outcome())))
    }
}
