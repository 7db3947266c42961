//! Judges a lesson's step by sending its requests.

use super::{Check, bars};
use crate::explain::Story;
use crate::{Lab, Request, Scenario};

/// A lesson's checks run at every keystroke, so larger bursts are refused.
const MOST_REQUESTS: u64 = 10_000;

/// Has a lab of its own: a check must not move the page's counters, nor pass on stale text.
#[derive(Default)]
pub(crate) struct Examiner(Lab);

impl Examiner {
    /// One for each of the open step's checks.
    pub fn examine(&mut self, scenario: &Scenario) -> Vec<Check> {
        let step = scenario
            .view
            .step
            .and_then(|index| scenario.steps.get(index));
        let mut bench = scenario.clone();
        bench.requests = step.map(|step| step.checks()).unwrap_or_default();
        bench
            .requests
            .iter()
            .map(|request| self.check(&bench, request))
            .collect()
    }

    fn check(&mut self, bench: &Scenario, request: &Request) -> Check {
        let fail = |outcome: String| Check {
            passed: false,
            outcome,
        };
        if request.count > MOST_REQUESTS {
            return fail(format!("a check sends at most {MOST_REQUESTS} requests"));
        }
        if let Some(check) = crate::lesson::in_rollout(bench, request) {
            return check;
        }
        self.0.load(bench);
        let outcome = match self.0.send(request) {
            Ok(outcome) => outcome,
            Err(error) => return fail(error.to_string()),
        };
        let got = if request.count > 1 {
            bars::in_words(&outcome, &self.0)
        } else {
            let story = Story::of(&outcome, &self.0);
            format!("{} {}", story.status, story.verdict)
        };
        Check {
            passed: outcome.mismatches(request).is_empty(),
            outcome: got,
        }
    }
}
