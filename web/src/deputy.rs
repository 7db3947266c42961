//! A slice of a large mesh's check cannot be broken off, and takes longer than a keystroke may.
//! So a second lab, which only ever glances, answers the edits that meet one.

use xdslab::page::{Answer, Query};

use crate::lab_client::LabClient;
use crate::state::State;

#[derive(Default)]
pub struct Deputy {
    client: LabClient,
    /// From the lab's first glance, until the deputy's own answer is none.
    is_needed: bool,
    /// It is not tried again, since the lab does without it.
    has_failed: bool,
    /// The revision of the lab's latest answer.
    lab_revision: u32,
    /// The lab's revision, if the deputy was asked about an edit that the lab had not heard of.
    acting_for: Option<u32>,
    /// The lab's revision that is older than what the deputy has had drawn.
    overtaken: Option<u32>,
}

pub enum Outcome {
    /// With whether it is of the scenario as it stands.
    Draw(Answer, bool),
    Nothing,
    /// Its worker is to be closed.
    Dismissed,
}

impl Deputy {
    /// It is told of the scenario whenever a slice runs, be it only to be ready for an edit.
    pub fn next_query(&mut self, state: &State, lab: &LabClient) -> Option<Query> {
        let is_due = self.is_needed && !self.has_failed && lab.is_slicing();
        if !is_due || self.client.knows(&state.scenario) {
            return None;
        }
        let query = self.client.next_query(state)?;
        self.acting_for = (!lab.knows(&state.scenario)).then_some(self.lab_revision);
        Some(query)
    }

    pub fn heard(&mut self, answer: Result<Answer, String>, state: &State) -> Outcome {
        self.client.heard(&answer);
        self.has_failed = answer.is_err();
        let Some(answer) = answer.ok().filter(|it| it.is_glance) else {
            (self.client, self.is_needed) = (LabClient::default(), false);
            return Outcome::Dismissed;
        };
        // A scenario that has been opened since has nothing to do with it.
        if self.acting_for != Some(self.lab_revision) || !self.client.has_opened(state) {
            return Outcome::Nothing;
        }
        self.overtaken = self.acting_for;
        Outcome::Draw(answer, self.client.knows(&state.scenario))
    }

    /// Takes each answer of the lab's, and returns whether what is on screen is newer.
    pub fn overhear(&mut self, answer: &Answer) -> bool {
        self.is_needed |= answer.is_glance;
        self.lab_revision = answer.revision;
        self.overtaken == Some(answer.revision)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use xdslab::Scenario;

    use super::*;

    struct Both {
        state: State,
        lab: LabClient,
        deputy: Deputy,
    }

    fn glance(revision: u32) -> Answer {
        Answer {
            revision,
            is_glance: true,
            proving: true,
            ..Answer::default()
        }
    }

    impl Both {
        /// The lab has glanced at a mesh and runs a slice, and the deputy is ready.
        fn checking() -> Both {
            let mut both = Both {
                state: State::new(Scenario::of_text("a.yaml", "a")),
                lab: LabClient::default(),
                deputy: Deputy::default(),
            };
            both.lab.next_query(&both.state);
            assert!(!both.lab_answers(1) && both.ask().is_none());
            both.lab.next_query(&both.state);
            assert!(both.ask().is_some());
            assert!(matches!(both.deputy_answers(), Outcome::Nothing));
            both
        }

        fn ask(&mut self) -> Option<Query> {
            self.deputy.next_query(&self.state, &self.lab)
        }

        fn type_key(&mut self) -> Option<Query> {
            Rc::make_mut(&mut self.state.scenario).files[0].text += "b";
            self.ask()
        }

        fn lab_answers(&mut self, revision: u32) -> bool {
            self.lab.heard(&Ok(glance(revision)));
            self.deputy.overhear(&glance(revision))
        }

        fn deputy_answers(&mut self) -> Outcome {
            self.deputy.heard(Ok(glance(0)), &self.state)
        }
    }

    #[test]
    fn an_edit_that_meets_a_slice_is_drawn_and_the_slice_is_not() {
        let mut both = Both::checking();
        assert!(both.ask().is_none());
        assert!(both.type_key().is_some_and(|it| it.is_typing()));
        assert!(both.type_key().is_none(), "one query at a time");
        assert!(matches!(both.deputy_answers(), Outcome::Draw(_, false)));
        assert!(both.ask().is_some());
        assert!(matches!(both.deputy_answers(), Outcome::Draw(_, true)));
        assert!(both.lab_answers(1));
        both.lab.next_query(&both.state);
        assert!(!both.lab_answers(2));
    }

    #[test]
    fn it_never_draws_over_something_newer() {
        let mut both = Both::checking();
        both.type_key();
        assert!(!both.lab_answers(1));
        both.lab.next_query(&both.state);
        both.lab_answers(2);
        assert!(matches!(both.deputy_answers(), Outcome::Nothing));

        let mut both = Both::checking();
        both.type_key();
        both.state.generation += 1;
        assert!(matches!(both.deputy_answers(), Outcome::Nothing));
    }

    #[test]
    fn it_comes_back_after_a_small_mesh_but_not_after_a_failure() {
        for (answer, comes_back) in [(Ok(Answer::default()), true), (Err("trap".into()), false)] {
            let mut both = Both::checking();
            both.type_key();
            let outcome = both.deputy.heard(answer, &both.state);
            assert!(matches!(outcome, Outcome::Dismissed) && both.type_key().is_none());
            both.deputy.overhear(&glance(1));
            let is_told_all = both.ask().map(|it| !it.is_typing());
            assert_eq!(is_told_all, comes_back.then_some(true));
        }
    }
}
