//! How several DestinationRules for one host become one.

use std::iter;

use foldhash::HashSet;
use manifest::{DestinationRule, Labels, Subset, TrafficPolicy};

use super::Rule;
use crate::ResourceId;

/// The rules of one host, namespace and audience, as the one rule that they make.
pub(crate) struct MergedRule<'a> {
    /// The oldest, which gives the whole its name.
    pub first: Rule<'a>,
    pub later: Vec<Rule<'a>>,
    /// That of the oldest to have one. Policies are never combined.
    pub policy: Option<&'a TrafficPolicy>,
    /// The first of each name.
    pub subsets: Vec<&'a Subset>,
    subset_names: HashSet<&'a str>,
}

pub(super) fn selector<'a>(rule: &Rule<'a>) -> Option<&'a Labels> {
    let spec = rule.spec;
    spec.workload_selector.as_ref().map(|it| &it.match_labels)
}

/// Its `exportTo`. A rule with a selector never leaves its namespace.
pub(super) fn audience<'a>(rule: &Rule<'a>) -> Vec<&'a str> {
    let spec = rule.spec;
    match selector(rule) {
        Some(_) => vec!["."],
        None => spec.export_to.iter().map(|name| name.as_str()).collect(),
    }
}

/// A rule joins each earlier one whose `exportTo` entries it all repeats, as they are spelt.
pub(super) fn merge<'a>(list: &mut Vec<MergedRule<'a>>, rule: &Rule<'a>) {
    let wanted = audience(rule);
    let mut stands_alone = true;
    for merged in list.iter_mut() {
        let theirs = audience(&merged.first);
        let includes_theirs = theirs.iter().all(|name| wanted.contains(name))
            && (wanted.is_empty() || !theirs.is_empty());
        let selectors = (selector(&merged.first), selector(rule));
        let for_other_pods =
            matches!(selectors, (Some(a), Some(b)) if !(a.selects(b) && b.selects(a)));
        if !includes_theirs || for_other_pods {
            stands_alone = true;
            continue;
        }
        merged.later.push(rule.clone());
        merged.take_from(rule.spec);
        // One without a selector also adds to those that have one. It then serves the other pods
        // only if its `exportTo` is wider.
        stands_alone =
            selectors.0.is_some() != selectors.1.is_some() && (theirs.len() != wanted.len());
    }
    if stands_alone {
        // Most hosts have one rule, and a first push would make room for four.
        list.reserve_exact(usize::from(list.is_empty()));
        list.push(MergedRule::new(rule));
    }
}

impl<'a> MergedRule<'a> {
    fn new(rule: &Rule<'a>) -> Self {
        let mut merged = MergedRule {
            first: rule.clone(),
            later: Vec::new(),
            policy: None,
            subsets: Vec::new(),
            subset_names: HashSet::default(),
        };
        merged.take_from(rule.spec);
        merged
    }

    fn take_from(&mut self, spec: &'a DestinationRule) {
        self.policy = self.policy.or(spec.traffic_policy.as_deref());
        for subset in &spec.subsets {
            if self.subset_names.insert(subset.name.as_str()) {
                self.subsets.push(subset);
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = &Rule<'a>> {
        iter::once(&self.first).chain(&self.later)
    }

    pub fn id(&self) -> &ResourceId {
        &self.first.id
    }

    pub fn has_selector(&self) -> bool {
        selector(&self.first).is_some()
    }

    pub fn subset(&self, name: &str) -> Option<&'a Subset> {
        (self.subsets.iter().copied()).find(|subset| subset.name.value == name)
    }
}
