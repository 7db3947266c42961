//! Goes through all that a scenario holds for what should not be passed on.

use super::secrets;
use crate::{File, Request, Scenario};

const CREDENTIAL_HEADERS: [&str; 3] = ["authorization", "proxy-authorization", "cookie"];

/// A scenario without Secret data and private keys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shareable {
    pub scenario: Scenario,
    /// Sentences on what was removed, and on what was left but may be private.
    pub notices: Vec<String>,
}

impl Scenario {
    /// Replaces Secret data and private keys by `REDACTED`. Every line keeps its number.
    pub fn shareable(&self) -> Shareable {
        let (mut scenario, mut notices) = (self.clone(), Notices::default());
        notices.clean_files(&mut scenario.files, "");
        notices.clean_files(&mut scenario.baseline, " of the baseline");
        notices.clean(&mut scenario.notes, "the notes");
        notices.check_requests(&scenario.requests, "A request");
        for (number, step) in (1..).zip(&mut scenario.steps) {
            notices.clean_files(&mut step.files, &format!(" of step {number}"));
            if let Some(baseline) = &mut step.baseline {
                notices.clean_files(baseline, &format!(" of the baseline of step {number}"));
            }
            notices.clean(&mut step.text, &format!("the text of step {number}"));
            notices.clean(&mut step.hint, &format!("the hint of step {number}"));
            if let Some(solution) = &mut step.solution {
                let name = format!("the solution of step {number}");
                notices.clean_files(&mut solution.files, &format!(" of {name}"));
                notices.clean(&mut solution.text, &name);
            }
            let requests = [step.send.clone(), step.checks()].concat();
            notices.check_requests(&requests, &format!("A request of step {number}"));
        }
        Shareable {
            scenario,
            notices: notices.0,
        }
    }
}

#[derive(Default)]
struct Notices(Vec<String>);

impl Notices {
    fn clean_files(&mut self, files: &mut [File], owner: &str) {
        for File { name, text, .. } in files {
            let place = format!("{name}{owner}");
            self.clean(text, &place);
            if text.contains("socket_address") || text.contains("socketAddress") {
                self.0.push(format!(
                    "The Envoy configuration in {place} still holds its addresses and metadata."
                ));
            }
        }
    }

    fn clean(&mut self, text: &mut String, place: &str) {
        let removed = secrets::remove(text).into_iter();
        self.0
            .extend(removed.map(|what| format!("Removed {what} from {place}.")));
    }

    fn check_requests(&mut self, requests: &[Request], subject: &str) {
        for header in CREDENTIAL_HEADERS {
            let mut headers = requests.iter().flat_map(|request| &request.headers);
            if headers.any(|(name, _)| name.trim().eq_ignore_ascii_case(header)) {
                self.0.push(format!(
                    "{subject} carries the header {header}, whose value is shared as it is."
                ));
            }
        }
    }
}
