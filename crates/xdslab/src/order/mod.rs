//! Finds an order in which a change fails no request.
//!
//! The orders that usually work are written out, and each is rolled out under requests that reach
//! the changed routes. Only one that fails none is given.

mod answer;
mod bridge;
mod inventory;
mod plan;
mod probe;
mod seen;
mod trial;
mod write;

use source::Order;

pub use answer::{SafeOrder, Safety, Stage};
use inventory::Inventory;
use probe::Probes;
pub(crate) use seen::{Seen, rolled_out};
use trial::Bench;

use crate::diff::Differ;
use crate::{ASSUMED_FILE, File, Lab, Request, RolloutStep, Scenario};

/// Says whether going from a scenario's `baseline` to its `files` at once can fail requests, and
/// if so, in which steps it does not. If its `rollout` has steps, the change is all that they
/// apply and delete.
pub fn safe_order(scenario: &Scenario) -> SafeOrder {
    order_after(scenario, None)
}

/// `probed` saves the work of probing again, for a scenario whose `rollout` has no steps.
pub(crate) fn order_after(scenario: &Scenario, probed: Option<Probed>) -> SafeOrder {
    let mut answer = SafeOrder::default();
    if let Err(why) = answer.search(scenario, probed) {
        answer.conclude(
            Safety::Unchecked,
            format!("The order was not checked: {why}."),
        );
    }
    answer
}

/// What comparing a scenario's `baseline` with its `files` at rest has shown.
pub(crate) struct Probed {
    probes: Probes,
    is_equivalent: bool,
    assumed: String,
}

impl Probed {
    pub fn of(change: &Scenario) -> Result<Probed, String> {
        let mut differ = Differ::default();
        let diff = differ.diff(change);
        let labs = differ.labs();
        check_usable(labs)?;
        Ok(Probed {
            probes: Probes::gather(&change.requests, &diff, labs),
            is_equivalent: diff.is_equivalent(),
            assumed: labs[0].assumed().to_owned(),
        })
    }

    /// The traffic that shows what the change does on the way: a request for each changed route,
    /// and the scenario's own, less those that fail at rest.
    pub fn requests(&self) -> Vec<Request> {
        self.probes
            .all
            .iter()
            .map(|it| it.request.clone())
            .collect()
    }
}

impl SafeOrder {
    fn search(&mut self, scenario: &Scenario, probed: Option<Probed>) -> Result<(), String> {
        let (change, [old, new]) = net_change(scenario)?;
        let Probed {
            probes,
            is_equivalent,
            assumed,
        } = probed.map_or_else(|| Probed::of(&change), Ok)?;
        let Some(at_once) = plan::at_once(&old, &new) else {
            self.conclude(Safety::AtOnce, "No resource changes.".to_owned());
            return Ok(());
        };

        (self.at_rest, self.caveats) = (probes.at_rest, probes.caveats);
        if probes.all.is_empty() {
            if !is_equivalent {
                return Err("no request was found that succeeds both before and after".to_owned());
            }
            self.conclude(
                Safety::AtOnce,
                "It can be applied at once: no request changes its route.".to_owned(),
            );
            return Ok(());
        }
        let mut start = trial::around(scenario, change.baseline.clone());
        start
            .baseline
            .push(File::new(format!("{ASSUMED_FILE}.yaml"), assumed));
        start.assume = false;
        let bench = Bench {
            start,
            probes: &probes.all,
        };
        self.at_once = bench.failures(&at_once, usize::MAX)?;
        if self.at_once.is_empty() {
            self.conclude(
                Safety::AtOnce,
                "It can be applied at once: in the simulation, that failed no request.".to_owned(),
            );
            return Ok(());
        }
        let mut verdict = "Applied at once, it can fail requests".to_owned();
        for plan in plan::candidates(&old, &new) {
            if bench.failures(&plan, 1)?.is_empty() {
                verdict += &format!(
                    ". In these {} steps, the simulation failed none.",
                    plan.stages.len()
                );
                self.scenario = Some(trial::to_watch(
                    &plan,
                    &probes.all,
                    change.baseline,
                    scenario,
                ));
                self.stages = plan.stages;
                self.conclude(Safety::InSteps, verdict);
                return Ok(());
            }
        }
        self.conclude(
            Safety::NoneFound,
            verdict + ", and no order was found that does not.",
        );
        Ok(())
    }

    fn conclude(&mut self, safety: Safety, verdict: String) {
        (self.safety, self.verdict) = (safety, verdict);
    }
}

/// The scenario with the first version as its `baseline` and the last as its `files`, and both.
fn net_change(scenario: &Scenario) -> Result<(Scenario, [Inventory; 2]), String> {
    let mut change = scenario.clone();
    let mut steps = change.rollout.take().unwrap_or_default().steps;
    steps.retain(|it| !it.apply.is_empty() || !it.delete.is_empty());
    steps.order_by_key(|it| it.at);
    if change.baseline.is_empty() && !steps.is_empty() {
        let is_kept = |file: &&File| !steps.iter().any(|it| applies(it, file));
        change.baseline = scenario.files.iter().filter(is_kept).cloned().collect();
    }
    if change.baseline.is_empty() {
        return Err("there is no baseline to start from".to_owned());
    }
    let old = Inventory::of(&change.baseline);
    if steps.is_empty() {
        return Ok((change, [old, Inventory::of(&scenario.files)]));
    }
    let mut new = old.clone();
    for step in &steps {
        let applied = scenario.files.iter().filter(|it| applies(step, it));
        applied.for_each(|file| new.apply(file));
        step.delete.iter().for_each(|id| new.delete(id));
    }
    change.files = vec![new.to_file("the last version")];
    Ok((change, [old, new]))
}

/// A step may name a file by the end of its path, or by its folder.
fn applies(step: &RolloutStep, file: &File) -> bool {
    let path = format!("/{}/", file.name);
    let is_named = |name: &String| path.contains(&format!("/{}/", name.trim_end_matches('/')));
    step.apply.iter().any(is_named)
}

fn check_usable(labs: &[Lab; 2]) -> Result<(), String> {
    for lab in labs {
        if lab.network.standalone().is_some() {
            return Err(
                "that is done for Istio's resources, and this is Envoy's own configuration"
                    .to_owned(),
            );
        }
        // What does not parse would look deleted, and the plan would delete it.
        if let Some(refused) = lab.problems().into_iter().find(|it| it.refused) {
            let (file, line) = (refused.file.unwrap_or_default(), refused.line);
            return Err(format!("a cluster would refuse {file}:{line}"));
        }
    }
    Ok(())
}
