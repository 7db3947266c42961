//! Sends a request `count` times, in slices as small as the caller likes.

use std::ops::Range;

use engine::Dice;
use sim::{Dialled, Errand, Journey, Tally};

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
        let journey = self.journey(&errand, resolved, first, trace)?;
        let mut tally = Tally::default();
        tally.add(&journey);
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

    fn journey(
        &mut self,
        errand: &Errand,
        resolved: Option<Dialled>,
        number: u64,
        trace: bool,
    ) -> Result<Journey, LabError> {
        let dice = Dice::new(self.seed, number);
        let sent = self.network.send(errand, resolved, dice, trace);
        sent.map_err(LabError::rejected)
    }
}

impl Burst {
    /// Sends up to `limit` more, through the lab that started it.
    pub fn run(&mut self, lab: &mut Lab, limit: usize) -> Result<(), LabError> {
        if lab.epoch != self.epoch {
            return Err(LabError::Restarted);
        }
        for number in self.numbers.by_ref().take(limit) {
            let journey = lab.journey(&self.outcome.errand, self.resolved, number, false)?;
            self.outcome.tally.add(&journey);
        }
        Ok(())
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
