//! The programs that tasks run: finds them, installs what it may, and says how to get the rest.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, panic, thread};

use anyhow::{Context, Result, ensure};

pub(crate) const WASM_TARGET: &str = "wasm32-unknown-unknown";

const GET_NODE: &str =
    "Node.js 20 or newer is needed, with npm: install it from https://nodejs.org";
const GET_CHROMIUM: &str = "the browser tests need Chromium or Chrome: install it \
    (`apt-get install chromium`, `brew install --cask google-chrome`), or set CHROMIUM to its path";
const GET_FIREFOX: &str = "the browser tests need Firefox too: install it \
    (`apt-get install firefox-esr`, `brew install --cask firefox`), or set FIREFOX to its path";
const GET_PYTHON: &str = "the example docs site needs Python 3 with venv: install it \
    (`apt-get install python3-venv`, `brew install python`)";
const GET_WASM_TARGET: &str = "Rust's WebAssembly target is missing: install it with \
    `rustup target add wasm32-unknown-unknown`, or get a Rust that has it, as .ci/run does";

/// Announces the command, runs it, and fails if it does.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program());
    let name = program.file_stem().unwrap_or_default();
    let words = std::iter::once(name).chain(command.get_args());
    let line = words.collect::<Vec<_>>().join(" ".as_ref());
    let line = line.display();
    eprintln!("$ {line}");
    let status = command.status();
    let status = status.with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// Returns once both have ended.
pub(crate) fn side_by_side<T: Send>(
    one: impl FnOnce() -> T,
    other: impl FnOnce() -> T + Send,
) -> [T; 2] {
    thread::scope(|scope| {
        let other = scope.spawn(other);
        [
            one(),
            other.join().unwrap_or_else(|it| panic::resume_unwind(it)),
        ]
    })
}

pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split(' '));
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

pub(crate) fn target_dir() -> Result<PathBuf> {
    let folder = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(path::absolute(folder)?)
}

pub(crate) fn node() -> Result<Command> {
    which::which("node").map(Command::new).context(GET_NODE)
}

/// A program from `package.json`. Installs the packages if they are missing or out of date.
pub(crate) fn npm_program(name: &str) -> Result<Command> {
    const INSTALLED: &str = "node_modules/.xtask-lock.json";
    let wanted = fs::read("package-lock.json").context("cannot read package-lock.json")?;
    if fs::read(INSTALLED).ok().as_ref() != Some(&wanted) {
        let npm = which::which("npm").context(GET_NODE)?;
        run(Command::new(npm).args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
        fs::write(INSTALLED, wanted)?;
    }
    node()?;
    let program = which::which_in(name, Some("node_modules/.bin"), env::current_dir()?);
    let program = program.with_context(|| format!("{name} is missing: run `npm ci`"))?;
    Ok(Command::new(program))
}

const CHROMIUMS: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

/// The browser that people use.
pub(crate) fn chromium() -> Result<PathBuf> {
    find("CHROMIUM", &CHROMIUMS, GET_CHROMIUM)
}

/// Without its own windows and toolbars, it runs the tests in half the time.
pub(crate) fn bare_chromium() -> Result<PathBuf> {
    let names = [&["chromium-headless-shell"], &CHROMIUMS[..]].concat();
    find("CHROMIUM", &names, GET_CHROMIUM)
}

pub(crate) fn firefox() -> Result<PathBuf> {
    let names = [
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        r"C:\Program Files\Mozilla Firefox\firefox.exe",
    ];
    find("FIREFOX", &names, GET_FIREFOX)
}

pub(crate) fn python() -> Result<PathBuf> {
    find("PYTHON", &["python3", "python"], GET_PYTHON)
}

/// The program that the environment variable `setting` names, else the first of `names`.
fn find(setting: &str, names: &[&str], advice: &'static str) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os(setting) {
        let why = format!("{setting} is {}, which is no program", chosen.display());
        return which::which(chosen).context(why);
    }
    let found = names.iter().find_map(|name| which::which(name).ok());
    found.context(advice)
}

/// The Python of a virtual environment in `folder`, made anew when `requirements` has changed.
pub(crate) fn python_with(requirements: &str, folder: &str) -> Result<Command> {
    let installed = Path::new(folder).join("requirements.txt");
    let programs = if cfg!(windows) { "Scripts" } else { "bin" };
    let own_python = || Command::new(Path::new(folder).join(programs).join("python"));
    let wanted = fs::read(requirements).with_context(|| format!("cannot read {requirements}"))?;
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        let mut venv = Command::new(python()?);
        run(venv.args(["-m", "venv", "--clear", folder])).context(GET_PYTHON)?;
        run(own_python().args(["-m", "pip", "install", "--quiet", "-r", requirements]))?;
        fs::write(installed, wanted)?;
    }
    Ok(own_python())
}

pub(crate) fn ensure_wasm_target() -> Result<()> {
    if !has_wasm_target() {
        let mut add = Command::new("rustup");
        run(add.args(["target", "add", WASM_TARGET])).context(GET_WASM_TARGET)?;
        ensure!(has_wasm_target(), GET_WASM_TARGET);
    }
    Ok(())
}

fn has_wasm_target() -> bool {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--print", "target-libdir", "--target", WASM_TARGET]);
    rustc.output().is_ok_and(|output| {
        let folder = String::from_utf8_lossy(&output.stdout);
        Path::new(folder.trim()).is_dir()
    })
}
