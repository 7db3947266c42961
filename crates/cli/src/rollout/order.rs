//! The safe order of a rollout's change, as text and as files.

use std::fs;
use std::io;
use std::path::Path;

use xdslab::{File, SafeOrder, Safety, Scenario, safe_order};

use crate::{Failure, Printer};

/// `None` where the steps are about pods or istiod, with no change to put in order.
pub fn of(scenario: &Scenario) -> Option<SafeOrder> {
    let steps = scenario.rollout.as_ref().map_or(&[][..], |it| &it.steps);
    let changes = steps
        .iter()
        .any(|it| !it.apply.is_empty() || !it.delete.is_empty());
    (steps.is_empty() || changes).then(|| safe_order(scenario))
}

pub fn print(order: &SafeOrder, out: &mut Printer) {
    out.line("");
    out.line(&format!("Safe order: {}", order.verdict));
    order
        .at_once
        .iter()
        .for_each(|it| out.line(&format!("- {it}")));
    for (number, stage) in (1..).zip(&order.stages) {
        out.line("");
        out.line(&format!("{number}. {}", stage.title));
        stage
            .changes
            .iter()
            .for_each(|it| out.line(&format!("   - {it}")));
        stage
            .commands
            .iter()
            .for_each(|it| out.line(&format!("   $ {it}")));
    }
    if order.safety == Safety::InSteps {
        out.line("");
        out.line("After each step, wait until new pods are ready and `istioctl proxy-status -v 1` shows no STALE or ERROR.");
    }
    for (heading, sentences) in [
        ("These fail at rest, whatever the order:", &order.at_rest),
        ("Not covered:", &order.caveats),
    ] {
        if !sentences.is_empty() {
            out.line("");
            out.line(heading);
            sentences.iter().for_each(|it| out.line(&format!("- {it}")));
        }
    }
}

/// Writes each step's files, and `scenario.json`, which runs them. Returns a note on what was done.
pub fn write(order: Option<&SafeOrder>, folder: &Path) -> Result<String, Failure> {
    let Some((order, scenario)) = order.and_then(|it| Some((it, it.scenario.as_ref()?))) else {
        return Ok("There are no steps to write.".to_owned());
    };
    let name = folder.display().to_string();
    let write_all = || {
        fs::create_dir_all(folder)?;
        // A step left over from another plan would be applied with these.
        if fs::read_dir(folder)?.next().is_some() {
            return Err(io::Error::other("the folder is not empty"));
        }
        for File { name, text, .. } in order.stages.iter().flat_map(|it| &it.files) {
            fs::write(folder.join(name), text)?;
        }
        fs::write(
            folder.join("scenario.json"),
            serde_json::to_string_pretty(scenario)? + "\n",
        )
    };
    match write_all() {
        Ok(()) => Ok(format!(
            "The steps are in {name}, with scenario.json, which simulates them."
        )),
        Err(cause) => Err(Failure::Unwritable(name, cause)),
    }
}
