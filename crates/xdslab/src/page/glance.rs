//! After an edit to a large mesh, the page is first drawn from the few services that it shows.
//! Once typing pauses, all of the mesh is taken in, a step at a time, and has the last word.

use std::any::Any;
use std::rc::Rc;

use smol_str::SmolStr;
use source::Span;

use super::input::reading_errors;
use super::spotlight::Spotlight;
use super::{Difference, Input, Selection};
use crate::{Lab, Request, Scenario};

#[derive(Default)]
pub(super) struct Glance {
    steps_taken: u8,
    /// The problems of the whole mesh before the edit, which stand until the next are there.
    pub input: Option<Rc<Input>>,
    /// Where the documents had errors then.
    errors: Vec<Span>,
    /// Freeing what was made of the whole mesh takes longer than a keystroke may.
    litter: Option<Box<dyn Any>>,
}

impl Glance {
    /// For a mesh that was already large before the edit.
    pub fn keeping(lab: &Lab, input: Rc<Input>, litter: Box<dyn Any>) -> Glance {
        Glance {
            steps_taken: 0,
            input: Some(input),
            errors: reading_errors(lab).map(|it| it.span).collect(),
            litter: Some(litter),
        }
    }

    /// The whole mesh has to be taken in anew. That a document is broken or mended cannot wait so long.
    pub fn after(self, lab: &Lab, difference: &Difference) -> Glance {
        let has_same_errors = || reading_errors(lab).map(|it| &it.span).eq(&self.errors);
        Glance {
            steps_taken: 0,
            input: self
                .input
                .filter(|_| difference.is_slight() && has_same_errors()),
            ..self
        }
    }

    /// Whether nothing that is open reads beyond the chain and the requests.
    pub fn suits(scenario: &Scenario, selection: &Selection) -> bool {
        let is_wider =
            selection.compare || selection.diff || selection.rollout || selection.coverage;
        !is_wider
            && selection.config.is_none()
            && selection.at.is_none()
            && selection.wish.is_none()
            && scenario.steps.is_empty()
    }

    /// The services that are drawn or called. `None` in a small mesh.
    pub fn hosts(lab: &Lab, spotlight: &Spotlight, requests: &[Request]) -> Option<Vec<SmolStr>> {
        let mut hosts = spotlight.scope.as_ref()?.hosts.clone();
        hosts.extend(requests.iter().flat_map(|it| lab.services_called(it)));
        Some(hosts)
    }

    /// Returns whether all is ready for the whole mesh to be drawn.
    pub fn prepare(&mut self, lab: &Lab) -> bool {
        self.steps_taken += 1;
        match self.steps_taken {
            1 => self.litter = None,
            2 => _ = lab.istioctl_findings(),
            3 => _ = lab.traffic_findings(),
            4 => drop(lab.pod(None).map(|pod| lab.network.whole_translation(&pod))),
            _ => return true,
        }
        false
    }
}
