//! Answers one page's queries.

use std::rc::Rc;

use foldhash::HashMap;
use sim::{Envoy, Rejected};
use translate::{Pod, Translation};

use super::callers::Comparer;
use super::checks::Examiner;
use super::diff::DiffTab;
use super::glance::Glance;
use super::proofs::Proofs;
use super::replay::Replay;
use super::rollout::{Playhead, RolloutTab};
use super::spotlight::Spotlight;
use super::{
    Answer, Chain, Check, Comparison, Config, Difference, Export, Input, List, Query, Run,
    Selection, Views, bars, chain, config, input, senders, stats, table,
};
use crate::explain::{self, Atlas, NodeId, Story};
use crate::{Lab, LabError, Outcome, ProxyConfig, Scenario, Section};

/// How many requests are sent before the first redraw, and in each slice after it.
const FIRST_SLICE: u64 = 100;
const SLICE: u64 = 25_000;
/// How many of a slice may be run through the proxies. Those that fare alike share a run.
const RUNS_IN_A_SLICE: u64 = 6000;

/// A proxy's pod, unless it stands alone; its configuration; and itself, unless it refuses that.
type Shown = (
    Option<Rc<Pod>>,
    Rc<Translation>,
    Result<Rc<Envoy>, Rejected>,
);

pub struct Session {
    lab: Lab,
    scenario: Scenario,
    selection: Selection,
    revision: u32,
    replay: Replay,
    proofs: Proofs,
    glance: Option<Glance>,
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
        let requests = &self.scenario.requests;
        let shown = self
            .selection
            .request
            .map_or(requests.last(), |index| requests.get(index));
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

    fn shown(&self) -> Option<Result<&Outcome, &LabError>> {
        match self.rollout.is_away() {
            true => Some(Ok(&self.rollout.playhead()?.traced.as_ref()?.0)),
            false => self.replay.outcome(self.selection.request),
        }
    }

    fn run(&self) -> Run {
        let story = |shown: Result<&Outcome, &LabError>| {
            Rc::new(shown.map_or_else(Story::of_error, |outcome| Story::of(outcome, &self.lab)))
        };
        let burst = self
            .shown()
            .and_then(Result::ok)
            .filter(|outcome| outcome.count > 1);
        let story = self.shown().map(story);
        Run {
            against_log: story.as_ref().and_then(|story| self.against_log(story)),
            finished: self.replay.finished.iter().map(brief).collect(),
            story: match self.rollout.playhead() {
                Some(playhead) => playhead.traced.as_ref().map(|(_, story)| story.clone()),
                None => story,
            },
            rollout: self.rollout.view(),
            burst: burst.map(|outcome| bars::draw(outcome, &self.lab)),
            comparison: self.comparison.clone(),
            diff: self.diff.view.clone(),
            checks: super::checklist::draw(
                &self.scenario,
                &self.selection,
                &self.replay,
                &self.lab,
            ),
            busy: self.replay.is_busy() || self.rollout.is_seeking(),
        }
    }

    fn against_log(&self, story: &Story) -> Option<(String, bool)> {
        let requests = &self.scenario.requests;
        let index = self.selection.request.or(requests.len().checked_sub(1))?;
        let is_told = |outcome: &&Outcome| outcome.count == 1 && self.rollout.playhead().is_none();
        let outcome = self.shown()?.ok().filter(is_told)?;
        crate::typed::against_log(requests.get(index)?, outcome, story)
    }

    /// The chosen proxy on the shown request's way, or else the sender's, or why there is none.
    fn shown_proxy(&self, lab: &Lab) -> Result<Shown, String> {
        let network = &lab.network;
        if let Some(standalone) = network.standalone() {
            return Ok((None, standalone.translation.clone(), standalone.envoy()));
        }
        let outcome = self.shown().and_then(Result::ok);
        let hop = outcome.and_then(|outcome| outcome.journey.hops.get(self.selection.hop));
        match hop
            .and_then(|hop| hop.envoy.pod.as_ref())
            // A rollout may have pods that the files lack.
            .and_then(|pod| network.mesh().pod(&pod.namespace, &pod.name).cloned())
            .map_or_else(|| lab.pod(None), Ok)
        {
            Ok(pod) if pod.has_proxy() => Ok((
                Some(pod.clone()),
                network.translation(&pod),
                network.sidecar(&pod),
            )),
            Ok(pod) => Err(format!(
                "{} has no sidecar, so no rule applies to what it sends.",
                pod.name
            )),
            Err(error) => Err(format!("No proxy to show: {error}")),
        }
    }

    fn export(&self, export: Export) -> Option<(String, String)> {
        let lab = self.rollout.playhead().map_or(&self.lab, |it| it.run.lab());
        let config = ProxyConfig(self.shown_proxy(lab).ok()?.1);
        Some(match export {
            Export::Dump => ("config_dump.json".to_owned(), config.json(Section::All)),
            Export::Bootstrap => ("envoy.yaml".to_owned(), config.to_bootstrap()),
        })
    }

    /// The editor's marks and the problems are always those of the files as they stand.
    fn proven_views(&mut self) -> Views {
        self.reset_counters();
        let mut views = self.views(None);
        let pod = self.shown_proxy(&self.lab).ok().and_then(|(pod, ..)| pod);
        self.proofs.mark(Rc::make_mut(&mut views.chain), pod);
        if self.standing_input().is_none() {
            let input = Rc::make_mut(&mut views.input);
            self.proofs
                .add_to(&mut input.problems, self.most_problems());
            input.senders = senders::draw(&self.lab, &self.selection.browsing);
            input::put_the_gravest_first(&mut input.problems);
        }
        if self.rollout.is_away() {
            let then = self.rollout.playhead().map(|it| self.views(Some(it)));
            let then = then.as_ref().unwrap_or(&self.drawn);
            (views.chain, views.config) = (then.chain.clone(), then.config.clone());
        }
        self.drawn = views.clone();
        views
    }

    fn standing_input(&self) -> Option<Rc<Input>> {
        self.glance.as_ref()?.input.clone()
    }

    fn reset_counters(&mut self) {
        let asked = self.selection.config.as_ref().and_then(|it| it.stats);
        if let Some(resets) = asked.filter(|it| *it != self.resets)
            && let Ok((pod, _, Ok(envoy))) = self.shown_proxy(&self.lab)
        {
            let name = crate::lab::proxy_name(pod.as_deref());
            self.zeroes
                .insert(name, envoy.proxy.stats().into_iter().collect());
            self.resets = resets;
        }
    }

    /// At an instant of the rollout, or else of the files as they stand.
    fn views(&self, instant: Option<&Playhead>) -> Views {
        let lab = instant.map_or(&self.lab, |it| it.run.lab());
        let (pod, translation, envoy) = match self.shown_proxy(lab) {
            Ok(shown) => shown,
            Err(why) => return self.without_proxy(lab, why),
        };
        let proxy = envoy.as_ref().ok().map(|it| &*it.proxy);
        let atlas = Atlas::new(lab, pod.as_deref(), &translation, proxy);
        let rejections = envoy
            .as_ref()
            .err()
            .map_or(&[][..], |rejected| &rejected.reasons);
        let chosen = self.selection.config.as_ref();
        let mut config = chosen
            .map(|it| config::draw(&atlas, it, &self.selection.browsing, &self.drawn_path))
            .unwrap_or_default();
        if let Some(proxy) = proxy.filter(|_| chosen.is_some_and(|it| it.stats.is_some())) {
            let zeroes = self.zeroes.get(&crate::lab::proxy_name(pod.as_deref()));
            let none = HashMap::default();
            let since = zeroes.filter(|_| instant.is_none()).unwrap_or(&none);
            config.stats = stats::draw(proxy.stats(), since, &atlas);
        }
        if let Some(arguments) = chosen.and_then(|it| it.table.as_ref()) {
            config.summary = table::draw(
                arguments,
                &ProxyConfig(translation.clone()),
                &atlas,
                self.most_rows(),
            );
        }
        let name = pod.as_deref().map(crate::lab::pod_name);
        if chosen.is_some_and(|it| it.describe) {
            config.summary = table::describe(lab, name.as_deref(), self.most_rows());
        } else if chosen.is_some_and(|it| it.applied) {
            config.summary = table::applied(lab, name.as_deref(), self.most_rows());
        }
        Views {
            input: self.standing_input().unwrap_or_else(|| {
                let doubts = proxy.map_or(&[][..], |proxy| proxy.doubts());
                let (fates, most) = (&translation.fates, self.most_problems());
                Rc::new(input::with_proxy(
                    lab, &atlas, fates, rejections, doubts, most,
                ))
            }),
            chain: Rc::new(chain::draw(
                &atlas,
                &self.drawn_path,
                &self.selection,
                instant
                    .map(|_| self.spotlight_in(lab))
                    .as_ref()
                    .unwrap_or(&self.spotlight),
            )),
            config: Rc::new(config),
            checks: self.checks.clone(),
        }
    }

    fn spotlight_in(&self, lab: &Lab) -> Spotlight {
        let (requests, chosen) = (&self.scenario.requests, self.selection.request);
        let shown = chosen.map_or(requests.last(), |index| requests.get(index));
        Spotlight::new(lab, &self.selection, shown)
    }

    fn most_problems(&self) -> usize {
        self.selection
            .browsing
            .most(List::Problems, input::MOST_PROBLEMS)
    }

    fn most_rows(&self) -> usize {
        self.selection.browsing.most(List::Rows, table::MOST_ROWS)
    }

    fn without_proxy(&self, lab: &Lab, why: String) -> Views {
        let mut config = Config::default();
        if self.selection.config.as_ref().is_some_and(|it| it.describe) {
            config.summary = table::describe(lab, None, self.most_rows());
        }
        Views {
            input: (self.standing_input())
                .unwrap_or_else(|| Rc::new(input::draw(lab, self.most_problems()))),
            chain: Rc::new(Chain {
                absence: Some(why),
                ..Chain::default()
            }),
            config: Rc::new(config),
            checks: self.checks.clone(),
        }
    }
}

fn brief(finished: &Result<Outcome, LabError>) -> (String, bool) {
    match finished {
        Ok(outcome) if outcome.count > 1 => {
            let failed = bars::has_failures(outcome);
            (if failed { "!" } else { "✓" }.to_owned(), failed)
        }
        Ok(outcome) => explain::status(&outcome.journey.answer.reply),
        Err(_) => ("!".to_owned(), true),
    }
}

fn result_json(finished: &Result<Outcome, LabError>) -> String {
    match finished {
        Ok(outcome) => outcome.to_json(),
        Err(error) => serde_json::json!({"error": error.to_string()}),
    }
    .to_string()
}
