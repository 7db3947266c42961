//! The tests that Node.js runs: the page's, the manual's, and those of each way to install.

use std::io::{self, Write};
use std::process::Command;
use std::{panic, thread};

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::tools::run;

/// Installing compiles, and the browser tests leave a core idle, so the two run side by side.
pub(crate) fn run_all(node: impl Fn() -> Result<Command>) -> Result<()> {
    let mut browsing = with_tests(node()?, &["tests/manual", "tests/browser"])?;
    let mut installing = with_tests(node()?, &["tests/install"])?;
    let (browsed, installed) = thread::scope(|scope| {
        // Its report is held back, so that the two do not mix.
        let installed = scope.spawn(|| installing.output());
        (run(&mut browsing), installed.join())
    });
    let installed = installed.unwrap_or_else(|panic| panic::resume_unwind(panic));
    let installed = installed.context("cannot start the install tests")?;
    io::stdout().write_all(&installed.stdout)?;
    io::stderr().write_all(&installed.stderr)?;
    browsed?;
    ensure!(installed.status.success(), "the install tests failed");
    Ok(())
}

fn with_tests(mut node: Command, folders: &[&str]) -> Result<Command> {
    // Each file starts a browser or a compiler, and several at once starve each other.
    node.args(["--test", "--test-concurrency=1"]);
    for folder in folders {
        let names = files::stems(folder, ".test.mjs")?;
        ensure!(!names.is_empty(), "{folder} has no *.test.mjs");
        node.args(names.iter().map(|name| format!("{folder}/{name}.test.mjs")));
    }
    Ok(node)
}
