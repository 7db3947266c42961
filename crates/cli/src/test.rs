//! `xdslab test`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xdslab::{Coverage, LabError, Level, Mismatch, Outcome, Request, Scenario, StepReport};

use crate::junit::{self, Case, Suite};
use crate::{Failure, Printer, input, report};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or - for standard input
    #[arg(value_name = "SCENARIO", required = true)]
    scenarios: Vec<PathBuf>,
    /// How to print the results
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Judge by the checks alone, for files that are wrong on purpose
    #[arg(long)]
    allow_errors: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

struct Run {
    scenario: String,
    /// Those of the scenario's files, unless they are allowed.
    errors: Vec<String>,
    findings: Findings,
    coverage: Option<Coverage>,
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
    let runs = args.scenarios.iter().map(|path| Run::of(path, args));
    let runs = runs.collect::<Result<Vec<_>, _>>()?;
    match (args.output, &runs[..]) {
        (Format::Text, _) => runs.iter().for_each(|run| run.print(out)),
        (Format::Junit, _) => {
            let suites: Vec<_> = runs.iter().map(Run::to_suite).collect();
            out.document(&junit::document(&suites));
        }
        (Format::Json, [only]) => out.json(&only.to_json()),
        (Format::Json, _) => out.json(&runs.iter().map(Run::to_named_json).collect()),
    }
    Ok(runs.iter().all(Run::passed))
}

impl Run {
    fn of(path: &Path, args: &Args) -> Result<Run, Failure> {
        let scenario = input::scenario_at(path)?;
        let name = path.display().to_string();
        if scenario.steps.is_empty() {
            return Run::of_requests(name, scenario, args);
        }
        Ok(Run {
            scenario: name,
            // A lesson's files may be wrong on purpose, so each step answers for its own.
            errors: Vec::new(),
            coverage: None,
            findings: Findings::Lesson(scenario.rehearse()),
        })
    }

    fn of_requests(name: String, scenario: Scenario, args: &Args) -> Result<Run, Failure> {
        let (mut lab, sound) = report::load(&scenario);
        let mut errors = Vec::new();
        if !sound && !args.allow_errors {
            let problems = lab.problems();
            let found = problems.iter().filter(|it| it.level == Level::Error);
            errors.extend(found.map(report::problem));
        }
        // Coverage is read from traces.
        let covers = args.output != Format::Json;
        let mut rejected = lab.rejection().map(|why| why.to_string());
        let mut checks = Vec::new();
        for (number, request) in (1..).zip(scenario.requests) {
            let sent = match covers {
                true => lab.send(&request),
                false => lab.send_untraced(&request),
            };
            match sent {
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
        let pinned = checks.iter().filter(|check| check.request.is_check());
        let outcomes: Vec<_> = pinned.map(|check| &check.outcome).collect();
        let coverage = (covers && rejected.is_none()).then(|| lab.coverage(&outcomes));
        Ok(Run {
            scenario: name,
            errors,
            coverage,
            findings: rejected.map_or(Findings::Checks(checks), Findings::Rejected),
        })
    }

    fn passed(&self) -> bool {
        let holds = match &self.findings {
            Findings::Checks(checks) => checks.iter().all(|check| check.mismatches.is_empty()),
            Findings::Rejected(_) => false,
            Findings::Lesson(steps) => steps.iter().all(|step| step.faults.is_empty()),
        };
        self.errors.is_empty() && holds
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
        if !self.errors.is_empty() {
            out.line("  its files have errors (if that is on purpose, pass --allow-errors)");
        }
        match &self.findings {
            Findings::Checks(checks) => checks.iter().for_each(|check| check.print(out)),
            Findings::Rejected(why) => out.line(&format!("  {why}")),
            Findings::Lesson(steps) => print_steps(steps, out),
        }
        for line in self.coverage_lines() {
            out.line(&format!("  {line}"));
        }
    }

    fn coverage_lines(&self) -> Vec<String> {
        let Some(coverage) = self.coverage.as_ref().filter(|it| it.rules > 0) else {
            return Vec::new();
        };
        let gaps = coverage.gaps.iter();
        let gaps =
            gaps.map(|gap| format!("  {}:{}: no check reaches {}", gap.file, gap.line, gap.rule));
        [coverage.to_string()].into_iter().chain(gaps).collect()
    }

    fn to_suite(&self) -> Suite {
        let case = |name: String, faults| Case { name, faults };
        let mut files = case("the files are valid".to_owned(), self.errors.clone());
        let mut cases = Vec::new();
        match &self.findings {
            Findings::Checks(checks) => {
                let numbered = (1..).zip(checks).filter(|(_, it)| it.request.is_check());
                cases.extend(numbered.map(|(number, check)| {
                    let faults = check.mismatches.iter().map(Mismatch::to_string);
                    case(format!("{number}. {}", check.title()), faults.collect())
                }));
            }
            Findings::Rejected(why) => files.faults.push(why.clone()),
            Findings::Lesson(steps) => cases.extend((1..).zip(steps).map(|(number, step)| {
                case(format!("{number}. {}", step.title), step.faults.clone())
            })),
        }
        cases.insert(0, files);
        Suite {
            name: self.scenario.clone(),
            cases,
            notes: self.coverage_lines(),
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

    /// Checks often differ only in a header, so those are named.
    fn title(&self) -> String {
        let Request {
            method,
            url,
            headers,
            ..
        } = &self.request;
        let mut title = format!("{method} {url}");
        for (name, value) in headers {
            // CI logs are widely read.
            let is_secret =
                ["authorization", "proxy-authorization", "cookie"].contains(&&*name.to_lowercase());
            title += &format!(" · {name}: {}", if is_secret { "…" } else { value });
        }
        title
    }

    fn print(&self, out: &mut Printer) {
        let mark = match self.mismatches.is_empty() {
            true if !self.request.is_check() => "sent",
            true => "ok",
            false => "FAIL",
        };
        let brief = report::brief(&self.outcome);
        out.line(&format!("  {mark:4}  {} → {brief}", self.title()));
        for mismatch in &self.mismatches {
            out.line(&format!("        {mismatch}"));
        }
    }
}
