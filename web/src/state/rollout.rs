//! What watching a rollout does to the scenario.

use std::rc::Rc;
use std::time::Duration;

use xdslab::{Scenario, Tab};

use super::State;

impl State {
    pub(super) fn set_delay(&mut self, name: &str, length: Duration) {
        let delays = &mut self.change().rollout.get_or_insert_default().delays;
        if let Some((.., delay)) = delays.each().into_iter().find(|(key, ..)| *key == name) {
            *delay = length;
        }
    }

    /// The plan's files take the place of the user's, who can have them back.
    pub(super) fn run_plan(&mut self, mut plan: Scenario) {
        let before = self.snapshot();
        plan.view = Default::default();
        plan.view.tab = Tab::Rollout;
        (plan.view.step, plan.view.done) = (before.view.step, before.view.done.clone());
        plan.steps.clone_from(&before.steps);
        self.scenario = Rc::new(plan);
        self.adopt_view();
        self.offer_undo(
            "The plan's steps have taken the place of your files.".to_owned(),
            before,
        );
    }
}
