//! What a session shows of its lab, as that stands.

use std::rc::Rc;

use foldhash::HashMap;
use sim::{Envoy, Rejected};
use translate::{Pod, Translation};

use super::Session;
use crate::explain::{self, Atlas, Story};
use crate::page::rollout::Playhead;
use crate::page::spotlight::Spotlight;
use crate::page::{
    Chain, Config, Export, Input, List, Run, Views, bars, chain, checklist, config, input, senders,
    stats, table,
};
use crate::{Lab, LabError, Outcome, ProxyConfig, Section};

/// A proxy's pod, unless it stands alone; its configuration; and itself, unless it refuses that.
type Shown = (
    Option<Rc<Pod>>,
    Rc<Translation>,
    Result<Rc<Envoy>, Rejected>,
);

impl Session {
    fn shown(&self) -> Option<Result<&Outcome, &LabError>> {
        match self.rollout.is_away() {
            true => Some(Ok(&self.rollout.playhead()?.traced.as_ref()?.0)),
            false => self.replay.outcome(self.selection.request),
        }
    }

    pub(super) fn run(&self) -> Run {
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
            checks: checklist::draw(&self.scenario, &self.selection, &self.replay, &self.lab),
            busy: self.replay.is_busy() || self.rollout.is_seeking(),
        }
    }

    fn against_log(&self, story: &Story) -> Option<(String, bool)> {
        let request = self.selection.request_in(&self.scenario)?;
        let is_told = |outcome: &&Outcome| outcome.count == 1 && self.rollout.playhead().is_none();
        let outcome = self.shown()?.ok().filter(is_told)?;
        crate::typed::against_log(request, outcome, story)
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

    pub(super) fn export(&self, export: Export) -> Option<(String, String)> {
        let lab = self.rollout.playhead().map_or(&self.lab, |it| it.run.lab());
        let config = ProxyConfig(self.shown_proxy(lab).ok()?.1);
        Some(match export {
            Export::Dump => ("config_dump.json".to_owned(), config.json(Section::All)),
            Export::Bootstrap => ("envoy.yaml".to_owned(), config.to_bootstrap()),
        })
    }

    /// The editor's marks and the problems are always those of the files as they stand.
    pub(super) fn proven_views(&mut self) -> Views {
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

    pub(super) fn spotlight_in(&self, lab: &Lab) -> Spotlight {
        let shown = self.selection.request_in(&self.scenario);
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
