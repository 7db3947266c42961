//! A scenario on its way to someone else: as a link, a file or a bug report, without its secrets.

mod address;
mod link;
mod markdown;
mod recognise;
mod secrets;
mod shareable;
mod yaml;

pub(crate) use address::percent_decoded;
pub use link::LinkError;
pub use markdown::markdown_report;
pub use shareable::Shareable;

use crate::{File, Scenario};

impl Scenario {
    fn every_file(&self) -> impl Iterator<Item = &File> {
        let of_steps = self.steps.iter().flat_map(|step| {
            let solved = step.solution.iter().flat_map(|solution| &solution.files);
            step.files
                .iter()
                .chain(step.baseline.iter().flatten())
                .chain(solved)
        });
        self.files.iter().chain(&self.baseline).chain(of_steps)
    }

    fn to_json_text(&self) -> String {
        // Only a map whose keys are not strings can fail, and a scenario has none.
        serde_json::to_string(self).unwrap_or_default()
    }
}
