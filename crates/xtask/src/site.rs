//! Builds the static site. All its URLs are relative, so it works from any sub-path.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::release::UNNAMED;
use crate::tools::{self, WASM_TARGET, run};
use crate::{examples, files, release, split};

pub(crate) const DIST: &str = "dist";
/// The scripts that are bundled.
const ENTRIES: &str = "web/js/entries";
/// The editor's completion and hover text, which it loads on demand.
const HELP: &str = "web/js/help/index.ts";
/// wasm-bindgen's output, which the scripts import.
const BINDINGS: &str = "web/pkg";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Profile {
    Release,
    Dev,
}

pub(crate) fn build(profile: Profile) -> Result<()> {
    // Before the long compilation, so that a missing Node.js is reported at once.
    tools::npm_program("esbuild")?;
    let linked = compile(profile)?;
    bind(&linked)?;

    files::make_empty(DIST)?;
    let (dist, folder) = (Path::new(DIST), Path::new(DIST).join(UNNAMED));
    fs::create_dir(&folder)?;
    // Other sites link to the lessons, the examples and the schema, so those keep an address too.
    for place in [dist, &folder] {
        for path in files::list("static")?
            .into_iter()
            .chain(["docs/reference.md".into()])
        {
            files::copy_into(&path, place)?;
        }
        fs::write(place.join("examples/index.json"), examples::index()?)?;
    }
    files::copy_into("index.html".as_ref(), dist)?;
    split::write(profile, &linked, BINDINGS.as_ref(), &folder)?;
    wrap_bindings()?;
    bundle(profile)?;
    bundle_help(profile)?;
    declare_types()?;
    release::seal()?;
    eprintln!("The site is in {DIST}/");
    Ok(())
}

fn compile(profile: Profile) -> Result<PathBuf> {
    tools::ensure_wasm_target()?;
    let name = match profile {
        Profile::Release => "wasm",
        Profile::Dev => "wasm-dev",
    };
    let mut cargo = tools::cargo("rustc --package xdslab-web");
    cargo.args(["--target", WASM_TARGET, "--profile", name]);
    // Panic messages name source files, and would publish the builder's home folder.
    if let (Profile::Release, Some(home)) = (profile, env::home_dir()) {
        let flag = format!("--remap-path-prefix={}=~", home.display());
        cargo.args([
            "--config",
            &format!("target.{WASM_TARGET}.rustflags=[{flag:?}]"),
        ]);
    }
    run(cargo.args(["--", "-Clink-arg=--emit-relocs"]))?;
    let folder = tools::target_dir()?.join(WASM_TARGET).join(name);
    Ok(folder.join("xdslab_web.wasm"))
}

/// Functions keep the names that the linker gave them, by which `split` knows them.
fn bind(wasm: &Path) -> Result<()> {
    files::make_empty(BINDINGS)?;
    Bindgen::new()
        .input_path(wasm)
        .out_name("xdslab")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .demangle(false)
        .remove_producers_section(true)
        .generate(BINDINGS)
        .context("wasm-bindgen failed")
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
        let folder = if name == "api" { "." } else { UNNAMED };
        esbuild.arg(format!("{folder}/{name}={ENTRIES}/{name}.ts"));
        esbuild.arg(format!("--external:./{name}.js"));
    }
    run(&mut esbuild)?;
    // The loader that other sites name is the release's own, one folder up.
    let loader = fs::read_to_string(format!("{DIST}/{UNNAMED}/xdslab.js"))?;
    let loader = loader.replace("./runtime.js", &format!("./{UNNAMED}/runtime.js"));
    Ok(fs::write(format!("{DIST}/xdslab.js"), loader)?)
}

/// CodeMirror works only as one copy, so `help.js` imports it from `editor.js`.
fn bundle_help(profile: Profile) -> Result<()> {
    let mut esbuild = bundler(profile)?;
    esbuild.args([&format!("{UNNAMED}/help={HELP}"), "--external:./editor.js"]);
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
