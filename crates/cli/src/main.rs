//! The `xdslab` command: arguments, files and printing. Holds no mesh logic.

mod analyze;
mod completion;
mod describe;
mod diff;
mod excerpt;
mod export;
mod failure;
mod filters;
mod input;
mod junit;
mod link;
mod printer;
mod proxy_config;
mod report;
mod request;
mod rollout;
mod sarif;
mod story;
mod suppression;
mod test;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use failure::Failure;
use printer::Printer;

// Half of a large mesh's time is otherwise spent in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Shows the Envoy configuration that Istio YAML becomes, and sends requests through it.
#[derive(Parser)]
#[command(name = "xdslab", version)]
#[command(
    after_help = "Exit status: 0 fine, 1 a failed check or an error in the YAML, 2 unusable input or usage."
)]
enum Command {
    /// Send a request, and say where it went and why
    Request(request::Args),
    /// Send the requests of scenarios, and check what they expect
    Test(test::Args),
    /// Print the xDS that a pod's proxy gets
    #[command(visible_alias = "pc")]
    ProxyConfig(Box<proxy_config::Args>),
    /// Summarise a pod: its Services, the rules that apply to it, and its TLS
    Describe(describe::Args),
    /// List what is wrong with the YAML
    Analyze(analyze::Args),
    /// Say which requests an edit sends elsewhere, and how the xDS changes
    Diff(diff::Args),
    /// Change things while requests flow, and say which of them fail
    Rollout(rollout::Args),
    /// Write configuration that another program runs
    #[command(subcommand)]
    Export(export::Target),
    /// Print a permalink that opens a scenario in the playground
    Link(link::Args),
    /// Print a script that completes this command in a shell
    Completion(completion::Args),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Freeing a large mesh piece by piece takes a tenth of the run, and the process is about to end.
fn leave(lab: xdslab::Lab) {
    std::mem::forget(lab);
}

fn main() -> ExitCode {
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(help) if !help.use_stderr() => help.exit(),
        // The complaint repeats the argument, which may be a file's name.
        Err(complaint) => {
            complaint.to_string().lines().for_each(printer::note);
            return ExitCode::from(2);
        }
    };
    let mut out = Printer::default();
    let passed = match command {
        Command::Request(args) => request::run(args, &mut out),
        Command::Test(args) => test::run(&args, &mut out),
        Command::ProxyConfig(args) => proxy_config::run(&args, &mut out),
        Command::Describe(args) => describe::run(&args, &mut out),
        Command::Analyze(args) => analyze::run(&args, &mut out),
        Command::Diff(args) => diff::run(args, &mut out),
        Command::Rollout(args) => rollout::run(&args, &mut out),
        Command::Export(target) => export::run(&target, &mut out),
        Command::Completion(args) => completion::run(&args, &mut out),
        Command::Link(args) => link::run(&args, &mut out),
    };
    match out.finish().map_err(Failure::Output).and(passed) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(failure) => {
            printer::note(&format!("xdslab: {failure}"));
            ExitCode::from(2)
        }
    }
}
