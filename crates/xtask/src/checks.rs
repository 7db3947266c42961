//! The `test` and `bench` tasks.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::site::{self, Profile};
use crate::tools::{self, cargo, npm_program, run};
use crate::{example_site, node_tests, size, workflows};

const FUZZ: &str = "tests/fuzz";
// Budgets are in gzipped bytes.
const FIRST_LOAD_BUDGET: usize = 1_000_000;
const LOADER_BUDGET: usize = 5_000;

/// Stops at the first failure. Tools are looked for first, and quick checks precede slow ones.
pub(crate) fn test() -> Result<()> {
    let chromium = tools::bare_chromium()?;
    let firefox = tools::firefox()?;
    tools::python()?;
    tools::ensure_wasm_target()?;

    run(npm_program("eslint")?.args(["--max-warnings=0", "."]))?;
    run(&mut cargo("fmt --all --check"))?;
    workflows::lint()?;
    lint_python()?;
    // Linking the wasm keeps one core busy for minutes, so the other checks run beside it.
    let [checked, built] = tools::side_by_side(check_rust, || site::build(Profile::Release));
    checked.and(built)?;
    // After the build, which writes the types of the wasm's exports.
    run(npm_program("tsc")?.arg("--noEmit"))?;
    let first_load = size::report_first_load()?;
    within_budget("the first load", first_load, FIRST_LOAD_BUDGET)?;
    within_budget("xdslab.js", size::loader()?, LOADER_BUDGET)?;
    example_site::build()?;

    node_tests::run_all(|| {
        let mut node = browser_driver(&chromium)?;
        node.env("FIREFOX", &firefox);
        Ok(node)
    })?;
    eprintln!("Every check passed.");
    Ok(())
}

fn check_rust() -> Result<()> {
    clippy("--workspace --all-targets --all-features")?;
    lint_fuzz_targets()?;
    run(&mut cargo("test --workspace --all-features"))
}

pub(crate) fn bench() -> Result<()> {
    run(&mut cargo(
        "test --release --package xdslab-cli --test differential -- --ignored --nocapture",
    ))?;
    run(&mut cargo(
        "build --release --package xdslab-cli --bin xdslab",
    ))?;
    let binary = tools::target_dir()?.join(format!("release/xdslab{EXE_SUFFIX}"));
    run(tools::node()?
        .arg("tests/bench/command.mjs")
        .env("XDSLAB_BIN", binary))?;
    site::build(Profile::Release)?;
    size::report_first_load()?;
    run(browser_driver(&tools::chromium()?)?.arg("tests/bench/page.mjs"))
}

fn within_budget(what: &str, size: usize, budget: usize) -> Result<()> {
    let over = size.saturating_sub(budget);
    ensure!(
        over == 0,
        "{what} is {over} bytes over its budget of {budget}"
    );
    Ok(())
}

fn clippy(selection: &str) -> Result<()> {
    run(&mut cargo(&format!("clippy {selection} -- -D warnings")))
}

fn lint_python() -> Result<()> {
    let mut python = tools::python_with(&format!("{FUZZ}/requirements.txt"), ".tools/ruff")?;
    run(python.args(["-m", "ruff", "check", "--no-cache", FUZZ]))
}

/// With the workspace's versions and its target folder, and without building libFuzzer.
fn lint_fuzz_targets() -> Result<()> {
    let manifest = format!("--manifest-path {FUZZ}/Cargo.toml");
    std::fs::copy("Cargo.lock", format!("{FUZZ}/Cargo.lock"))?;
    run(&mut cargo(&format!("fmt {manifest} --check")))?;
    let mut clippy = cargo(&format!(
        "clippy {manifest} --no-default-features -- -D warnings"
    ));
    run(clippy.env("CARGO_TARGET_DIR", tools::target_dir()?))
}

/// Node.js, told where the browser is, and the built `xdslab` command to compare the page with.
fn browser_driver(chromium: &Path) -> Result<Command> {
    let binary = tools::target_dir()?.join(format!("debug/xdslab{EXE_SUFFIX}"));
    let mut node = tools::node()?;
    node.env("CHROMIUM", chromium).env("XDSLAB_BIN", binary);
    Ok(node)
}
