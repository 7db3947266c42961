//! Sends a request `count` times, in slices as small as the caller likes.

use std::ops::Range;

use engine::Dice;
use sim::{Dialled, Errand, Lookout, Tally, Volley};

use super::{Lab, LabError};
use crate::{Outcome, Request};

/// A request that is being sent. Finish it before starting the next, or their order is lost.
pub struct Burst {
    /// The numbers of the requests that are still to be sent.
    numbers: Range<u64>,
    resolved: Option<Dialled>,
    epoch: u64,
    outcome: Outcome,
}

impl Lab {
    /// Sends the first of a request's `count`, with a trace.
    pub fn start(&mut self, request: &Request) -> Result<Burst, LabError> {
        self.begin(request, true)
    }

    /// Like [`Lab::send`], with the same outcome, but records no trace to explain it by.
    pub fn send_untraced(&mut self, request: &Request) -> Result<Outcome, LabError> {
        self.begin(request, false)?.finish(self)
    }

    fn begin(&mut self, request: &Request, trace: bool) -> Result<Burst, LabError> {
        let errand = self.errand(request)?;
        let resolved = self.network.resolve(&errand);
        let first = self.numbered;
        self.numbered += request.count;
        self.network.wait(request.after);
        let dice = Dice::new(self.seed, first);
        let sent = self.network.send(&errand, resolved, dice, trace);
        let journey = sent.map_err(LabError::rejected)?;
        let mut tally = Tally::default();
        tally.add(&journey, 1);
        Ok(Burst {
            numbers: first + 1..self.numbered,
            resolved,
            epoch: self.epoch,
            outcome: Outcome {
                mesh: self.network.mesh().clone(),
                count: request.count,
                dialled: resolved,
                errand,
                journey,
                lookout: Lookout::default(),
                tally,
            },
        })
    }

    pub(crate) fn errand(&self, request: &Request) -> Result<Errand, LabError> {
        if !(1..=Request::MAX_COUNT).contains(&request.count) {
            return Err(LabError::BadCount(request.count));
        }
        let sender = self.sender_named(request.from.as_deref())?;
        let (url, headers) = super::claims::with_token(request)
            .map_err(|why| LabError::BadRequest(why.to_owned()))?;
        let mut errand = Errand::new(sender, &request.method, &url, &headers);
        if let Some(name) = &request.sni {
            errand = errand.and_then(|errand| errand.with_server_name(name));
        }
        if let Some(name) = &request.cert {
            errand = errand.and_then(|errand| errand.with_certificate(name));
        }
        errand.map_err(|error| LabError::BadRequest(error.to_string()))
    }
}

impl Burst {
    /// Keeps the trace of a later request that fails, unless the first has one to show.
    pub(crate) fn looking_for_a_failure(mut self) -> Burst {
        if !self.outcome.journey.answer.reply.is_failure() {
            self.outcome.lookout = Lookout::looking();
        }
        self
    }

    /// Sends up to `limit` more, through the lab that started it.
    pub fn run(&mut self, lab: &mut Lab, limit: usize) -> Result<(), LabError> {
        self.run_within(lab, limit as u64, &mut (limit as u64))
    }

    /// Like `run`, but stops early if it uses up the `runs` through the proxies.
    pub(crate) fn run_within(
        &mut self,
        lab: &mut Lab,
        limit: u64,
        runs: &mut u64,
    ) -> Result<(), LabError> {
        if lab.epoch != self.epoch {
            return Err(LabError::Restarted);
        }
        let volley = Volley {
            errand: &self.outcome.errand,
            resolved: self.resolved,
            seed: lab.seed,
            tally: &mut self.outcome.tally,
            lookout: &mut self.outcome.lookout,
        };
        let Range { start, end } = self.numbers;
        let mut slice = start..end.min(start.saturating_add(limit));
        let sent = volley.send(&mut lab.network, &mut slice, runs);
        self.numbers.start = slice.start;
        sent.map_err(LabError::rejected)
    }

    pub fn is_done(&self) -> bool {
        self.numbers.is_empty()
    }

    /// The outcome so far.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Sends all that are left.
    pub fn finish(mut self, lab: &mut Lab) -> Result<Outcome, LabError> {
        self.run(lab, usize::MAX)?;
        Ok(self.outcome)
    }
}
