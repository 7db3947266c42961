//! Keeps a crowded chain on whatever the user turned to last.

use xdslab::explain::Lines;

use super::State;

impl State {
    /// Typing moves the cursor too, but the editor tells only of the new text.
    pub(super) fn follow_typing(&mut self, text: &str) {
        let file = self.view.file;
        if let Some((old, _)) = self.scenario.files.get(file).zip(self.browsing.cursor) {
            let line = first_changed_line(old.text.as_bytes(), text.as_bytes());
            self.browsing.cursor = Some(Lines {
                file,
                first: line,
                last: line,
            });
        }
    }

    pub(super) fn turn_to_request(&mut self) {
        (self.browsing.cursor, self.browsing.page) = (None, 0);
        self.browsing.search.clear();
    }
}

fn first_changed_line(old: &[u8], new: &[u8]) -> u32 {
    let same = old.iter().zip(new).take_while(|(old, new)| old == new);
    1 + same.filter(|(byte, _)| **byte == b'\n').count() as u32
}

#[cfg(test)]
mod tests {
    use xdslab::Scenario;

    use super::super::Action;
    use super::*;

    #[test]
    fn the_cursor_follows_typing_until_a_request_is_sent() {
        let mut state = State::new(Scenario::of_text("mesh.yaml", "a\nb\nc\n"));
        let line = |state: &State| state.browsing.cursor.map(|it| it.first);
        state.apply(Action::Edit("a\nbb\nc\n".into()));
        assert_eq!(line(&state), None, "a small mesh never has one");
        state.apply(Action::PutCursor(Lines {
            file: 0,
            first: 1,
            last: 1,
        }));
        state.apply(Action::Edit("a\nbb\ncc\n".into()));
        assert_eq!(line(&state), Some(3));
        state.apply(Action::Send);
        assert_eq!(line(&state), None);
    }
}
