//! What proofs find in a whole mesh: dead rules, overlaps, and requests that no rule takes.

mod dead;
mod order;
mod proxies;
mod rules;
mod senders;

use std::rc::Rc;

use analyze::proof::{Budget, Proof, Prover};
use foldhash::HashSet;
use source::{Diagnostic, Level, Span};
use translate::Pod;

use self::dead::Ledger;
pub(crate) use self::dead::shadow;
use self::proxies::Proxies;
pub(crate) use self::rules::Rules;
use self::senders::Senders;
use crate::reach::{Probe, Site};
use crate::{Lab, Request};

/// For the whole analysis.
const BUDGET: u64 = 500_000_000;
/// What work outside the solver counts for: translating a virtual host, and sending a request.
const STEPS_PER_HOST: usize = 5_000;
pub(crate) const STEPS_PER_REQUEST: usize = 5_000;

pub(crate) struct Finding {
    pub diagnostic: Diagnostic,
    pub witness: Option<Request>,
    /// A plain check has it already, with this code and span, and lacks only the witness.
    pub is_echo: bool,
}

/// It runs in slices, and holds until the lab's files change.
pub(crate) struct Analysis {
    pub prover: Prover,
    proxies: Proxies,
    senders: Senders,
    /// The proxy that was last opened.
    opened: Option<Rc<Subject>>,
    /// The proxy that is being proven, and its next site.
    current: Option<(Rc<Subject>, usize)>,
    ledger: Ledger,
    /// The findings on order, and for each its code and the rule that it is about.
    found: Vec<Finding>,
    told: HashSet<(&'static str, Span)>,
    /// The first virtual host that was not decided.
    undecided: Option<Span>,
}

/// A proxy, with the names of its rules.
pub(crate) struct Subject {
    pub probe: Probe,
    pub rules: Rules,
}

/// One virtual host, proven.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub lab: &'a Lab,
    pub subject: &'a Subject,
    pub site: &'a Site,
    pub proof: &'a Proof,
}

impl Case<'_> {
    pub fn confirm(&self, example: &engine::Request, route: Option<usize>) -> Option<Request> {
        self.subject
            .probe
            .confirm(self.lab, self.site, example, route)
    }

    fn rule(&self, route: usize) -> Option<rules::Rule> {
        self.subject.rules.of(self.site, route)
    }
}

impl Lab {
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut analysis = Analysis::new(self);
        analysis.advance(self, u64::MAX).unwrap_or_default()
    }
}

impl Analysis {
    pub fn new(lab: &Lab) -> Analysis {
        Analysis {
            prover: Prover::new(Budget::new(BUDGET)),
            proxies: Proxies::new(lab),
            senders: Senders::new(&lab.input.contents.resources),
            opened: None,
            current: None,
            ledger: Ledger::default(),
            found: Vec::new(),
            told: HashSet::default(),
            undecided: None,
        }
    }

    /// Works for about so many steps. Returns the findings, once, when it is done.
    pub fn advance(&mut self, lab: &Lab, steps: u64) -> Option<Vec<Finding>> {
        let pause = self.prover.budget.left().saturating_sub(steps);
        while self.prover.budget.left() > pause {
            let Some((subject, next)) = self.current.take() else {
                let Some(pod) = self
                    .proxies
                    .next(lab, &self.ledger, &mut self.prover.budget)
                else {
                    return Some(self.finish(lab));
                };
                self.current = self.open(lab, pod.as_ref()).map(|subject| (subject, 0));
                if let Some((subject, _)) = &self.current {
                    self.proxies.note(&subject.probe);
                    self.ledger.note_withheld(&subject.probe.translation.fates);
                }
                continue;
            };
            if let Some(site) = subject.probe.sites.get(next) {
                self.examine(lab, &subject, site);
                self.current = Some((subject, next + 1));
            }
        }
        (self.prover.budget.left() == 0).then(|| self.finish(lab))
    }

    /// The proxy of a pod, or else the standalone one.
    pub fn open(&mut self, lab: &Lab, pod: Option<&Rc<Pod>>) -> Option<Rc<Subject>> {
        let is_open =
            |it: &Rc<Subject>| it.probe.pod.as_ref().map(Rc::as_ptr) == pod.map(Rc::as_ptr);
        if !self.opened.as_ref().is_some_and(is_open) {
            let probe = lab.probe(pod)?;
            let size = probe.sites.len() + probe.translation.snapshot.clusters.len();
            self.prover
                .budget
                .spend(size.saturating_mul(STEPS_PER_HOST));
            let rules = Rules::new(&probe.translation.fates);
            self.opened = Some(Rc::new(Subject { probe, rules }));
        }
        self.opened.clone()
    }

    pub fn prove(&mut self, site: &Site) -> Rc<Proof> {
        self.prover
            .prove(site.routes(), &site.domains(), site.authority())
    }

    fn examine(&mut self, lab: &Lab, subject: &Subject, site: &Site) {
        let proof = &*self.prove(site);
        let case = Case {
            lab,
            subject,
            site,
            proof,
        };
        if proof.ran_out {
            self.undecided.get_or_insert(site.span());
        }
        self.ledger.record(case, &self.senders, &mut self.prover);
        let before = self.found.len();
        order::overlaps(case, &mut self.told, &mut self.found);
        order::stray(case, &mut self.told, &mut self.found);
        self.prover
            .budget
            .spend((self.found.len() - before) * STEPS_PER_REQUEST);
    }

    fn finish(&mut self, lab: &Lab) -> Vec<Finding> {
        let mut found = std::mem::take(&mut self.found);
        if self.prover.budget.left() == 0 {
            // A rule that seems dead so far may be live on a proxy that was never looked at.
            let rest = self
                .current
                .as_ref()
                .and_then(|(it, next)| it.probe.sites.get(*next));
            self.undecided
                .get_or_insert(rest.map(Site::span).unwrap_or_default());
        } else {
            found.extend(self.ledger.findings(lab));
        }
        found.extend(self.undecided.map(|span| {
            let message = "not decided: the routes here are too many or too intricate to prove within \
                the budget, so dead or overlapping rules may go unreported, here and elsewhere";
            Finding {
                diagnostic: Diagnostic::new(Level::Info, "not-decided", span, message),
                witness: None,
is_echo: false,
            }
        }));
        found.retain(|it| !lab.is_suppressed(&it.diagnostic));
        found
    }
}
