//! Keeps a crowded chain on whatever the user turned to last.

use super::State;

impl State {
    pub(super) fn follow_typing(&mut self, line: u32) {
        if let Some(cursor) = &mut self.browsing.cursor {
            (cursor.file, cursor.first, cursor.last) = (self.view.file, line, line);
        }
    }

    pub(super) fn turn_to_request(&mut self) {
        (self.browsing.cursor, self.browsing.page) = (None, 0);
        self.browsing.search.clear();
    }
}

#[cfg(test)]
mod tests {
    use xdslab::Scenario;
    use xdslab::explain::Lines;

    use super::super::Action;
    use super::*;

    #[test]
    fn the_cursor_follows_typing_until_a_request_is_sent() {
        let mut state = State::new(Scenario::of_text("mesh.yaml", "a\nb\nc\n"));
        let line = |state: &State| state.browsing.cursor.map(|it| it.first);
        state.apply(Action::Edit("a\nbb\nc\n".into(), 1));
        assert_eq!(line(&state), None, "a small mesh never has one");
        state.apply(Action::PutCursor(Lines {
            file: 0,
            first: 1,
            last: 1,
        }));
        state.apply(Action::Edit("a\nbb\ncc\n".into(), 3));
        assert_eq!(line(&state), Some(3));
        state.apply(Action::Send);
        assert_eq!(line(&state), None);
    }
}
