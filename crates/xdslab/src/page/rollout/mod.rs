//! The Rollout tab. It runs in slices after the redraw, and only while it is looked at.

mod axis;
mod outcomes;
mod playhead;
mod sequence;
pub mod view;

use std::rc::Rc;
use std::time::Duration;

pub use axis::{Axis, clock};
pub(super) use playhead::Playhead;
use view::{OrderStep, OrderView, RolloutView, Timeline};

use super::Selection;
use crate::diff::on_one_line;
use crate::order::{Probed, order_after};
use crate::rollout::{ProxyStatus, Run};
use crate::{Safety, Scenario, Stage};

/// How many requests one slice sends.
const SLICE: usize = 2500;
/// A run reads the text as it is, and would take a broken document for a deleted one.
const MEND: &str = "Mend the YAML to roll it out.";

#[derive(Default)]
pub(super) struct RolloutTab {
    /// What is rolled out, while that is looked at.
    scenario: Option<Scenario>,
    /// The same with the requests that are sent, once those are chosen.
    sent: Option<Scenario>,
    /// What choosing them showed, until the search for an order takes it.
    probed: Option<Probed>,
    /// The run from start to end, until it gets there.
    whole: Option<Run>,
    is_drawn: bool,
    is_open: bool,
    is_ordered: bool,
    final_status: Vec<Vec<String>>,
    /// The instant that is asked for.
    at: Option<Duration>,
    playhead: Option<Playhead>,
    view: RolloutView,
}

impl RolloutTab {
    /// While an edit is `stale`, the last run stands, as the other views do.
    pub fn follow(&mut self, scenario: &Scenario, selection: &Selection, stale: bool) {
        if !selection.rollout && selection.at.is_none() {
            *self = RolloutTab::default();
            return;
        }
        if stale {
            if self.scenario.is_none() {
                self.view.complaint = Some(MEND.to_owned());
            }
        } else if self.scenario.as_ref() != Some(scenario) {
            // The old drawing stays until there is a new one, so that nothing flickers.
            let view = std::mem::take(&mut self.view);
            *self = RolloutTab {
                scenario: Some(scenario.clone()),
                view: RolloutView {
                    complaint: None,
                    ..view
                },
                ..RolloutTab::default()
            };
        }
        (self.is_open, self.at) = (selection.rollout, selection.at);
        if self.at.is_none() {
            self.view.moment = None;
        }
    }

    /// Whether the other views are to show an instant, and not the files as they stand.
    pub fn is_away(&self) -> bool {
        self.at.is_some() && self.view.complaint.is_none()
    }

    /// That instant, once the run has got there.
    pub fn playhead(&self) -> Option<&Playhead> {
        self.playhead
            .as_ref()
            .filter(|it| self.is_away() && it.reached == self.at)
    }

    pub fn is_seeking(&self) -> bool {
        self.is_away() && self.playhead().is_none()
    }

    pub fn is_busy(&self) -> bool {
        let is_due = self.is_seeking() || !self.is_drawn || (self.is_open && !self.is_ordered);
        is_due && self.scenario.is_some() && self.view.complaint.is_none()
    }

    /// Runs one slice. A `redraw` waits for nothing but a scrub through a run that is known.
    pub fn advance(&mut self, redraw: bool) {
        if !self.is_busy() || (redraw && !(self.is_drawn && self.is_seeking())) {
            return;
        }
        if let Err(why) = self.step() {
            self.view = RolloutView {
                complaint: Some(why),
                ..RolloutView::default()
            };
        }
    }

    fn step(&mut self) -> Result<(), String> {
        let is_seeking = self.is_seeking();
        let Some(asked) = &self.scenario else {
            return Ok(());
        };
        let scenario = &*self
            .sent
            .get_or_insert_with(|| with_traffic(asked, &mut self.probed));
        if let Some(at) = self.at.filter(|_| is_seeking) {
            let mut playhead = match self.playhead.take().filter(|it| it.can_reach(at)) {
                Some(playhead) => playhead,
                None => Playhead::new(start(scenario)?),
            };
            if playhead.seek(at, SLICE) {
                self.view.moment = Some(playhead.moment(at));
                self.view.status = status(&playhead.run);
            }
            self.playhead = Some(playhead);
        } else if !self.is_drawn {
            let mut run = self.whole.take().map_or_else(|| start(scenario), Ok)?;
            self.is_drawn = run.advance(SLICE);
            if self.is_drawn {
                self.view.timeline = Some(Rc::new(draw(&run, scenario)));
                self.view.traffic = scenario.requests.iter().map(on_one_line).collect();
                self.final_status = status(&run);
            } else {
                self.whole = Some(run);
            }
        } else {
            let order = order(asked, self.probed.take());
            (self.view.order, self.is_ordered) = (order.map(Rc::new), true);
        }
        Ok(())
    }

    pub fn view(&self) -> Option<RolloutView> {
        if self.scenario.is_none() && self.view.complaint.is_none() {
            return None;
        }
        let mut view = RolloutView {
            busy: self.is_busy(),
            ..self.view.clone()
        };
        if self.at.is_none() {
            view.status.clone_from(&self.final_status);
        }
        Some(view)
    }
}

fn has_steps(scenario: &Scenario) -> bool {
    scenario.rollout.iter().any(|it| !it.steps.is_empty())
}

/// An edit is rolled out under requests that meet it. Steps and lessons bring their own.
fn with_traffic(asked: &Scenario, probed: &mut Option<Probed>) -> Scenario {
    let mut scenario = asked.clone();
    if !has_steps(asked) && asked.steps.is_empty() && asked.baseline != asked.files {
        *probed = Probed::of(asked).ok();
        let requests = probed.as_ref().map(Probed::requests).unwrap_or_default();
        if !requests.is_empty() {
            scenario.requests = requests;
        }
    }
    scenario
}

fn start(scenario: &Scenario) -> Result<Run, String> {
    if !has_steps(scenario) && scenario.baseline == scenario.files {
        return Err("The files are the baseline. Edit them to watch the change roll out.".into());
    }
    let mut run = Run::start(scenario).map_err(|why| format!("It cannot be rolled out: {why}."))?;
    if !has_steps(scenario) && breaks_a_document(&run, scenario) {
        return Err(MEND.to_owned());
    }
    run.link_only_into(scenario.files.len());
    Ok(run)
}

/// With no last good version to stand in for it, a broken document does not make the lab stale.
fn breaks_a_document(run: &Run, scenario: &Scenario) -> bool {
    let (mut before, mut after) = (0, 0);
    // The run's files are the scenario's, then those of the baseline that differ.
    for file in run.lab().broken_files() {
        match scenario.files.get(file) {
            Some(own) => after += usize::from(!scenario.baseline.contains(own)),
            None => before += 1,
        }
    }
    after > before
}

fn draw(run: &Run, scenario: &Scenario) -> Timeline {
    let mut timeline = sequence::draw(run, scenario);
    outcomes::add_windows(&mut timeline, run);
    let mut events = Vec::from_iter(timeline.entries.iter().map(|it| it.at));
    events.extend(timeline.waits.iter().map(|it| it.to));
    events.extend(timeline.windows.iter().flat_map(|it| [it.from, it.to]));
    timeline.axis = Axis::around(events, run.until());
    outcomes::add_strips(&mut timeline, run);
    timeline
}

fn status(run: &Run) -> Vec<Vec<String>> {
    let row = |name: &str, cells: &[&str]| {
        let cells = cells.iter().copied();
        [name].into_iter().chain(cells).map(str::to_owned).collect()
    };
    let mut rows = vec![row("NAME", &ProxyStatus::COLUMNS.map(|it| it.name()))];
    match run.istiod_is_up() {
        None => rows.clear(),
        Some(false) => rows.push(row("istiod is down, so the command gets no answer.", &[])),
        Some(true) => {
            for ProxyStatus { pod, states } in run.proxy_status() {
                let name = format!("{}.{}", pod.name, pod.namespace);
                rows.push(match states {
                    Some(states) => row(&name, &states.map(|it| it.name())),
                    None => row(
                        &format!("({name} is missing from the list, as it is not connected)"),
                        &[],
                    ),
                });
            }
        }
    }
    rows
}

fn order(scenario: &Scenario, probed: Option<Probed>) -> Option<OrderView> {
    let order = order_after(scenario, probed);
    // Steps may be about pods or istiod, with no change to put in order.
    let mut steps = scenario.rollout.iter().flat_map(|it| &it.steps);
    if has_steps(scenario)
        && (order.safety == Safety::Unchecked
            || steps.all(|it| it.apply.is_empty() && it.delete.is_empty()))
    {
        return None;
    }
    let step = |stage: Stage| OrderStep {
        text: format!("{}. {}.", stage.title, stage.changes.join("; ")),
        files: (stage.files.into_iter().map(|it| (it.name, it.text))).collect(),
    };
    let plan = order.scenario.filter(|it| it.files != scenario.files);
    Some(OrderView {
        verdict: order.verdict,
        steps: order.stages.into_iter().map(step).collect(),
        caveats: [order.at_rest, order.caveats].concat(),
        plan: plan.and_then(|it| serde_json::to_string(&it).ok()),
    })
}
