//! Checks the GitHub workflows.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::files;
use crate::tools::run;

const GET_ACTIONLINT: &str = "actionlint is not on PATH: get it from conda-forge or Homebrew";

/// Without actionlint it says that it is skipped, and under `CI=true` it fails.
pub(crate) fn lint() -> Result<()> {
    let Ok(actionlint) = which::which("actionlint") else {
        ensure!(!env::var("CI").is_ok_and(|it| it == "true"), GET_ACTIONLINT);
        eprintln!("SKIPPED the workflows' check: {GET_ACTIONLINT}");
        return Ok(());
    };
    run(Command::new(actionlint).args(files::list(".github/workflows")?))
}
