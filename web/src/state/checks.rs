//! What the user's actions do to checks. None is lost without a way back.

use xdslab::Request;
use xdslab::page::Wish;

use super::{Notice, State};

impl State {
    /// In a lesson, a request's `expect` is the author's, and not the learner's to keep.
    pub fn is_check(&self, request: &Request) -> bool {
        request.is_check() && self.scenario.steps.is_empty()
    }

    /// Takes the lab's answer to the open wish.
    pub(super) fn grant(&mut self, granted: Result<String, String>) {
        let Some(wish) = self.wish.take() else {
            return;
        };
        let read = |json: String| serde_json::from_str(&json).map_err(|error| error.to_string());
        let requests: Vec<Request> = match granted.and_then(read) {
            Ok(requests) => requests,
            Err(text) => {
                self.notice = Some(Notice {
                    text,
                    is_error: false,
                    offer: None,
                });
                return;
            }
        };
        let before = self.snapshot();
        let added = requests.len().saturating_sub(before.requests.len());
        self.view.request = self.shown_request();
        self.change().requests = requests;
        match wish {
            Wish::Pin(index) if before.requests.get(index).is_some_and(Request::is_check) => {
                self.offer_undo(
                    "The check now expects the present outcome.".to_owned(),
                    before,
                );
            }
            Wish::Pin(_) => {}
            Wish::Cover if added == 1 => self.offer_undo("Added a check.".to_owned(), before),
            Wish::Cover => self.offer_undo(format!("Added {added} checks."), before),
        }
    }

    /// Its request stays among those sent.
    pub(super) fn remove_check(&mut self, index: usize) {
        let before = self.snapshot();
        if let Some(request) = self.change().requests.get_mut(index) {
            request.expect.clear();
            self.offer_undo("Removed the check.".to_owned(), before);
        }
    }

    pub(super) fn keep_requests(&mut self, count: usize) {
        let mut kept = Vec::new();
        for (index, request) in self.scenario.requests.iter().enumerate() {
            if index < count || self.is_check(request) {
                kept.push(request.clone());
            }
        }
        self.change().requests = kept;
        (self.view.request, self.view.hop, self.wish) = (None, 0, None);
    }

    /// The shown request now comes from the scenario's sender. A check keeps its own.
    pub(super) fn release_sender(&mut self, index: usize) {
        let Some(mut request) = self.scenario.requests.get(index).cloned() else {
            return;
        };
        if request.from.take().is_some() && self.is_check(&request) {
            request.expect.clear();
            self.change().requests.push(request);
            self.view.request = None;
        } else {
            self.change().requests[index] = request;
        }
    }
}
