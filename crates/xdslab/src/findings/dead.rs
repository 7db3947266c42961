//! A rule, or an item of its `match`, that no request reaches on any proxy that gets it.

use analyze::proof::{Prover, Reach};
use foldhash::{HashMap, HashSet};
use source::{Diagnostic, DocumentId, Fix, Level, Order, Span};
use translate::{Fate, Outcome, Part, Reason, move_above};

use super::rules::Rule;
use super::senders::Senders;
use super::{Case, Finding, STEPS_PER_REQUEST};
use crate::explain::words::listed;
use crate::{Lab, Request};

const DEAD_RULE: &str = "IST0130";
const DEAD_MATCH: &str = "IST0131";

#[derive(Default)]
pub(super) struct Ledger {
    /// For each rule, an entry for each of its matches.
    rules: Vec<Vec<Entry>>,
    places: HashMap<(Span, usize), usize>,
    /// The matches that some proxy got.
    seen: HashSet<Span>,
    /// The matches that some proxy was not sent, as they are for another, with their rules.
    withheld: HashSet<((Span, usize), Span)>,
    withheld_in_order: Vec<((Span, usize), Span)>,
}

struct Entry {
    rule: Rule,
    /// What takes its requests. `None` once it may be live somewhere.
    covers: Option<Vec<Rule>>,
    witness: Option<Box<Request>>,
}

impl Ledger {
    pub fn has(&self, condition: Span) -> bool {
        self.seen.contains(&condition)
    }

    pub fn note_withheld(&mut self, fates: &[Fate]) {
        for fate in fates {
            if let (Part::Match { rule, .. }, Outcome::LeftOut(reason)) =
                (&fate.part, &fate.outcome)
                && !matches!(reason, Reason::AfterCatchAll { .. })
            {
                let key = ((fate.resource.span, *rule), fate.span);
                if self.withheld.insert(key) {
                    self.withheld_in_order.push(key);
                }
            }
        }
    }

    pub fn record(&mut self, case: Case, senders: &Senders, prover: &mut Prover) {
        for (index, reach) in case.proof.routes.iter().enumerate() {
            let Some(rule) = case.rule(index) else {
                continue;
            };
            let entry = self.entry(rule);
            let (Some(known), Reach::Dead { by, example }) = (&mut entry.covers, reach) else {
                entry.covers = None;
                continue;
            };
            let Some(covers) = for_every_sender(case, (index, &entry.rule), by, senders, prover)
            else {
                entry.covers = None;
                continue;
            };
            known.extend(covers);
            if let (None, Some((example, taker))) = (&entry.witness, example) {
                prover.budget.spend(STEPS_PER_REQUEST);
                entry.witness = case.confirm(example, Some(*taker)).map(Box::new);
            }
        }
    }

    fn entry(&mut self, rule: Rule) -> &mut Entry {
        self.seen.extend(rule.condition);
        let place = *self.places.entry(rule.id).or_insert(self.rules.len());
        if place == self.rules.len() {
            self.rules.push(Vec::with_capacity(1));
        }
        let entries = &mut self.rules[place];
        let known = entries
            .iter()
            .position(|it| it.rule.condition == rule.condition);
        let place = known.unwrap_or(entries.len());
        if known.is_none() {
            entries.push(Entry {
                rule,
                covers: Some(Vec::new()),
                witness: None,
            });
        }
        &mut entries[place]
    }

    pub fn findings(&self, lab: &Lab) -> Vec<Finding> {
        // A match for a sender that the input lacks may keep its rule alive.
        let unseen = self
            .withheld_in_order
            .iter()
            .filter(|(_, span)| !self.has(*span));
        let in_doubt: HashSet<_> = unseen.map(|(rule, _)| *rule).collect();
        let told = Told::new(lab);
        let mut found = Vec::new();
        for entries in &self.rules {
            let dead = Vec::from_iter(entries.iter().filter(|it| it.covers.is_some()));
            let Some(Entry { rule, .. }) = dead.first() else {
                continue;
            };
            let is_dead = dead.len() == entries.len() && !in_doubt.contains(&rule.id);
            if is_dead || told.within(DEAD_RULE, rule.span).is_some() {
                found.push(told.merge(dead_rule(rule, &dead, lab), rule.span));
                continue;
            }
            for entry in &dead {
                // A delegate's rule can have its match from the rule that delegates.
                let own = entry
                    .rule
                    .condition
                    .filter(|it| entry.rule.span.contains(*it));
                found.extend(own.map(|span| told.merge(dead_match(entry, span, lab), span)));
            }
        }
        found
    }
}

/// What plain checks have found, by document.
struct Told<'a>(HashMap<DocumentId, Vec<&'a Diagnostic>>);

impl<'a> Told<'a> {
    fn new(lab: &'a Lab) -> Self {
        let mut told = HashMap::<_, Vec<_>>::default();
        for it in lab
            .network
            .mesh()
            .diagnostics()
            .iter()
            .chain(lab.istioctl_findings())
        {
            told.entry(it.span.document).or_default().push(it);
        }
        Told(told)
    }

    fn within(&self, code: &str, span: Span) -> Option<Span> {
        let mut near = self.0.get(&span.document)?.iter();
        Some(
            near.find(|it| it.code == code && span.contains(it.span))?
                .span,
        )
    }

    fn merge(&self, mut finding: Finding, whole: Span) -> Finding {
        if let Some(span) = self.within(finding.diagnostic.code, whole) {
            (finding.diagnostic.span, finding.is_echo) = (span, true);
        }
        finding
    }
}

/// The rules that cover a dead route, unless it takes one that some of its senders are not sent.
fn for_every_sender(
    case: Case,
    (index, rule): (usize, &Rule),
    by: &[usize],
    senders: &Senders,
    prover: &mut Prover,
) -> Option<Vec<Rule>> {
    let is_sure = |other: &usize| {
        case.rule(*other)
            .is_some_and(|it| senders.implies(rule, &it))
    };
    if by.iter().all(is_sure) {
        return by.iter().map(|other| case.rule(*other)).collect();
    }
    let kept = Vec::from_iter((0..index).filter(is_sure).chain([index]));
    let routes = Vec::from_iter(kept.iter().map(|it| case.site.routes()[*it].clone()));
    match prover
        .prove(&routes, &case.site.domains(), case.site.authority())
        .routes
        .last()?
    {
        Reach::Dead { by, .. } => by.iter().map(|other| case.rule(kept[*other])).collect(),
        _ => None,
    }
}

fn dead_rule(rule: &Rule, entries: &[&Entry], lab: &Lab) -> Finding {
    let covers = entries.iter().flat_map(|it| it.covers.iter().flatten());
    let covers = Vec::from_iter(covers.filter(|it| it.id != rule.id));
    let fix = move_up(rule, &covers);
    let message = format!(
        "{} gets no traffic: {}",
        rule.label,
        cause(rule, covers, lab)
    );
    Finding {
        diagnostic: Diagnostic::new(Level::Warning, DEAD_RULE, rule.mark, message).with_fix(fix),
        witness: entries.iter().find_map(|it| it.witness.as_deref().cloned()),
        is_echo: false,
    }
}

/// Only where the order as written decides, which it does not for the Gateway API.
fn move_up(rule: &Rule, covers: &[&Rule]) -> Option<Fix> {
    let first = covers.iter().min_by_key(|it| it.span)?;
    let is_ordered = (rule.resource.as_ref()).is_none_or(|it| it.kind == "VirtualService");
    (is_ordered && covers.iter().all(|it| it.resource == rule.resource))
        .then(|| move_above(rule.span, &first.label, first.span))
}

fn dead_match(
    Entry {
        rule,
        covers,
        witness,
    }: &Entry,
    span: Span,
    lab: &Lab,
) -> Finding {
    let cause = cause(rule, covers.iter().flatten().collect(), lab);
    let message = format!("this match of {} brings it no traffic: {cause}", rule.label);
    Finding {
        diagnostic: Diagnostic::new(Level::Info, DEAD_MATCH, span, message),
        witness: witness.as_deref().cloned(),
        is_echo: false,
    }
}

/// For a route that is dead in this virtual host: what takes its requests in brief, and why in full.
pub(crate) fn shadow(case: Case, route: usize) -> Option<(String, String)> {
    let Reach::Dead { by, .. } = case.proof.routes.get(route)? else {
        return None;
    };
    let numbers = Vec::from_iter(by.iter().map(|it| (it + 1).to_string()));
    let brief = match numbers.len() {
        0 => "no request matches it".to_owned(),
        1 => format!("shadowed by route {}", listed(&numbers)),
        _ => format!("shadowed by routes {}", listed(&numbers)),
    };
    let covers: Option<Vec<Rule>> = by.iter().map(|it| case.rule(*it)).collect();
    let cause = cause(&case.rule(route)?, covers?.iter().collect(), case.lab);
    Some((brief, format!("No request reaches it: {cause}.")))
}

fn cause(rule: &Rule, mut covers: Vec<&Rule>, lab: &Lab) -> String {
    covers.order_by_key(|it| (lab.input.sources.locate(it.id.0), it.id.1));
    covers.dedup_by_key(|it| it.id);
    let name = |cover: &&Rule| match cover.id == rule.id {
        true => "another of the rule's matches".to_owned(),
        false => cover.seen_from(rule, lab),
    };
    match Vec::from_iter(covers.iter().map(name)).as_slice() {
        [] => "no request to this host can meet all of its conditions".to_owned(),
        [one] => format!("{one} is tried first and takes every request that it matches"),
        all => format!(
            "{} are tried first and between them take every request that it matches",
            listed(all)
        ),
    }
}
