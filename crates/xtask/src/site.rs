//! Builds the static site. All its URLs are relative, so it works from any sub-path.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::tools::{self, WASM_TARGET, run};
use crate::{examples, files};

pub(crate) const DIST: &str = "dist";
/// The scripts that are bundled.
const ENTRIES: &str = "web/js/entries";
/// The editor's completion and hover text, which it loads on demand.
const HELP: &str = "web/js/help/index.ts";
/// wasm-bindgen's output, which the scripts import.
const BINDINGS: &str = "web/pkg";
const WASM: &str = "xdslab_bg.wasm";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Profile {
    Release,
    Dev,
}

pub(crate) fn build(profile: Profile) -> Result<()> {
    // Before the long compilation, so that a missing Node.js is reported at once.
    tools::npm_program("esbuild")?;
    let shrinks = profile == Profile::Release && has_wasm_opt();
    bind(&compile(profile)?, shrinks || profile == Profile::Dev)?;

    files::make_empty(DIST)?;
    let wasm = Path::new(BINDINGS).join(WASM);
    for path in files::list("static")?.into_iter().chain([
        "index.html".into(),
        "docs/reference.md".into(),
        wasm,
    ]) {
        files::copy_into(&path, DIST.as_ref())?;
    }
    fs::write(format!("{DIST}/examples/index.json"), examples::index()?)?;
    if shrinks {
        shrink(&Path::new(DIST).join(WASM));
    }
    wrap_bindings()?;
    bundle(profile)?;
    bundle_help(profile)?;
    declare_types()?;
    eprintln!("The site is in {DIST}/");
    Ok(())
}

fn compile(profile: Profile) -> Result<PathBuf> {
    tools::ensure_wasm_target()?;
    let name = match profile {
        Profile::Release => "wasm",
        Profile::Dev => "wasm-dev",
    };
    let mut cargo = tools::cargo("build --package xdslab-web");
    cargo.args(["--target", WASM_TARGET, "--profile", name]);
    // Panic messages name source files, and would publish the builder's home folder.
    if let (Profile::Release, Some(home)) = (profile, env::home_dir()) {
        let flag = format!("--remap-path-prefix={}=~", home.display());
        cargo.args([
            "--config",
            &format!("target.{WASM_TARGET}.rustflags=[{flag:?}]"),
        ]);
    }
    run(&mut cargo)?;
    let folder = tools::target_dir()?.join(WASM_TARGET).join(name);
    Ok(folder.join("xdslab_web.wasm"))
}

fn bind(wasm: &Path, keep_names: bool) -> Result<()> {
    files::make_empty(BINDINGS)?;
    Bindgen::new()
        .input_path(wasm)
        .out_name("xdslab")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(!keep_names)
        .remove_producers_section(true)
        .generate(BINDINGS)
        .context("wasm-bindgen failed")
}

fn has_wasm_opt() -> bool {
    let found = Command::new("wasm-opt").arg("--version").output().is_ok();
    if !found {
        eprintln!("note: with binaryen's wasm-opt installed, the wasm is about 5% smaller");
    }
    found
}

/// A wasm-opt that is too old for the module leaves it as it is.
fn shrink(wasm: &Path) {
    let mut wasm_opt = Command::new("wasm-opt");
    // Ordered by name, the copies of a generic function lie within gzip's reach of each other.
    wasm_opt.args(["-Oz", "--reorder-functions-by-name", "--strip-debug"]);
    // Inlining renumbers a function's locals, and so hides its likeness to others from gzip.
    wasm_opt.arg("--one-caller-inline-max-function-size=0");
    if let Err(why) = run(wasm_opt.arg(wasm).arg("-o").arg(wasm)) {
        eprintln!("note: {why}; a recent binaryen makes the wasm smaller");
    }
}

/// wasm-bindgen's script holds one instance for good. `instance.js` is that script as a function,
/// so that each app has an instance of its own, and one that has trapped can be replaced.
fn wrap_bindings() -> Result<()> {
    const INTERCEPT: &str = "export function intercept(wrap) { wasm = wrap(wasm); }";
    const TYPES: &str = r#"export default function (): typeof import("./xdslab.js") & {
  /** Replaces the instance's exports, as the bindings see them. */
  intercept(wrap: (exports: WebAssembly.Exports) => WebAssembly.Exports): void;
};
"#;
    let script = fs::read_to_string(format!("{BINDINGS}/xdslab.js"))?;
    fs::write(format!("{BINDINGS}/intercepted.js"), script + INTERCEPT)?;
    fs::write(format!("{BINDINGS}/instance.d.ts"), TYPES)?;
    run(tools::npm_program("esbuild")?.args([
        &format!("{BINDINGS}/intercepted.js"),
        &format!("--outfile={BINDINGS}/instance.js"),
        "--format=iife",
        "--global-name=bindings",
        "--banner:js=export default function () {",
        "--footer:js=return bindings; }",
        "--log-level=warning",
    ]))
}

/// Each entry becomes `NAME.js`. Entries load each other by those names, at run time.
fn bundle(profile: Profile) -> Result<()> {
    let mut esbuild = bundler(profile)?;
    for name in files::stems(ENTRIES, ".ts")? {
        esbuild.arg(format!("{name}={ENTRIES}/{name}.ts"));
        esbuild.arg(format!("--external:./{name}.js"));
    }
    run(&mut esbuild)
}

/// CodeMirror works only as one copy, so `help.js` imports it from `editor.js`.
fn bundle_help(profile: Profile) -> Result<()> {
    let mut esbuild = bundler(profile)?;
    esbuild.args([&format!("help={HELP}"), "--external:./editor.js"]);
    for package in ["state", "view", "language"] {
        esbuild.arg(format!("--alias:@codemirror/{package}=./editor.js"));
    }
    run(&mut esbuild)
}

/// The npm package's types.
fn declare_types() -> Result<()> {
    let mut tsc = tools::npm_program("tsc")?;
    tsc.args([
        "--declaration",
        "--emitDeclarationOnly",
        "--noCheck",
        "--outDir",
        DIST,
    ]);
    tsc.args(["--target", "es2022", "--module", "nodenext"]);
    run(tsc.arg(format!("{ENTRIES}/api.ts")))
}

fn bundler(profile: Profile) -> Result<Command> {
    let mut esbuild = tools::npm_program("esbuild")?;
    esbuild.args([
        "--bundle",
        "--format=esm",
        "--target=es2022",
        "--loader:.css=text",
    ]);
    esbuild.args(["--log-level=warning", &format!("--outdir={DIST}")]);
    esbuild.args((profile == Profile::Release).then_some("--minify"));
    Ok(esbuild)
}
