//! The conditions on a request's sender, which istiod settles so that no route shows them.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use manifest::{HttpMatch, Kind, Resource};
use smol_str::SmolStr;
use source::Span;

use super::rules::Rule;

/// A label and its value. The namespace stands under an empty name.
pub(super) type Wish = Vec<(SmolStr, SmolStr)>;

#[derive(Default)]
pub(super) struct Senders {
    by_match: HashMap<Span, Wish>,
    /// The names of the delegates that are handed only some senders' requests.
    choosy_delegates: HashSet<SmolStr>,
}

impl Senders {
    pub fn new(resources: &[Rc<Resource>]) -> Senders {
        let mut senders = Senders::default();
        for resource in resources {
            let Kind::VirtualService(spec) = &resource.kind else {
                continue;
            };
            for rule in &spec.http {
                for condition in &rule.matches {
                    let wish = wish(condition);
                    if !wish.is_empty() {
                        senders.by_match.insert(condition.span, wish);
                        let delegate = rule.delegate.as_ref().and_then(|it| it.name.as_deref());
                        senders.choosy_delegates.extend(delegate.cloned());
                    }
                }
            }
        }
        senders
    }

    /// Whether every sender that gets the route of `rule` gets that of `other` too.
    pub fn implies(&self, rule: &Rule, other: &Rule) -> bool {
        let wish = |rule: &Rule| {
            let wish = rule.condition.and_then(|span| self.by_match.get(&span));
            wish.map_or(&[][..], Vec::as_slice)
        };
        let foreign = other
            .resource
            .as_ref()
            .filter(|_| other.resource != rule.resource);
        wish(other).iter().all(|it| wish(rule).contains(it))
            && !foreign.is_some_and(|it| self.choosy_delegates.contains(&it.name))
    }
}

pub(super) fn wish(condition: &HttpMatch) -> Wish {
    let mut wish = Wish::new();
    // Naming gateways makes istiod ignore the rest.
    if condition.gateways.is_empty() {
        for label in condition.source_labels.iter() {
            wish.push((label.key.clone(), label.value.value.clone()));
        }
        let namespace = condition
            .source_namespace
            .as_deref()
            .filter(|it| !it.is_empty());
        wish.extend(namespace.map(|it| (SmolStr::default(), it.clone())));
    }
    wish
}
