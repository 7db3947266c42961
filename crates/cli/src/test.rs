//! `xdslab test`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xdslab::{LabError, Mismatch, Outcome, Request, Scenario, StepReport};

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
    findings: Findings,
}

enum Findings {
    Checks(Vec<Check>),
    /// Why Envoy would refuse the configuration.
    Rejected(String),
    Lesson(Vec<StepReport>),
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
        let name = path.display().to_string();
        if scenario.steps.is_empty() {
            return Run::of_requests(name, scenario);
        }
        Ok(Run {
            scenario: name,
            // A lesson's files may be wrong on purpose, so each step answers for its own.
            sound: true,
            findings: Findings::Lesson(scenario.rehearse()),
        })
    }

    fn of_requests(name: String, scenario: Scenario) -> Result<Run, Failure> {
        let (mut lab, sound) = report::load(&scenario);
        let mut rejected = lab.rejection().map(|why| why.to_string());
        let mut checks = Vec::new();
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
            findings: rejected.map_or(Findings::Checks(checks), Findings::Rejected),
        })
    }

    fn passed(&self) -> bool {
        let holds = match &self.findings {
            Findings::Checks(checks) => checks.iter().all(|check| check.mismatches.is_empty()),
            Findings::Rejected(_) => false,
            Findings::Lesson(steps) => steps.iter().all(|step| step.faults.is_empty()),
        };
        self.sound && holds
    }

    fn to_json(&self) -> Value {
        match &self.findings {
            Findings::Checks(checks) => {
                json!({"results": checks.iter().map(Check::to_json).collect::<Value>()})
            }
            Findings::Rejected(why) => json!({"rejected": why}),
            Findings::Lesson(steps) => json!({"steps": steps}),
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
        match &self.findings {
            Findings::Checks(checks) => checks.iter().for_each(|check| check.print(out)),
            Findings::Rejected(why) => out.line(&format!("  {why}")),
            Findings::Lesson(steps) => print_steps(steps, out),
        }
    }
}

fn print_steps(steps: &[StepReport], out: &mut Printer) {
    for (number, step) in (1..).zip(steps) {
        let mark = if step.faults.is_empty() { "ok" } else { "FAIL" };
        let answer = step.answer.as_ref();
        let answer = answer.map_or(String::new(), |text| format!(" → {text}"));
        out.line(&format!("  {mark:4}  {number}. {}{answer}", step.title));
        for fault in &step.faults {
            out.line(&format!("        {fault}"));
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
