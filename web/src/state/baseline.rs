//! What pinning does to the scenario.

use xdslab::Tab;

use super::State;

/// Which files become the baseline.
#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    AsOpened,
    Current,
    None,
}

impl State {
    pub(super) fn set_baseline(&mut self, which: Baseline) {
        let before = self.snapshot();
        let (files, done) = match which {
            Baseline::AsOpened => (self.opened_files.to_vec(), "Pinned"),
            Baseline::Current => (before.files.clone(), "Moved"),
            Baseline::None => (Vec::new(), "Dropped"),
        };
        if files.is_empty() {
            // Without steps, a rollout only holds the delays of the change from the baseline.
            self.change().rollout.take_if(|it| it.steps.is_empty());
        }
        (self.change().baseline, self.view.at) = (files, None);
        // The old baseline may be the only copy of its text.
        match before.baseline.is_empty() {
            true => self.view.tab = Tab::Diff,
            false => self.offer_undo(format!("{done} the baseline."), before),
        }
    }
}
