//! `xdslab analyze`.

use clap::ValueEnum;
use serde_json::json;
use xdslab::{Lab, Level};

use crate::excerpt::Excerpts;
use crate::input::Manifests;
use crate::suppression::Suppression;
use crate::{Failure, Printer, report, sarif};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    manifests: Manifests,
    /// The lowest level that makes the exit status 1
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "error",
        ignore_case = true
    )]
    failure_threshold: Threshold,
    /// Leave out a code on a resource, as in 'IST0112=VirtualService default/*' (may be repeated)
    #[arg(short = 'S', long, value_name = "CODE=RESOURCE")]
    suppress: Vec<Suppression>,
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Info,
    Warning,
    Error,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let scenario = args.manifests.scenario();
    // Whoever reads the JSON gets a list even for a file that is not text.
    if let (Err(Failure::NotText(file, cause)), Format::Json) = (&scenario, args.output) {
        out.json(&json!([{
            "code": "encoding", "level": Level::Error, "message": cause.message,
            "file": file, "line": cause.line, "column": 1,
        }]));
    }
    let (mut lab, scenario) = (Lab::new(), scenario?);
    lab.load(&scenario);
    let mut problems = lab.analyze();
    crate::leave(lab);
    problems.retain(|problem| !args.suppress.iter().any(|it| it.hides(problem)));
    match args.output {
        Format::Json => out.json(&json!(problems)),
        Format::Sarif => out.json(&sarif::log(&problems)),
        Format::Text if problems.is_empty() => out.line("No problems found."),
        Format::Text => {
            let excerpts = Excerpts::of(&scenario.files);
            for problem in &problems {
                out.line_at(problem.level, &report::problem(problem));
                excerpts
                    .under(problem)
                    .iter()
                    .flatten()
                    .for_each(|line| out.line(line));
            }
        }
    }
    let threshold = match args.failure_threshold {
        Threshold::Info => Level::Info,
        Threshold::Warning => Level::Warning,
        Threshold::Error => Level::Error,
    };
    Ok(problems.iter().all(|problem| problem.level < threshold))
}
