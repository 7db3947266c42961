//! Rehearses a lesson, so that its teacher finds a broken step before a learner does.

use serde::Serialize;
use serde_json::Value;

use crate::order::{Seen, rolled_out};
use crate::page::{Chain, Check, Query, Selection, Session, Views};
use crate::{Lab, Point, Prediction, Problem, Request, Scenario, Step, Tab};

/// How one step of a lesson fared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StepReport {
    pub title: String,
    /// The text of the one choice that the step's prediction bears out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// None if the step works.
    pub faults: Vec<String>,
}

impl Scenario {
    /// Tries each step as two learners meet it: one jumps straight there, and the other has
    /// solved every task before it.
    pub fn rehearse(&self) -> Vec<StepReport> {
        let mut start = self.clone();
        start.view = Default::default();
        let mut in_order = start.clone();
        let rehearse = |(index, step): (usize, &Step)| {
            let mut jumped = start.clone();
            jumped.open_step(index);
            in_order.open_step(index);
            let mut report = StepReport::of(step, &jumped);
            if in_order.files != jumped.files {
                report.merge(StepReport::of(step, &in_order));
            }
            if let Some(solved) = solved(step, &in_order) {
                in_order = solved;
            }
            report
        };
        self.steps.iter().enumerate().map(rehearse).collect()
    }
}

impl StepReport {
    /// `open` is the lesson, opened at `step`.
    fn of(step: &Step, open: &Scenario) -> StepReport {
        let mut report = StepReport {
            title: step.title.clone(),
            answer: None,
            faults: Vec::new(),
        };
        // Refused YAML may be the very thing that the learner is to look at, or to repair.
        let may_be_refused = step.show == Tab::Problems || !step.task.is_empty();
        report.faults.extend(run(open, may_be_refused));
        if step.checks().iter().any(|check| check.expect.is_empty()) {
            report.fault("a choice or a task's request has no `expect`, so it always holds");
        }
        let shown = show(open);
        if let Some(point) = &step.point {
            report.point(point, open, &shown.chain);
        }
        if let Some(prediction) = &step.predict {
            report.prediction(prediction, &shown.checks);
        }
        if !step.task.is_empty() {
            report.task(step, open, &shown.checks);
        }
        report
    }

    fn fault(&mut self, fault: impl Into<String>) {
        self.faults.push(fault.into());
    }

    /// Adds what only the learner who solved the earlier tasks meets.
    fn merge(&mut self, in_order: StepReport) {
        let mut faults = in_order.faults;
        faults.retain(|fault| !self.faults.contains(fault));
        if let Some((first, then)) = self.answer.as_ref().zip(in_order.answer)
            && *first != then
        {
            faults.push(format!("the true choice becomes \"{then}\""));
        }
        for fault in faults {
            self.fault(format!("once the earlier tasks are solved, {fault}"));
        }
    }

    fn point(&mut self, point: &Point, open: &Scenario, chain: &Chain) {
        if point.find(open, chain).is_some() {
            return;
        }
        let node_alone = Point {
            line: None,
            ..point.clone()
        };
        match &point.node {
            Some(name) if node_alone.find(open, chain).is_none() => {
                let titles: Vec<_> = chain.cards().map(|card| card.title.as_str()).collect();
                let titles = titles.join("`, `");
                self.fault(format!(
                    "`point` names `{name}`, but the chain has `{titles}`"
                ));
            }
            _ => self.fault("`point` names no line of the step's files"),
        }
    }

    fn prediction(&mut self, prediction: &Prediction, checks: &[Check]) {
        let judged = prediction.choices.iter().zip(checks);
        let true_ones = judged.filter(|(_, check)| check.passed);
        let texts: Vec<_> = true_ones.map(|(choice, _)| choice.text.as_str()).collect();
        match (&texts[..], checks.first()) {
            _ if prediction.choices.len() < 2 => self.fault("a prediction needs two choices"),
            ([only], _) => self.answer = Some((*only).to_owned()),
            ([], Some(check)) => self.fault(format!("no choice is true: {}", check.outcome)),
            _ => self.fault(format!(
                "several choices are true: \"{}\"",
                texts.join("\", \"")
            )),
        }
    }

    fn task(&mut self, step: &Step, open: &Scenario, checks: &[Check]) {
        if failures(step, checks).is_empty() {
            self.fault("the task is done before the learner starts");
        }
        let Some(mut solved) = solved(step, open) else {
            return self
                .fault("the task has no `solution` with `files` to show that it can be done");
        };
        // What the step sends shows the trouble, so it need not hold once that is repaired.
        for request in &mut solved.requests {
            request.expect.clear();
        }
        let unmet = failures(step, &show(&solved).checks);
        for fault in run(&solved, false).into_iter().chain(unmet) {
            self.fault(format!("with the solution, {fault}"));
        }
    }
}

fn solved(step: &Step, open: &Scenario) -> Option<Scenario> {
    let solution = step.solution.as_ref().filter(|it| !it.files.is_empty())?;
    let mut solved = open.clone();
    solved.files.clone_from(&solution.files);
    Some(solved)
}

/// The task's checks that fail. They stand after the prediction's.
fn failures(step: &Step, checks: &[Check]) -> Vec<String> {
    let choices = step.predict.as_ref().map_or(0, |it| it.choices.len());
    let judged = (1..).zip(&step.task).zip(checks.iter().skip(choices));
    judged
        .filter(|(_, check)| !check.passed)
        .map(|((number, request), check)| {
            format!("check {number} ({}) fails: {}", request.url, check.outcome)
        })
        .collect()
}

/// What goes wrong in loading the files and sending the requests.
fn run(open: &Scenario, may_be_refused: bool) -> Vec<String> {
    let mut lab = Lab::new();
    lab.load(open);
    // A problem without a file is in the lesson itself.
    let is_fault =
        |problem: &Problem| problem.file.is_none() || (problem.refused && !may_be_refused);
    let problems = lab.problems().into_iter().filter(is_fault);
    let mut faults: Vec<_> = problems
        .map(
            |Problem {
                 file,
                 line,
                 message,
                 ..
             }| match file {
                Some(file) => format!("{file}:{line} is refused: {message}"),
                None => message,
            },
        )
        .collect();
    for request in &open.requests {
        let url = &request.url;
        if let Some(check) = in_rollout(open, request) {
            faults.extend(
                (!check.passed).then(|| format!("rolling out under {url}: {}", check.outcome)),
            );
            continue;
        }
        match lab.send_untraced(request) {
            Ok(outcome) => {
                let mismatches = outcome.mismatches(request);
                faults.extend(mismatches.iter().map(|it| format!("sending {url}: {it}")));
            }
            Err(error) => faults.push(format!("{url} cannot be sent: {error}")),
        }
    }
    faults
}

/// Judges a request by running the open step's rollout under it. `None` if the step has none, or
/// if `expect` speaks of a single request.
pub(crate) fn in_rollout(open: &Scenario, request: &Request) -> Option<Check> {
    let is_tally = |(field, wanted): (&String, &Value)| {
        field == "statuses" || (field == "flags" && !wanted.is_string())
    };
    if request.is_check() && !request.expect.iter().any(is_tally) {
        return None;
    }
    let mut flowing = request.clone();
    flowing.expect.clear();
    Some(match rolled_out(&open.step_rollout(&flowing)?) {
        Ok(tallies) => Check {
            passed: request
                .expect
                .iter()
                .all(|(field, wanted)| is_met(field, wanted, &tallies)),
            outcome: format!("during the rollout, {}", Seen::of(&tallies).in_words()),
        },
        Err(outcome) => Check {
            passed: false,
            outcome,
        },
    })
}

/// A list names all that occurs, and a mapping gives exact counts.
fn is_met(field: &str, wanted: &Value, tallies: &Value) -> bool {
    let seen = Seen::of(tallies);
    let seen = match field {
        "statuses" => seen.statuses,
        "flags" => seen.flags,
        _ => return false,
    };
    match wanted {
        Value::Array(all) => {
            let word = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
            let all: Vec<_> = all.iter().map(word).collect();
            all.iter().all(|it| seen.contains(it)) && seen.iter().all(|it| all.contains(it))
        }
        Value::Object(counts) => (counts.iter())
            .all(|(key, count)| count.as_u64() == Some(tallies[field][key].as_u64().unwrap_or(0))),
        _ => false,
    }
}

/// What the page shows once the step's requests have run.
fn show(open: &Scenario) -> Views {
    let mut session = Session::default();
    let mut views = Views::default();
    let mut query = Query::Show {
        revision: 0,
        scenario: Box::new(open.clone()),
        difference: crate::page::Difference::Other,
        fresh: true,
        selection: Selection::default(),
    };
    loop {
        let answer = session.answer(query);
        views = answer.views.unwrap_or(views);
        if !answer.run.busy {
            return views;
        }
        query = Query::Continue;
    }
}
