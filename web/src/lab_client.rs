//! Keeps the lab up to date, one query at a time, so that fast typing skips stale work.

use std::rc::Rc;

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use xdslab::Scenario;
use xdslab::page::{Answer, Difference, Export, Query, Selection};

use crate::host::{self, Host};
use crate::state::State;

#[derive(Default)]
pub struct LabClient {
    /// What the lab was last told.
    told: Option<(Rc<Scenario>, Selection)>,
    revision: u32,
    generation: u32,
    waiting: bool,
    /// What it waits for is a slice.
    slicing: bool,
    /// The lab has requests left to send, or proofs to run.
    busy: bool,
    /// That can wait, since another keystroke may follow.
    resting: bool,
    /// The lab has lost what it was told.
    crashed: bool,
    /// To be asked for once the lab is up to date.
    pub export: Option<Export>,
}

impl LabClient {
    /// The query to send now, if any.
    pub fn next_query(&mut self, state: &State) -> Option<Query> {
        if self.waiting {
            return None;
        }
        let selection = state.selection();
        let is_shown = self.told.as_ref().is_some_and(|(_, it)| *it == selection);
        let query = match is_shown && self.knows(&state.scenario) {
            false => Some(self.show(state, selection)),
            true => (self.export.take().map(Query::Export))
                .or((self.busy && !self.resting).then_some(Query::Continue)),
        };
        self.waiting = query.is_some();
        self.slicing = matches!(query, Some(Query::Continue));
        query
    }

    /// Whether this is the scenario that the lab was last told.
    pub fn knows(&self, scenario: &Rc<Scenario>) -> bool {
        (self.told.as_ref()).is_some_and(|(old, _)| Rc::ptr_eq(old, scenario))
    }

    /// Whether the lab was told of this scenario, or of one from which edits have led to it.
    pub fn has_opened(&self, state: &State) -> bool {
        self.generation == state.generation
    }

    /// The lab cannot hear of an edit until this slice has run.
    pub fn is_slicing(&self) -> bool {
        self.slicing
    }

    fn show(&mut self, state: &State, selection: Selection) -> Query {
        let (scenario, told) = (&state.scenario, self.told.as_ref());
        let fresh = std::mem::replace(&mut self.generation, state.generation) != state.generation;
        let difference = match told.filter(|_| !self.crashed && !fresh) {
            Some((old, _)) if Rc::ptr_eq(old, scenario) => Difference::None,
            Some((old, _)) => Difference::between(&old.files, &scenario.files),
            None => Difference::Other,
        };
        let sent = Box::new(match difference {
            Difference::Other => Scenario::clone(scenario),
            _ => scenario.without_files(),
        });
        self.told = Some((scenario.clone(), selection.clone()));
        self.revision += 1;
        Query::Show {
            revision: self.revision,
            scenario: sent,
            difference,
            fresh,
            selection,
        }
    }

    pub fn heard(&mut self, answer: &Result<Answer, String>) {
        (self.waiting, self.slicing) = (false, false);
        self.crashed = answer.is_err();
        self.resting = false;
        self.busy = answer
            .as_ref()
            .is_ok_and(|answer| answer.run.busy || answer.proving);
    }

    /// Asks for no more slices until it has [`rested`](Self::rested). Returns the revision.
    pub fn rest(&mut self) -> u32 {
        self.resting = true;
        self.revision
    }

    /// A pause has passed since the answer of this revision.
    pub fn rested(&mut self, revision: u32) {
        self.resting &= revision != self.revision;
    }

    /// Whether `answer` is about this scenario, and not one that has been edited since.
    pub fn is_current(&self, answer: &Answer, scenario: &Rc<Scenario>) -> bool {
        answer.revision == self.revision && self.knows(scenario)
    }
}

pub enum Asked {
    Answered(Result<Answer, String>),
    Pending(js_sys::Promise),
}

/// The query leaves at once, so that the lab works while the page is drawn.
pub fn ask(host: &Host, query: &Query) -> Asked {
    match query
        .encode()
        .map(|text| host.ask(&text, query.is_typing()).dyn_into())
    {
        Ok(Ok(promise)) => Asked::Pending(promise),
        Ok(Err(bytes)) => Asked::Answered(read(&bytes)),
        Err(error) => Asked::Answered(Err(error.to_string())),
    }
}

/// As [`ask`], but the answer never comes at once.
pub fn ask_deputy(
    host: &Host,
    query: &Query,
) -> impl Future<Output = Result<Answer, String>> + use<> {
    let promise = query.encode().map(|text| host.ask_deputy(&text));
    async { answer(promise.map_err(|error| error.to_string())?).await }
}

pub async fn answer(promise: js_sys::Promise) -> Result<Answer, String> {
    let answered = JsFuture::from(promise).await;
    read(&answered.map_err(|error| host::describe(&error))?)
}

fn read(bytes: &JsValue) -> Result<Answer, String> {
    Answer::decode(&js_sys::Uint8Array::new(bytes).to_vec()).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sends_files(client: &mut LabClient) -> Option<bool> {
        let state = State::new(Scenario::of_text("a.yaml", "kind: Service"));
        match client.next_query(&state)? {
            Query::Show { difference, .. } => Some(difference == Difference::Other),
            _ => None,
        }
    }

    #[test]
    fn files_are_sent_once_and_again_after_a_crash() {
        let mut client = LabClient::default();
        assert_eq!(sends_files(&mut client), Some(true));
        assert_eq!(sends_files(&mut client), None, "one query at a time");
        client.heard(&Ok(Answer::default()));
        assert_eq!(sends_files(&mut client), Some(false));
        client.heard(&Err("unreachable".into()));
        assert_eq!(sends_files(&mut client), Some(true));
    }
}
