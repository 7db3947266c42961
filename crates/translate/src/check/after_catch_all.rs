//! A rule follows one that takes every request from every sender, so no proxy is ever sent it.

use manifest::{HttpMatch, HttpRoute};
use source::{Diagnostic, Edit, Fix, Level, Span};

use crate::Mesh;
use crate::plan::{catches_all, rule_label};

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    for routing in mesh.virtual_services() {
        let mut rules = routing.spec.http.iter().enumerate();
        let Some((index, catch_all)) = rules.find(|(_, rule)| takes_everything(rule)) else {
            continue;
        };
        let before = catch_all.span;
        let catch_all = rule_label(index, catch_all);
        found.extend(rules.map(|(index, rule)| {
            let message = format!(
                "{} gets no traffic: {catch_all} comes first and matches every request",
                rule_label(index, rule)
            );
            let span = rule.name.as_ref().map_or(rule.span, |name| name.span);
            // One catch-all would only take the place of the other.
            let fix = (!takes_everything(rule)).then(|| move_above(rule.span, &catch_all, before));
            Diagnostic::new(Level::Warning, "IST0130", span, message).with_fix(fix)
        }));
    }
}

/// The fix for a rule that gets no traffic: `label` and `before` are of the first that takes it.
pub fn move_above(item: Span, label: &str, before: Span) -> Fix {
    Fix::new(
        format!("Move it above {label}"),
        Edit::MoveItem { item, before },
    )
}

pub(crate) fn takes_everything(rule: &HttpRoute) -> bool {
    if rule.delegate.is_some() {
        return false;
    }
    let mut conditions = rule.matches.iter();
    rule.matches.is_empty() || conditions.any(|one| catches_all(one) && is_for_everyone(one))
}

fn is_for_everyone(condition: &HttpMatch) -> bool {
    condition.port.is_none()
        && condition.gateways.is_empty()
        && condition.source_labels.is_empty()
        && condition.source_namespace.is_none()
}
