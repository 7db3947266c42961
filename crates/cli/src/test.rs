//! `xdslab test`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xdslab::{LabError, Mismatch, Outcome, Request};

use crate::{Failure, Format, Printer, input, report};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or - for standard input
    #[arg(value_name = "SCENARIO", required = true)]
    scenarios: Vec<PathBuf>,
    /// How to print the results
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

struct Run {
    scenario: String,
    /// Whether the scenario's files are free of errors.
    sound: bool,
    /// Or why Envoy would refuse the configuration.
    checks: Result<Vec<Check>, String>,
}

struct Check {
    request: Request,
    outcome: Outcome,
    mismatches: Vec<Mismatch>,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let runs = args.scenarios.iter().map(|path| Run::of(path));
    let runs = runs.collect::<Result<Vec<_>, _>>()?;
    match (args.output, &runs[..]) {
        (Format::Text, _) => runs.iter().for_each(|run| run.print(out)),
        (Format::Json, [only]) => out.json(&only.to_json()),
        (Format::Json, _) => out.json(&runs.iter().map(Run::to_named_json).collect()),
    }
    Ok(runs.iter().all(Run::passed))
}

impl Run {
    fn of(path: &Path) -> Result<Run, Failure> {
        let scenario = input::scenario_at(path)?;
        let (mut lab, sound) = report::load(&scenario);
        let (name, mut checks) = (path.display().to_string(), Vec::new());
        let mut rejected = None;
        for (number, request) in (1..).zip(scenario.requests) {
            match lab.send_untraced(&request) {
                Ok(outcome) => checks.push(Check {
                    mismatches: outcome.mismatches(&request),
                    request,
                    outcome,
                }),
                Err(LabError::Rejected(why)) => rejected = rejected.or(Some(why)),
                Err(cause) => {
                    return Err(Failure::Request {
                        scenario: name,
                        number,
                        cause,
                    });
                }
            }
        }
        Ok(Run {
            scenario: name,
            sound,
            checks: rejected.map_or(Ok(checks), Err),
        })
    }

    fn passed(&self) -> bool {
        let holds = |check: &Check| check.mismatches.is_empty();
        self.sound && matches!(&self.checks, Ok(checks) if checks.iter().all(holds))
    }

    fn to_json(&self) -> Value {
        match &self.checks {
            Ok(checks) => json!({"results": checks.iter().map(Check::to_json).collect::<Value>()}),
            Err(why) => json!({"rejected": why}),
        }
    }

    fn to_named_json(&self) -> Value {
        let mut json = self.to_json();
        json["scenario"] = self.scenario.as_str().into();
        json
    }

    fn print(&self, out: &mut Printer) {
        let verdict = if self.passed() { "PASS" } else { "FAIL" };
        out.line(&format!("{verdict} {}", self.scenario));
        if !self.sound {
            out.line("  its files have errors");
        }
        match &self.checks {
            Ok(checks) => checks.iter().for_each(|check| check.print(out)),
            Err(why) => out.line(&format!("  {why}")),
        }
    }
}

impl Check {
    fn to_json(&self) -> Value {
        let mut json = self.outcome.to_json();
        if !self.mismatches.is_empty() {
            json["mismatches"] = json!(self.mismatches);
        }
        json
    }

    fn print(&self, out: &mut Printer) {
        let Request {
            method,
            url,
            expect,
            ..
        } = &self.request;
        let mark = match self.mismatches.is_empty() {
            true if expect.is_empty() => "sent",
            true => "ok",
            false => "FAIL",
        };
        let brief = report::brief(&self.outcome);
        out.line(&format!("  {mark:4}  {method} {url} → {brief}"));
        for mismatch in &self.mismatches {
            out.line(&format!("        {mismatch}"));
        }
    }
}
