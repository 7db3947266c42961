//! A run that stands at the instant that is looked at.

use std::rc::Rc;
use std::time::Duration;

use super::clock;
use super::view::Moment;
use crate::explain::{Story, thousands};
use crate::rollout::Run;
use crate::{Outcome, Rollout};

pub struct Playhead {
    pub run: Run,
    /// `None` while it is on its way.
    pub reached: Option<Duration>,
    /// The last request sent by then, told as things stood when it was.
    pub traced: Option<(Outcome, Rc<Story>)>,
}

impl Playhead {
    pub fn new(run: Run) -> Self {
        Playhead {
            run,
            reached: None,
            traced: None,
        }
    }

    /// A run only goes forward, and cannot trace what it has sent.
    pub fn can_reach(&self, at: Duration) -> bool {
        self.run.now() <= at
            && (self.traced.is_some() || self.run.requests().len() < self.sent_by(at).max(1))
    }

    /// Sends at most `budget` requests. Returns whether it got there.
    pub fn seek(&mut self, at: Duration, budget: usize) -> bool {
        self.reached = None;
        let last = self.sent_by(at).checked_sub(1);
        if let Some(number) = last.filter(|it| *it >= self.run.requests().len()) {
            self.traced = None;
            if !(self.run).advance_toward(self.run.time_of(number).unwrap_or(at), budget) {
                return false;
            }
            self.traced = self.run.trace(number).map(|outcome| {
                let story = Story::of(&outcome, self.run.lab());
                (outcome, Rc::new(story))
            });
        }
        self.run.advance_to(at);
        self.reached = Some(at);
        true
    }

    /// How many requests are sent up to and at `at`.
    fn sent_by(&self, at: Duration) -> usize {
        let (mut low, mut high) = (0, Rollout::MAX_REQUESTS as usize);
        while low < high {
            let middle = low.midpoint(high);
            match self.run.time_of(middle).is_some_and(|sent| sent <= at) {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        low
    }

    pub fn moment(&self, at: Duration) -> Moment {
        let (run, sent) = (&self.run, self.run.requests());
        let number = thousands(sent.len() as u64);
        Moment {
            at,
            request: sent
                .last()
                .map_or("No request flows in this rollout.".to_owned(), |last| {
                    format!(
                        "Request {number} of the rollout, sent at {}",
                        clock(last.at)
                    )
                }),
            neighbours: [sent.len().checked_sub(2), Some(sent.len())].map(|it| run.time_of(it?)),
        }
    }
}
