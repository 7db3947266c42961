//! What a learner's actions do to a lesson.

use std::rc::Rc;

use xdslab::{Scenario, Tab};

use super::State;

impl State {
    pub(super) fn open_step(&mut self, index: usize) {
        // A step that only explains is done once the learner moves on from it.
        if self.step().is_some_and(|step| step.checks().is_empty()) {
            self.finish_step();
        }
        let before = self.snapshot();
        let mut after = before.clone();
        after.open_step(index);
        self.replace(before, after);
    }

    pub(super) fn start_over(&mut self) {
        let before = self.snapshot();
        let mut after = before.clone();
        (after.view.step, after.view.done) = (None, Vec::new());
        after.requests.clear();
        after.open_step(0);
        self.replace(before, after);
    }

    pub(super) fn solve(&mut self) {
        let before = self.snapshot();
        let mut after = before.clone();
        if let Some(solution) = self
            .step()
            .and_then(|step| step.solution.as_ref())
            .filter(|it| !it.files.is_empty())
        {
            after.files.clone_from(&solution.files);
            after.view.file = 0;
        }
        self.replace(before, after);
    }

    /// Offers a way back if the change drops text that the learner typed.
    fn replace(&mut self, before: Scenario, after: Scenario) {
        let given = before.steps.iter().any(|step| {
            step.files == before.files || step.solution.iter().any(|it| it.files == before.files)
        });
        let loses = !given && before.files != after.files;
        (self.scenario, self.notice) = (Rc::new(after), None);
        self.adopt_view();
        if loses {
            self.offer_undo(
                "The lesson has put its own files in place of your edits.".to_owned(),
                before,
            );
        }
    }

    /// The request goes to fresh proxies, as it did when the choices were judged.
    pub(super) fn predict(&mut self, choice: usize) {
        if let Some(prediction) = self.step().and_then(|step| step.predict.clone()) {
            self.draft = Rc::new(prediction.request.clone());
            self.change().requests = vec![prediction.request];
            (self.prediction, self.view.request) = (Some(choice), None);
            if self.step().is_some_and(|step| step.rollout.is_some()) {
                self.view.tab = Tab::Rollout;
            }
            self.finish_step();
        }
    }

    pub(super) fn finish_step(&mut self) {
        if let Some(step) = self.view.step.filter(|step| !self.view.done.contains(step)) {
            self.view.done.push(step);
        }
    }
}
