//! Carries out what the steps say, and tells of it.

use std::time::Duration;

use engine::Rejection;
use sim::control::{Change, Control, PodChange, Written};

use super::script::Script;
use crate::{Lab, LabError};

/// Something that a step did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    pub at: Duration,
    pub actor: Actor,
    /// As in `kubectl apply -f dr.yaml`.
    pub title: String,
    /// What came of it, a line each.
    pub details: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Actor {
    /// Or whoever writes Envoy's files.
    Kubectl,
    Istiod,
    /// Or a standalone Envoy.
    Pod,
}

pub(super) struct Act {
    pub title: String,
    pub details: Vec<String>,
    pub deed: Deed,
}

pub(super) enum Deed {
    Kubectl(Change),
    Istiod {
        up: bool,
    },
    Pods(String, &'static [PodChange]),
    /// With what is wrong with a bootstrap among them.
    Write(Box<Written>, Vec<Rejection>),
    RestartEnvoy,
}

impl Act {
    pub fn new(title: impl Into<String>, deed: Deed) -> Act {
        Act {
            title: title.into(),
            details: Vec::new(),
            deed,
        }
    }
}

impl Script {
    pub(super) fn perform(&mut self, act: Act, at: Duration, lab: &mut Lab) -> Event {
        let mut details = act.details;
        let actor = match &act.deed {
            Deed::Kubectl(_) | Deed::Write(..) => Actor::Kubectl,
            Deed::Istiod { .. } => Actor::Istiod,
            Deed::Pods(..) | Deed::RestartEnvoy => Actor::Pod,
        };
        match (act.deed, lab.network.control_mut()) {
            (Deed::Kubectl(change), Some(Control::Istiod(plane)))
                if !change.put.is_empty() || !change.remove.is_empty() =>
            {
                plane.apply(&change);
            }
            (Deed::Istiod { up }, Some(Control::Istiod(plane))) => plane.set_up(up),
            (Deed::Pods(name, changes), Some(Control::Istiod(plane))) => {
                let exists = changes.iter().all(|it| plane.change_pods(&name, *it));
                if !exists {
                    details.push(format!("There is no pod {name} at this time."));
                }
            }
            (Deed::Write(files, refusals), Some(Control::Files(subscriber))) => {
                if files.fixed.bootstrap.is_some() || !refusals.is_empty() {
                    self.bootstrap_refusals = refusals;
                    details.push("Envoy reads a static file only when it starts.".to_owned());
                }
                subscriber.write(&files);
            }
            (Deed::RestartEnvoy, Some(Control::Files(subscriber))) => {
                let refusal = subscriber.restart(&self.bootstrap_refusals).err();
                details.extend(refusal.map(|it| LabError::rejected(it).to_string()));
            }
            _ => {}
        }
        Event {
            at,
            actor,
            title: act.title,
            details,
        }
    }
}
