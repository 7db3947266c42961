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
        self.change().baseline = files;
        // The old baseline may be the only copy of its text.
        match before.baseline.is_empty() {
            true => self.view.tab = Tab::Diff,
            false => self.offer_undo(format!("{done} the baseline."), before),
        }
    }
}
