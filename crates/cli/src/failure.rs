//! Why the command could not do its job.

use std::io;

use xdslab::rollout::RolloutError;
use xdslab::{LabError, LinkError, ScenarioError, UnreadableText};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot read {0}: {1}")]
    Unreadable(String, io::Error),
    #[error("cannot write to {0}: {1}")]
    Unwritable(String, io::Error),
    #[error("{0}: {1}")]
    NotText(String, UnreadableText),
    #[error("the folder {0} has no .yaml, .yml or .json file")]
    EmptyFolder(String),
    #[error("only one of the two versions can come from standard input")]
    StdinTwice,
    #[error("{0}: {1}")]
    Scenario(String, ScenarioError),
    #[error("{scenario}: request {number}: {cause}")]
    Request {
        scenario: String,
        number: usize,
        cause: LabError,
    },
    #[error("{0}: {1}")]
    Rollout(String, RolloutError),
    #[error("--{0} filters only {1}, and the tables of `all`")]
    IdleFilter(&'static str, String),
    #[error(transparent)]
    Lab(#[from] LabError),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}
