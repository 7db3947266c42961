//! Makes a problem's fix, and offers to undo it.

use xdslab::explain::{Lines, Link};
use xdslab::page::Remedy;

use super::State;

impl State {
    pub(super) fn fix(&mut self, Remedy { title, edit }: &Remedy) {
        // The lab's answer may be for the text of a keystroke ago.
        let file = self.scenario.files.get(edit.file);
        let Some(text) = file.and_then(|file| edit.apply(&file.text)) else {
            return;
        };
        let before = self.snapshot();
        self.view.file = edit.file;
        self.edit(text);
        let lines = Some(Lines {
            file: edit.file,
            first: edit.first_line,
            last: edit.last_line,
        });
        self.pick(Link { node: None, lines }, false);
        self.offer_undo(format!("{title}: done."), before);
    }
}
