//! Checks a rollout's steps, and sets up the lab that they start from.

use std::time::Duration;

use engine::Rejection;
use manifest::schema::notation::likely_meant;
use source::Order;

use super::steps::Act;
use super::{RolloutError, envoy_files, manifests, spell_time};
use crate::{File, Lab, Rollout, RolloutStep, Scenario};

/// Each step may have the whole mesh translated again.
pub(super) const MOST_STEPS: usize = 1000;

pub(super) struct Script {
    /// The last first.
    acts: Vec<(Duration, Act)>,
    /// Why Envoy could not read the bootstrap that is now on disk.
    pub bootstrap_refusals: Vec<Rejection>,
}

impl Script {
    pub fn take_due(&mut self, time: Duration) -> Option<(Duration, Act)> {
        self.acts.pop_if(|(at, _)| *at <= time)
    }
}

/// The steps, with their files as places among the lab's.
pub(super) struct Outline<'a> {
    pub start: Vec<usize>,
    /// In the order of their times.
    pub cues: Vec<Cue<'a>>,
    /// Without steps: when the scenario's own files, which are these, replace the start's.
    pub all_at_once: Option<(Duration, Vec<usize>)>,
}

pub(super) struct Cue<'a> {
    number: usize,
    pub step: &'a RolloutStep,
    pub files: Vec<usize>,
}

impl Cue<'_> {
    pub fn error(&self, why: impl Into<String>) -> RolloutError {
        RolloutError::Step(self.number, why.into())
    }
}

pub(super) fn stage(scenario: &Scenario, rollout: &Rollout) -> Result<(Lab, Script), RolloutError> {
    let mut files = scenario.files.clone();
    let outline = outline(scenario, rollout, &mut files)?;
    let later = outline.cues.iter().map(|cue| &cue.files);
    let later = later.chain(outline.all_at_once.iter().map(|(_, files)| files));
    let mut versions = vec![&outline.start];
    for version in later {
        if !version.is_empty() && !versions.contains(&version) {
            versions.push(version);
        }
    }
    let mut lab = Lab::holding(&files, &versions, scenario).ok_or(RolloutError::Mixed)?;
    let mut acts = match lab.input.envoy.is_in_use() {
        true => envoy_files::stage(&mut lab, &outline)?,
        false => manifests::stage(&mut lab, &outline, delays(rollout))?,
    };
    lab.follow_control(&scenario.upstreams);
    acts.reverse();
    let bootstrap_refusals = Vec::new();
    Ok((
        lab,
        Script {
            acts,
            bootstrap_refusals,
        },
    ))
}

/// Adds the baseline's files to `files`, but for those that are there already.
fn outline<'a>(
    scenario: &Scenario,
    rollout: &'a Rollout,
    files: &mut Vec<File>,
) -> Result<Outline<'a>, RolloutError> {
    match rollout.steps.len() {
        0 if scenario.baseline.is_empty() => return Err(RolloutError::NoChange),
        count if count > MOST_STEPS => return Err(RolloutError::TooManySteps(count)),
        _ => {}
    }
    let mut cues = Vec::new();
    for (number, step) in (1..).zip(&rollout.steps) {
        let fail = |why| RolloutError::Step(number, why);
        check(step, rollout.until).map_err(fail)?;
        let mut cue = Cue {
            number,
            step,
            files: Vec::new(),
        };
        for name in &step.apply {
            cue.files.extend(find(files, name).map_err(fail)?);
        }
        cues.push(cue);
    }
    cues.order_by(|a, b| a.step.at.cmp(&b.step.at));
    let own: Vec<_> = (0..files.len()).collect();
    let mut start = own.clone();
    start.retain(|it| scenario.baseline.is_empty() && !cues.iter().any(|c| c.files.contains(it)));
    for file in &scenario.baseline {
        let same = files.iter().position(|it| it == file);
        start.push(same.unwrap_or(files.len()));
        if same.is_none() {
            files.push(File::new(format!("{} (baseline)", file.name), &file.text));
        }
    }
    let all_at_once = cues.is_empty().then_some((rollout.until / 4, own));
    Ok(Outline {
        start,
        cues,
        all_at_once,
    })
}

fn check(step: &RolloutStep, until: Duration) -> Result<(), String> {
    let of_pod = step.ready.is_some() || step.alive.is_some();
    let why = match &step.pod {
        _ if step.at > until => {
            let (at, until) = (spell_time(step.at), spell_time(until));
            return Err(format!("it is at {at}, after `until`, which is {until}"));
        }
        Some(_) if !of_pod => "`pod` needs `ready` or `alive`",
        None if of_pod => "`ready` and `alive` need a `pod`",
        _ if *step == RolloutStep::at(step.at) => {
            "it does nothing: give it `apply`, `delete`, `istiod`, `pod` or `restart`"
        }
        _ => return Ok(()),
    };
    Err(why.to_owned())
}

/// A file that was given by its path has the scenario's folder before its name, and a folder
/// stands for the files in it.
fn find(files: &[File], name: &str) -> Result<Vec<usize>, String> {
    let tail = format!("/{}", name.trim_end_matches('/'));
    let paths = files.iter().map(|it| format!("/{}", it.name)).enumerate();
    let ending = paths.clone().filter(|(_, path)| path.ends_with(&tail));
    if let Some((place, _)) = ending.min_by_key(|(_, path)| path.len()) {
        return Ok(vec![place]);
    }
    let inside = paths.filter(|(_, path)| path.contains(&format!("{tail}/")));
    let inside: Vec<_> = inside.map(|(place, _)| place).collect();
    let names: Vec<_> = files.iter().map(|it| it.name.as_str()).collect();
    match likely_meant(name, &names) {
        _ if !inside.is_empty() => Ok(inside),
        Some(meant) => Err(format!("`files` has no `{name}`: did you mean `{meant}`?")),
        None => Err(format!("`files` has no `{name}`")),
    }
}

fn delays(Rollout { delays, .. }: &Rollout) -> sim::control::Delays {
    sim::control::Delays {
        watch: delays.watch,
        debounce: delays.debounce,
        debounce_max: delays.debounce_max,
        network: delays.network,
        apply: delays.apply,
        warming: delays.warming,
        answer: delays.answer,
        reconnect: delays.reconnect,
        termination: delays.termination,
    }
}
