//! All that is asked of one list of routes: which are live, which overlap, and what none takes.

use std::fmt::Write;
use std::rc::Rc;

use engine::{Matches, Request};
use foldhash::HashMap;
use smol_str::SmolStr;
use xds::{Node, Value};

use super::{Budget, Space, Verdict};

/// The most of the budget that one list may take, so that a hard one leaves the others theirs.
const MOST_STEPS: u64 = 20_000_000;
/// What compiling a route's match counts for.
const STEPS_PER_ROUTE: usize = 2_000;
/// The fields of a route that do not bear on what becomes of a request that takes it.
const LABELS: [&str; 5] = ["name", "match", "metadata", "decorator", "stat_prefix"];

/// Its examples have an empty authority unless a route tests that, and have yet to be confirmed.
#[derive(Default)]
pub struct Proof {
    pub routes: Vec<Reach>,
    /// For a route, at most one.
    pub overlaps: Vec<Overlap>,
    /// A request that no route takes.
    pub stray: Option<Request>,
    pub ran_out: bool,
}

pub enum Reach {
    Open(Request),
    Dead {
        /// The earlier routes that take its requests. With none, no request matches it.
        by: Vec<usize>,
        /// A request that matches it, and the route that takes that.
        example: Option<(Request, usize)>,
    },
    Undecided,
}

/// Two routes that act differently, and a request on which their order decides.
pub struct Overlap {
    pub earlier: usize,
    pub later: usize,
    pub example: Request,
}

/// Proves lists of routes within one budget, and those that are alike only once.
pub struct Prover {
    pub budget: Budget,
    known: HashMap<String, Rc<Proof>>,
}

impl Prover {
    pub fn new(budget: Budget) -> Prover {
        Prover {
            budget,
            known: HashMap::default(),
        }
    }

    /// `domains` are the virtual host's, and `authority` is a `host` header that leads to it.
    pub fn prove(&mut self, routes: &[Node], domains: &[SmolStr], authority: &str) -> Rc<Proof> {
        let actions = actions(routes);
        let mut key = String::new();
        for (route, action) in routes.iter().zip(&actions) {
            route
                .get("match")
                .into_iter()
                .for_each(|it| spell(it, &mut key));
            let _ = write!(key, "{action};");
        }
        let lower = key.to_ascii_lowercase();
        let tests_host = lower.contains("\":authority\"") || lower.contains("\"host\"");
        let authority = if tests_host { authority } else { "" };
        if tests_host {
            let _ = write!(key, "{domains:?}{authority}");
        }
        self.budget.spend(key.len());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let allowed = self.budget.left().min(MOST_STEPS);
        let mut budget = Budget::new(allowed);
        let mut proof = Proof::default();
        if budget
            .spend(routes.len().saturating_mul(STEPS_PER_ROUTE))
            .is_some()
        {
            let matches = Matches::new(routes);
            let lists = [&matches];
            let space = Space::new(&lists, domains, authority, &mut budget);
            proof.decide(routes, &space, &matches, &mut budget);
            proof.find_overlaps(&space, &actions, &mut budget);
        }
        proof.routes.resize_with(routes.len(), || Reach::Undecided);
        proof.ran_out = budget.left() == 0 || proof.ran_out;
        self.budget.spend((allowed - budget.left()) as usize);
        self.known.entry(key).or_insert(Rc::new(proof)).clone()
    }
}

impl Proof {
    fn decide(&mut self, routes: &[Node], space: &Space, matches: &Matches, budget: &mut Budget) {
        for (index, route) in routes.iter().enumerate() {
            self.routes.push(match space.attempt(Some(index), budget) {
                Verdict::Example(request) => Reach::Open(request),
                Verdict::Never(_) if route.get("match").is_some_and(is_beyond_ascii) => {
                    Reach::Undecided
                }
                Verdict::Never(by) => {
                    let example = match space.matching(index, budget) {
                        Verdict::Example(it) => matches.first(&it).map(|taker| (it, taker)),
                        _ => None,
                    };
                    Reach::Dead { by, example }
                }
                Verdict::Undecided => {
                    self.ran_out = true;
                    Reach::Undecided
                }
            });
        }
        if let Verdict::Example(request) = space.attempt(None, budget) {
            self.stray = Some(request);
        }
    }

    fn find_overlaps(&mut self, space: &Space, actions: &[usize], budget: &mut Budget) {
        let is_open = |index: &usize| matches!(self.routes[*index], Reach::Open(_));
        let open = Vec::from_iter((0..actions.len()).filter(is_open));
        for (place, &later) in open.iter().enumerate() {
            if budget.spend(4 * place).is_none() {
                return;
            }
            for &earlier in &open[..place] {
                // An exception to one of a rule's matches was meant, whatever its others are.
                let is_meant =
                    |wide: usize| actions[wide] == actions[later] && space.is_within(earlier, wide);
                if actions[earlier] != actions[later]
                    && space.straddles(earlier, later)
                    && budget.spend(actions.len()).is_some()
                    && !(earlier + 1..actions.len()).any(is_meant)
                    && let Verdict::Example(example) = space.order_decides(earlier, later, budget)
                {
                    self.overlaps.push(Overlap {
                        earlier,
                        later,
                        example,
                    });
                    break;
                }
            }
        }
    }
}

/// For each route, a number that it shares with those that act as it does.
fn actions(routes: &[Node]) -> Vec<usize> {
    /// Up to this many are compared in pairs, which is cheaper than spelling them.
    const FEW: usize = 8;
    fn acts(route: &Node) -> impl Iterator<Item = &(SmolStr, Node)> {
        route
            .fields()
            .iter()
            .filter(|(name, _)| !LABELS.contains(&name.as_str()))
    }
    let (mut numbers, mut known) = (Vec::new(), HashMap::default());
    for (index, route) in routes.iter().enumerate() {
        numbers.push(if routes.len() <= FEW {
            routes
                .iter()
                .position(|it| acts(it).eq(acts(route)))
                .unwrap_or(index)
        } else {
            let mut text = String::new();
            for (name, value) in acts(route) {
                text.push_str(name);
                spell(value, &mut text);
            }
            *known.entry(text).or_insert(index)
        });
    }
    numbers
}

/// Equal nodes, and only those, are spelt alike.
fn spell(node: &Node, out: &mut String) {
    out.push('(');
    let _ = match &node.value {
        Value::Text(text) => write!(out, "{text:?}"),
        Value::Bool(flag) => write!(out, "{flag}"),
        Value::Int(number) => write!(out, "{number}"),
        Value::Float(number) => write!(out, "f{}", number.to_bits()),
        Value::Duration(time) => write!(out, "t{}", time.as_nanos()),
        Value::Null | Value::List(_) | Value::Fields(_) => Ok(()),
    };
    for (name, value) in node.fields() {
        out.push_str(name);
        spell(value, out);
    }
    node.items().iter().for_each(|item| spell(item, out));
    out.push(')');
}

/// Proofs range over ASCII, so they say nothing of a match that is written for other text.
fn is_beyond_ascii(node: &Node) -> bool {
    let is_other = |text: &SmolStr| {
        !text.is_ascii()
            || ["\t", "\\x", "\\p", "\\P", "^ascii"]
                .iter()
                .any(|it| text.contains(it))
    };
    node.as_text().is_some_and(is_other)
        || node
            .fields()
            .iter()
            .any(|(_, inner)| is_beyond_ascii(inner))
        || node.items().iter().any(is_beyond_ascii)
}
