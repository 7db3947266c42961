//! Answers one page's queries: what to redo, and how much of it in one answer.

mod drawing;

use std::any::Any;
use std::rc::Rc;

use foldhash::HashMap;

use super::callers::Comparer;
use super::checks::Examiner;
use super::diff::DiffTab;
use super::glance::Glance;
use super::proofs::Proofs;
use super::replay::Replay;
use super::rollout::RolloutTab;
use super::spotlight::Spotlight;
use super::{Answer, Check, Comparison, Difference, Query, Selection, Views};
use crate::explain::NodeId;
use crate::{Lab, LabError, Outcome, Scenario};

/// How many requests are sent before the first redraw, and in each slice after it.
const FIRST_SLICE: u64 = 100;
const SLICE: u64 = 25_000;
/// How many of a slice may be run through the proxies. Those that fare alike share a run.
const RUNS_IN_A_SLICE: u64 = 6000;

pub struct Session {
    lab: Lab,
    scenario: Scenario,
    selection: Selection,
    revision: u32,
    replay: Replay,
    proofs: Proofs,
    glance: Option<Glance>,
    /// A small mesh's proxies from before a keystroke, which are freed once that has been drawn.
    litter: Option<Box<dyn Any>>,
    spotlight: Spotlight,
    /// The nodes that the last views were sure to include.
    drawn_path: Vec<NodeId>,
    examiner: Examiner,
    checks: Rc<Vec<Check>>,
    comparer: Comparer,
    diff: DiffTab,
    rollout: RolloutTab,
    /// They stay on show while a rollout runs up to another instant.
    drawn: Views,
    comparison: Option<Rc<Comparison>>,
    /// The number of the last reset of the counters.
    resets: u32,
    /// By proxy, the counters' values then.
    zeroes: HashMap<String, HashMap<String, u64>>,
}

impl Default for Session {
    fn default() -> Self {
        Session {
            lab: Lab::for_editor(),
            scenario: Scenario::default(),
            selection: Selection::default(),
            revision: 0,
            replay: Replay::default(),
            proofs: Proofs::default(),
            glance: None,
            litter: None,
            spotlight: Spotlight::default(),
            drawn_path: Vec::new(),
            examiner: Examiner::default(),
            checks: Rc::default(),
            comparer: Comparer::default(),
            diff: DiffTab::default(),
            rollout: RolloutTab::default(),
            drawn: Views::default(),
            comparison: None,
            resets: 0,
            zeroes: HashMap::default(),
        }
    }
}

impl Session {
    pub fn answer(&mut self, query: Query) -> Answer {
        self.litter = None;
        if query.is_typing() && self.spotlight.scope.is_none() {
            self.litter = Some(Box::new(self.lab.network.proxies()));
        }
        match query {
            Query::Show {
                revision,
                mut scenario,
                difference,
                fresh,
                selection,
            } => {
                if fresh {
                    *self = Session::default();
                }
                if difference != Difference::Other {
                    scenario.files = std::mem::take(&mut self.scenario.files);
                }
                if let Difference::Spliced(splice) = &difference {
                    splice.apply(&mut scenario.files);
                }
                (self.revision, self.scenario, self.selection) = (revision, *scenario, selection);
                self.catch_up(&difference);
                self.advance(true)
            }
            Query::Continue if self.glance.is_some() => self.settle(),
            Query::Continue => self.advance(false),
            Query::Export(export) => {
                let answer = match self.glance {
                    Some(_) => self.widen(),
                    None => self.advance(false),
                };
                let file = self.export(export);
                Answer { file, ..answer }
            }
        }
    }

    /// Takes a step from a glance towards the whole mesh.
    fn settle(&mut self) -> Answer {
        if self.glance.as_mut().is_none_or(|it| it.prepare(&self.lab)) {
            return self.widen();
        }
        Answer {
            revision: self.revision,
            run: Rc::new(self.run()),
            proving: true,
            ..Answer::default()
        }
    }

    fn widen(&mut self) -> Answer {
        self.glance = None;
        self.catch_up(&Difference::None);
        self.advance(true)
    }

    /// Returns whether the proxies have restarted.
    fn take_scenario(&mut self, difference: &Difference) -> bool {
        let glance = match self.glance.take() {
            None if *difference != Difference::None => Some(self.begin_glance()),
            under_way => under_way,
        };
        let restarted = match difference {
            // The page sends all the files whenever it cannot tell what the lab has.
            Difference::Other => self.lab.amend(&self.scenario),
            known => self.lab.amend_knowing(&self.scenario, known),
        };
        self.spotlight = self.spotlight_in(&self.lab);
        let glance = glance.filter(|_| Glance::suits(&self.scenario, &self.selection));
        let hosts = (glance.as_ref())
            .and_then(|_| Glance::hosts(&self.lab, &self.spotlight, &self.scenario.requests));
        self.glance = glance
            .filter(|_| hosts.is_some())
            .map(|it| it.after(&self.lab, difference));
        let moved = self.lab.network.move_spotlight(hosts);
        if moved {
            self.lab.restart();
        }
        restarted || moved
    }

    fn begin_glance(&mut self) -> Glance {
        match self.spotlight.scope {
            Some(_) => {
                let litter = (self.lab.network.proxies(), self.proofs.take_analysis());
                Glance::keeping(&self.lab, self.drawn.input.clone(), Box::new(litter))
            }
            None => Glance::default(),
        }
    }

    fn catch_up(&mut self, difference: &Difference) {
        let restarted = self.take_scenario(difference);
        if self.glance.is_some() && !difference.is_slight() {
            // What was proven of other text would stand for as long as a large mesh takes.
            self.proofs = Proofs::default();
        } else if restarted {
            self.proofs.outdate();
        }
        if self
            .replay
            .follow(&self.scenario.requests, restarted, &mut self.lab)
        {
            self.zeroes.clear();
        }
        let shown = self.selection.request_in(&self.scenario);
        let compared = shown.filter(|_| self.selection.compare);
        self.comparison =
            compared.map(|request| Rc::new(self.comparer.compare(&self.scenario, request)));
        self.diff
            .follow(&self.scenario, &self.selection, self.lab.is_stale());
        self.rollout
            .follow(&self.scenario, &self.selection, self.lab.is_stale());
        if !self.scenario.steps.is_empty() {
            self.checks = Rc::new(self.examiner.examine(&self.scenario));
        }
    }

    fn advance(&mut self, redraw: bool) -> Answer {
        // Proofs come last: neither a redraw nor a request waits for them.
        let is_idle = !redraw && !self.replay.is_busy() && !self.rollout.is_busy();
        let proved = is_idle && self.proofs.advance(&self.lab);
        let was_seeking = self.rollout.is_seeking();
        self.rollout.advance(redraw);
        let arrived = was_seeking && !self.rollout.is_seeking();
        if !redraw && !self.replay.is_busy() {
            self.diff.catch_up(&self.scenario);
        }
        let is_glance = self.glance.is_some();
        let reported = self.replay.finished.len();
        let slice = if redraw { FIRST_SLICE } else { SLICE };
        self.replay.advance(&mut self.lab, slice, RUNS_IN_A_SLICE);
        let run = self.run();
        let path = run.story.is_some().then(|| run.path(self.selection.hop));
        let moved = path.as_ref().is_some_and(|path| *path != self.drawn_path);
        if let Some(path) = path.or((!run.busy).then(Vec::new)) {
            self.drawn_path = path;
        }
        let counting = self
            .selection
            .config
            .as_ref()
            .is_some_and(|config| config.stats.is_some());
        Answer {
            revision: self.revision,
            views: (redraw || moved || counting || proved || arrived).then(|| self.proven_views()),
            is_glance,
            proving: is_glance
                || self.proofs.is_busy()
                || self.diff.is_due
                || self.rollout.is_busy(),
            run: Rc::new(run),
            file: None,
            results: self.replay.finished[reported..]
                .iter()
                .filter(|_| !is_glance)
                .map(result_json)
                .collect(),
        }
    }
}

fn result_json(finished: &Result<Outcome, LabError>) -> String {
    match finished {
        Ok(outcome) => outcome.to_json(),
        Err(error) => serde_json::json!({"error": error.to_string()}),
    }
    .to_string()
}
