//! Why a rollout cannot be run.

use crate::{LabError, Rollout};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RolloutError {
    #[error("the rollout's `rate` must be from 1 to 1000000 requests a second, not {0}")]
    BadRate(u64),
    #[error(
        "the rollout's `rate` × `until` is {0} requests, and at most {max} are simulated: lower one of them",
        max = Rollout::MAX_REQUESTS
    )]
    TooLong(u128),
    #[error("the rollout has {0} steps, and at most {max} are simulated", max = super::script::MOST_STEPS)]
    TooManySteps(usize),
    #[error("nothing changes: give the scenario a `baseline`, or its `rollout` some `steps`")]
    NoChange,
    #[error("one version is manifests and another is Envoy's own configuration")]
    Mixed,
    /// Counted from 1.
    #[error("step {0} of the rollout: {1}")]
    Step(usize, String),
    /// Counted from 1.
    #[error("request {0}: {1}")]
    Request(usize, LabError),
    #[error(transparent)]
    Lab(#[from] LabError),
}
