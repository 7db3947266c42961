//! Runs the proofs in slices after a redraw, and adds what they find to the views. The last
//! results stand until the next are there, so that nothing flickers.

use std::rc::Rc;

use analyze::proof::Reach;
use foldhash::HashMap;
use source::Order;
use translate::Pod;

use super::{Chain, Problem, Standing, Trial, input};
use crate::explain::{Layer, NodeId};
use crate::findings::{Analysis, Case, Finding, STEPS_PER_REQUEST, shadow};
use crate::{Lab, Request};

/// The steps of a slice, which come to about a frame. The page asks for one a frame at best.
const SLICE: u64 = 1_500_000;

#[derive(Default)]
pub(super) struct Proofs {
    /// Made by the first slice.
    analysis: Option<Analysis>,
    /// Each with whether it only brings a witness for one that a plain check has.
    problems: Vec<(Problem, bool)>,
    are_problems_current: bool,
    /// Whose chain is drawn.
    pod: Option<Rc<Pod>>,
    /// By a virtual host's table and name: whether it is current, and what holds of its routes.
    hosts: HashMap<(String, String), (bool, Vec<Note>)>,
    /// The drawn virtual hosts that are yet to be proven, the last first.
    waiting: Vec<NodeId>,
}

#[derive(PartialEq)]
enum Note {
    Reached(Trial),
    /// In brief, and in full.
    Shadowed(String, String),
    Unknown,
}

impl Proofs {
    /// The lab's files or sender have changed.
    #[expect(clippy::iter_over_hash_type, reason = "any order will do")]
    pub fn outdate(&mut self) {
        (self.analysis, self.are_problems_current) = (None, false);
        self.hosts
            .retain(|_, (is_current, _)| *is_current || !self.waiting.is_empty());
        for (is_current, _) in self.hosts.values_mut() {
            *is_current = false;
        }
    }

    /// For the caller to free when it has time. What is still to be proven then starts again.
    pub fn take_analysis(&mut self) -> Option<Analysis> {
        self.analysis.take()
    }

    pub fn is_busy(&self) -> bool {
        !self.are_problems_current || !self.waiting.is_empty()
    }

    /// Returns whether the views have to be drawn again.
    pub fn advance(&mut self, lab: &Lab) -> bool {
        if !self.is_busy() {
            return false;
        }
        let analysis = self.analysis.get_or_insert_with(|| Analysis::new(lab));
        let pause = analysis.prover.budget.left().saturating_sub(SLICE);
        let mut changed = false;
        while let Some(id) = self.waiting.pop() {
            let notes = notes(analysis, lab, self.pod.as_ref(), &id).unwrap_or_default();
            let known = self.hosts.entry(key(&id)).or_default();
            changed |= known.1 != notes;
            *known = (true, notes);
            if analysis.prover.budget.left() <= pause {
                return changed;
            }
        }
        if !self.are_problems_current
            && let Some(findings) = analysis.advance(lab, SLICE)
        {
            let problems = problems(findings, lab);
            changed |= problems != self.problems;
            (self.problems, self.are_problems_current) = (problems, true);
        }
        changed
    }

    pub fn add_to(&self, all: &mut Vec<Problem>, most_problems: usize) {
        let mut listed: Vec<_> = self.problems.iter().collect();
        if listed.len() > most_problems {
            listed.order_by_key(|(it, _)| std::cmp::Reverse(it.level));
            let rest = listed
                .drain(most_problems..)
                .filter(|(_, is_echo)| !is_echo)
                .count();
            all.extend((rest > 0).then(|| input::problem((input::more(rest), None))));
        }
        for (problem, is_echo) in listed {
            if *is_echo {
                let same = all
                    .iter_mut()
                    .find(|it| it.code == problem.code && it.lines == problem.lines);
                same.into_iter()
                    .for_each(|it| it.witness.clone_from(&problem.witness));
                continue;
            }
            let line = |it: &Problem| it.lines.map(|lines| (lines.file, lines.first));
            let later = all.iter().position(|it| line(it) > line(problem));
            let place = later
                .filter(|_| problem.lines.is_some())
                .unwrap_or(all.len());
            all.insert(place, problem.clone());
        }
    }

    /// `pod` is the one whose chain it is.
    pub fn mark(&mut self, chain: &mut Chain, pod: Option<Rc<Pod>>) {
        let name = |pod: &Option<Rc<Pod>>| crate::lab::proxy_name(pod.as_deref());
        if name(&pod) != name(&self.pod) {
            self.hosts.clear();
        }
        self.pod = pod;
        self.waiting.clear();
        for group in chain.hosts.iter_mut().rev() {
            let known = self.hosts.get(&key(&group.head.id));
            if group.head.id.layer == Layer::Route && !known.is_some_and(|it| it.0) {
                self.waiting.push(group.head.id.clone());
            }
            for card in &mut group.members {
                let index = card.id.parts.last().and_then(|it| it.parse::<usize>().ok());
                match known
                    .zip(index)
                    .and_then(|((_, notes), index)| notes.get(index))
                {
                    Some(Note::Reached(trial)) => {
                        chain.trials.push((card.id.clone(), trial.clone()))
                    }
                    Some(Note::Shadowed(brief, full)) => {
                        card.standing = Standing::Shadowed;
                        card.detail = format!("{brief}: {}", card.detail);
                        card.notes.insert(0, full.clone());
                    }
                    _ => {}
                }
            }
        }
    }
}

fn key(host: &NodeId) -> (String, String) {
    let name = host.parts.first().map(ToString::to_string);
    (host.resource.to_string(), name.unwrap_or_default())
}

fn notes(
    analysis: &mut Analysis,
    lab: &Lab,
    pod: Option<&Rc<Pod>>,
    host: &NodeId,
) -> Option<Vec<Note>> {
    let (subject, (table, name)) = (analysis.open(lab, pod)?, key(host));
    let mut sites = subject.probe.sites.iter();
    let site =
        sites.find(|it| it.table == table && it.host.text("name").is_some_and(|it| *it == name))?;
    let proof = &*analysis.prove(site);
    let case = Case {
        lab,
        subject: &subject,
        site,
        proof,
    };
    let mut notes = Vec::new();
    for (index, reach) in proof
        .routes
        .iter()
        .enumerate()
        .take(super::chain::MOST_ROUTES)
    {
        analysis.prover.budget.spend(STEPS_PER_REQUEST);
        let note = match reach {
            Reach::Open(example) => case
                .confirm(example, Some(index))
                .map(|it| Note::Reached(trial(it, lab))),
            _ => shadow(case, index).map(|(brief, full)| Note::Shadowed(brief, full)),
        };
        notes.push(note.unwrap_or(Note::Unknown));
    }
    Some(notes)
}

fn problems(findings: Vec<Finding>, lab: &Lab) -> Vec<(Problem, bool)> {
    let (mut problems, mut offered) = (Vec::new(), 0);
    for Finding {
        diagnostic,
        witness,
        is_echo,
    } in findings
    {
        if !input::matters(lab, &diagnostic) {
            continue;
        }
        let at = lab.input.sources.locate(diagnostic.span);
        let problem = Problem {
            witness: witness.map(|it| trial(it, lab)),
            fix: input::remedy(lab, &diagnostic, &mut offered),
            ..input::problem((diagnostic, at))
        };
        problems.push((problem, is_echo));
    }
    problems
}

/// It names its sender only if that is not the page's.
pub(super) fn trial(mut request: Request, lab: &Lab) -> Trial {
    request
        .from
        .take_if(|from| lab.sender().is_ok_and(|it| it == *from));
    Trial::of(&request)
}
