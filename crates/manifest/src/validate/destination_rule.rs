//! A DestinationRule's host and subsets.

use std::collections::HashSet;

use super::{Report, names};
use crate::{DestinationRule, Meta};

pub(super) fn check(rule: &DestinationRule, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    names::host(&rule.host, report);
    let mut seen = HashSet::new();
    for subset in &rule.subsets {
        let name = &subset.name;
        names::dns_label("a subset's name", name, name.span, report);
        if !seen.insert(name.as_str()) {
            report.refuse(
                name.span,
                &format!("there is already a subset named `{}`", name.value),
            );
        }
        names::labels(&subset.labels, report);
    }
    names::export_to(&rule.export_to, &meta.namespace, report);
    let abroad = rule
        .export_to
        .iter()
        .find(|entry| entry.value != "." && entry.value != meta.namespace);
    if let Some(entry) = abroad.filter(|_| rule.workload_selector.is_some()) {
        report.refuse(
            entry.span,
            "a rule with a `workloadSelector` can be exported only to its own namespace, `.`",
        );
    }
}
