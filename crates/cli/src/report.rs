//! Problems and outcomes as text.

use xdslab::explain::{percentage, thousands};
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

/// A burst's counts, each with its share of the requests.
pub fn tallies(outcome: &Outcome, out: &mut Printer) {
    let (result, mut rows) = (outcome.to_json(), Vec::new());
    let fields = result.as_object().into_iter().flatten();
    for (name, tally) in fields.filter(|(name, _)| *name != "shares") {
        let mut label = name.clone();
        for (key, count) in tally.as_object().into_iter().flatten() {
            let count = count.as_u64().unwrap_or(0);
            let share = percentage(count as f64 / outcome.sent() as f64);
            rows.push(vec![
                std::mem::take(&mut label),
                thousands(count),
                share,
                key.clone(),
            ]);
        }
    }
    out.table(&rows);
    if result["uncertain"] == true {
        out.line("Something on the way is not modelled, so a real mesh may do otherwise.");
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
