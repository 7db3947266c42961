//! Sending requests, and choosing which is shown and who sends it.

use std::rc::Rc;

use xdslab::Request;

use super::State;

impl State {
    pub(super) fn choose_sender(&mut self, sender: String) {
        Rc::make_mut(&mut self.draft).from = None;
        self.change().from = Some(sender);
        if let Some(index) = self.shown_request() {
            self.release_sender(index);
        }
        (self.view.hop, self.view.compare) = (0, false);
    }

    pub(super) fn send(&mut self) {
        let mut request = Request::clone(&self.draft);
        request.url = request.url.trim().to_owned();
        request.expect.clear();
        if !request.url.starts_with("https://") {
            (request.sni, request.cert) = (None, None);
        }
        request
            .headers
            .retain(|(name, value)| !(name.is_empty() && value.is_empty()));
        self.change().requests.push(request);
        (self.view.request, self.view.hop) = (None, 0);
    }

    pub(super) fn stop(&mut self, finished: usize) {
        let before = self.snapshot();
        self.keep_requests(finished);
        let text = "Stopped. What had not finished is not counted, and is off the list.";
        self.offer_undo(text.to_owned(), before);
    }

    pub(super) fn show_request(&mut self, index: usize) {
        if let Some(request) = self.scenario.requests.get(index) {
            self.draft = Rc::new(request.clone());
            (self.view.request, self.view.hop) = (Some(index), 0);
        }
    }
}
