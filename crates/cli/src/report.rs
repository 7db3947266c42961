//! Problems and outcomes as text.

use serde_json::Value;
use xdslab::{Lab, Level, Outcome, Problem, Scenario};

use crate::printer::{Printer, note};

/// Tells of the input's problems on standard error. Also returns whether none is an error.
pub fn load(scenario: &Scenario) -> (Lab, bool) {
    let mut lab = Lab::new();
    lab.load(scenario);
    let problems = lab.problems();
    problems.iter().for_each(|found| note(&problem(found)));
    let sound = problems.iter().all(|found| found.level < Level::Error);
    (lab, sound)
}

/// In the form that editors and CI logs link from.
pub fn problem(problem: &Problem) -> String {
    let Problem {
        code,
        level,
        message,
        line,
        column,
        ..
    } = problem;
    let file = problem.file.as_ref();
    let place = file.map_or(String::new(), |file| format!("{file}:{line}:{column}: "));
    let fate = if problem.refused { " (left out)" } else { "" };
    format!("{place}{level} [{code}]{fate}: {message}")
}

/// A result's fields, a row for each that is set.
pub fn facts(outcome: &Outcome, out: &mut Printer) {
    let mut rows = Vec::new();
    if let Value::Object(fields) = outcome.to_json() {
        for (name, value) in fields.iter().filter(|(name, _)| *name != "hops") {
            let labels = std::iter::once(name.clone()).chain(std::iter::repeat(String::new()));
            rows.extend(
                labels
                    .zip(lines(value))
                    .map(|(label, line)| vec![label, line]),
            );
        }
    }
    out.table(&rows);
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().map(|item| lines(item).join(", ")).collect(),
        Value::Object(fields) => {
            let entry = |(name, value): (&String, &Value)| match value {
                Value::Object(_) => lines(value),
                _ => vec![format!("{name}: {}", lines(value).concat())],
            };
            fields.iter().flat_map(entry).collect()
        }
        _ => vec![value.to_string()],
    }
}

/// The status and where the request went, or for a burst the count of each status.
pub fn brief(outcome: &Outcome) -> String {
    let result = outcome.to_json();
    if let Some(statuses) = result["statuses"].as_object() {
        let counts = statuses.iter().map(|(status, n)| format!("{n} × {status}"));
        return counts.collect::<Vec<_>>().join(", ");
    }
    let mut brief = match outcome.status() {
        0 => "no HTTP answer".to_owned(),
        status => status.to_string(),
    };
    for (field, lead) in [("flags", " "), ("route", ", route "), ("app", ", app ")] {
        if let Some(text) = result[field].as_str().filter(|text| *text != "-") {
            brief.extend([lead, text]);
        }
    }
    brief
}
