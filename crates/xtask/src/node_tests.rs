//! The tests that Node.js runs: the page's, the manual's, and those of each way to install.

use std::io::{self, Write};
use std::iter;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};

use crate::{files, tools};

/// Two files at a time: each starts a browser or a compiler, and more starve each other. The
/// install tests take the longest, so they start first, one after another as each keeps a core busy.
pub(crate) fn run_all(node: impl Fn() -> Result<Command> + Sync) -> Result<()> {
    let installs = tests_in("tests/install")?;
    let others = [tests_in("tests/manual")?, tests_in("tests/browser")?].concat();
    let taken = AtomicUsize::new(0);
    let run_from = |first: &[String]| -> Result<Vec<String>> {
        let rest = iter::from_fn(|| others.get(taken.fetch_add(1, Ordering::Relaxed)));
        let mut failed = Vec::new();
        for file in first.iter().chain(rest) {
            if !passes(node()?, file)? {
                failed.push(file.clone());
            }
        }
        Ok(failed)
    };
    let [own, helpers] = tools::side_by_side(|| run_from(&[]), || run_from(&installs));
    let failed = [own?, helpers?].concat();
    ensure!(failed.is_empty(), "tests failed in {}", failed.join(", "));
    Ok(())
}

fn tests_in(folder: &str) -> Result<Vec<String>> {
    let names = files::stems(folder, ".test.mjs")?;
    ensure!(!names.is_empty(), "{folder} has no *.test.mjs");
    let paths = names.iter().map(|name| format!("{folder}/{name}.test.mjs"));
    Ok(paths.collect())
}

/// The report is held back to the end, so that two do not mix.
fn passes(mut node: Command, file: &str) -> Result<bool> {
    let output = node.args(["--test", file]).output();
    let output = output.with_context(|| format!("cannot start {file}"))?;
    let heading = format!("$ node --test {file}\n");
    io::stdout().write_all(&[heading.as_bytes(), &output.stdout, &output.stderr].concat())?;
    Ok(output.status.success())
}
