//! Finds the written HTTP rules that a request could reach, but no check does.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use analyze::proof::{Budget, Space, Verdict};
use engine::{Event, Matches, trace};
use foldhash::{HashMap, HashSet};
use sim::Sender;
use source::Order;
use translate::Pod;
use xds::{Node, Origin};

use crate::explain::Lines;
use crate::reach::{Probe, Site};
use crate::{Lab, Outcome, Request};

/// Past this, a rule that is not yet known to be dead is a gap without a request.
const STEPS: u64 = 10_000_000;

/// Displays as a sentence.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// How many rules there are to reach. Dead ones are not counted.
    pub rules: usize,
    /// In the order of the files and their lines.
    pub gaps: Vec<Gap>,
}

/// A rule that no check reaches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// As in `rule "api" of reviews:9080`.
    pub rule: String,
    pub file: String,
    pub line: u32,
    /// One that does reach it, if one was found.
    pub request: Option<Request>,
    pub(crate) lines: Lines,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rules, self.rules - self.gaps.len()) {
            (0, _) => f.write_str("There is no HTTP rule for a check to reach."),
            (1, 0) => f.write_str("No check reaches the one rule."),
            (1, _) => f.write_str("A check reaches the one rule."),
            (rules, reached) if rules == reached => write!(f, "Checks reach all {rules} rules."),
            (rules, reached) => write!(f, "Checks reach {reached} of {rules} rules."),
        }
    }
}

/// A rule is known by where it starts, since it stands in many virtual hosts and proxies.
type Key = (usize, u32, u32);

struct Survey<'a> {
    lab: &'a Lab,
    reached: HashSet<Key>,
    /// Each live rule, with its place among the gaps if it is one.
    rules: HashMap<Key, Option<usize>>,
    gaps: Vec<Gap>,
    budget: Budget,
}

impl Lab {
    /// `checks` are outcomes of [`Lab::send`]. The rules are those of the scenario's sender, of
    /// the checks' senders and of every gateway.
    pub fn coverage(&self, checks: &[&Outcome]) -> Coverage {
        let mut survey = Survey {
            lab: self,
            reached: HashSet::default(),
            rules: HashMap::default(),
            gaps: Vec::new(),
            budget: Budget::new(STEPS),
        };
        for hop in checks.iter().flat_map(|it| &it.journey.hops) {
            for step in &hop.handled.trace {
                if let Event::Route {
                    verdict: trace::Verdict::Matched,
                    ..
                } = step.event
                {
                    survey.reached.extend(self.key(step.origin));
                }
            }
        }
        let others = self.other_senders(checks);
        for pod in [None].into_iter().chain(others.iter().map(Some)) {
            if let Some(probe) = self.probe(pod) {
                for site in &probe.sites {
                    survey.visit(&probe, site, pod.is_none());
                }
            }
        }
        survey.gaps.order_by_key(|gap| (gap.lines.file, gap.line));
        Coverage {
            rules: survey.rules.len(),
            gaps: survey.gaps,
        }
    }

    /// One pod of each workload.
    fn other_senders(&self, checks: &[&Outcome]) -> Vec<Rc<Pod>> {
        let mut pods = Vec::from_iter(self.pod(None).ok());
        let usual = pods.len();
        let senders = checks.iter().filter_map(|it| match &it.errand.sender {
            Sender::Pod(pod) => Some(pod),
            Sender::Address(_) => None,
        });
        let gateways = self
            .network
            .mesh()
            .pods()
            .iter()
            .filter(|it| it.is_gateway());
        for pod in senders.chain(gateways) {
            let is_twin =
                |it: &Rc<Pod>| it.namespace == pod.namespace && it.workload == pod.workload;
            if !pods.iter().any(is_twin) {
                pods.push(pod.clone());
            }
        }
        pods.split_off(usual)
    }

    fn key(&self, origin: Origin) -> Option<Key> {
        let at = self.input.sources.locate(origin.span()?)?;
        (at.file < self.input.files.len()).then_some((at.file, at.start.line, at.start.column))
    }
}

impl Survey<'_> {
    fn visit(&mut self, probe: &Probe, site: &Site, is_usual_sender: bool) {
        let matches = OnceCell::new();
        let lists = OnceCell::new();
        let mut space = None;
        for (index, route) in site.routes().iter().enumerate() {
            let Some(key) = self.lab.key(route.origin).filter(|key| self.is_open(*key)) else {
                continue;
            };
            let space = space.get_or_insert_with(|| {
                let lists =
                    lists.get_or_init(|| [matches.get_or_init(|| Matches::new(site.routes()))]);
                Space::new(lists, &site.domains(), site.authority(), &mut self.budget)
            });
            let mut request = match space.reach(Some(index), &mut self.budget) {
                Verdict::Example(example) => probe.confirm(self.lab, site, &example, Some(index)),
                Verdict::Never(_) => continue,
                _ => None,
            };
            if let Some(request) = request.as_mut().filter(|_| is_usual_sender) {
                request.from = None;
            }
            self.add_gap(key, route, site, request);
        }
    }

    /// Whether the rule is neither reached nor has a request yet. One that is reached is counted.
    fn is_open(&mut self, key: Key) -> bool {
        if self.reached.contains(&key) {
            self.rules.insert(key, None);
            return false;
        }
        self.gap(key).is_none_or(|gap| gap.request.is_none())
    }

    fn gap(&mut self, key: Key) -> Option<&mut Gap> {
        self.gaps.get_mut((*self.rules.get(&key)?)?)
    }

    fn add_gap(&mut self, key: Key, route: &Node, site: &Site, request: Option<Request>) {
        if let Some(gap) = self.gap(key) {
            gap.request = request;
        } else if let Some(lines) = route.origin.span().and_then(|span| self.lab.lines(span)) {
            self.rules.insert(key, Some(self.gaps.len()));
            self.gaps.push(Gap {
                rule: match route.text("name").filter(|name| !name.is_empty()) {
                    Some(name) => format!("rule \"{name}\" of {}", site.title),
                    None => format!("an unnamed rule of {}", site.title),
                },
                file: self.lab.input.file_name(lines.file).to_owned(),
                line: lines.first,
                request,
                lines,
            });
        }
    }
}
