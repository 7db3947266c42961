//! A DestinationRule's host, subsets and audience.

mod balancer;
pub(super) mod locality;
mod policy;
pub(super) mod pool;
mod tls;

use foldhash::HashSet;
use source::Spanned;

use super::{Report, names};
use crate::{DestinationRule, Meta, WorkloadSelector};

/// Istio's code for what its webhook lets through with a warning.
pub(super) const WEBHOOK_WARNING: &str = "IST0133";

pub(super) fn check(rule: &DestinationRule, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    names::host(&rule.host, report);
    if let Some(written) = &rule.traffic_policy {
        policy::check(written, &meta.namespace, report);
        locality::needs_outlier_detection(written, report);
    }
    let mut seen = HashSet::default();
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
        if let Some(written) = &subset.traffic_policy {
            policy::check(written, &meta.namespace, report);
        }
    }
    if let Some(written) = &rule.workload_selector {
        selector(written, report);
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

pub(super) fn selector(selector: &WorkloadSelector, report: &mut Report) {
    if selector.match_labels.is_empty() {
        let message = "this selector has no labels, so it picks every pod in the namespace";
        report.warn(WEBHOOK_WARNING, selector.span, message);
    }
    for label in &selector.match_labels {
        let mistake = if label.key.is_empty() {
            "a selector's label needs a key"
        } else if label.key.contains('*') || label.value.contains('*') {
            "a selector matches labels exactly, and takes no `*`"
        } else if label.value.chars().count() > 63 {
            "a label's value can have up to 63 characters"
        } else {
            continue;
        };
        report.refuse(label.span, mistake);
    }
}

/// To Istio, zero and `false` are the same as none.
fn nonzero<T: Default + PartialEq>(field: &Option<Spanned<T>>) -> Option<&Spanned<T>> {
    field.as_ref().filter(|field| field.value != T::default())
}
