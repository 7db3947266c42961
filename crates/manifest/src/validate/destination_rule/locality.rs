//! Locality load balancing: shares and failover.

use source::Span;

use super::WEBHOOK_WARNING;
use crate::validate::Report;
use crate::{LocalitySetting, LocalityShares, RegionFailover, Text, TrafficPolicy};

const LOCALITY_LABELS: [&str; 3] = [
    "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone",
    "topology.istio.io/subzone",
];

pub(in crate::validate) fn check(setting: &LocalitySetting, report: &mut Report) {
    let mut sources = Vec::new();
    for entry in &setting.distribute {
        let span = entry.from.as_ref().map_or(entry.span, |from| from.span);
        pattern(text(&entry.from), span, &mut sources, report);
        shares(entry, report);
    }
    for entry in &setting.failover {
        failover(entry, report);
    }
    let Some(first) = setting.failover.first() else {
        return;
    };
    if !setting.distribute.is_empty() {
        report.refuse(first.span, "use `distribute` or `failover`, but not both");
    }
    for label in &setting.failover_priority {
        if LOCALITY_LABELS.contains(&label.as_str()) {
            let message = "`failover` already ranks by locality, so `failoverPriority` cannot list this label beside it";
            report.refuse(label.span, message);
        }
    }
}

/// For a rule's own policy only, since a subset's may inherit its outlier detection.
pub(super) fn needs_outlier_detection(policy: &TrafficPolicy, report: &mut Report) {
    let setting = (policy.load_balancer.as_ref()).and_then(|balancer| balancer.locality.as_ref());
    if let Some(setting) = setting
        && policy.outlier_detection.is_none()
        && !(setting.failover.is_empty() && setting.failover_priority.is_empty())
    {
        let message = "failover does nothing without `outlierDetection`, which tells Envoy when a locality has failed";
        report.warn(WEBHOOK_WARNING, setting.span, message);
    }
}

fn text(field: &Option<Text>) -> &str {
    field.as_ref().map_or("", |text| text.as_str())
}

fn shares(entry: &LocalityShares, report: &mut Report) {
    let mut targets = Vec::new();
    let mut total = 0;
    for share in &entry.to {
        pattern(&share.key, share.span, &mut targets, report);
        report.range("a locality's share", &share.value, 1..=100);
        total += u64::from(share.value.value);
    }
    if total != 100 {
        let message = format!("the shares in `to` must add up to 100, but they make {total}");
        report.refuse(entry.span, &message);
    }
}

fn pattern<'a>(written: &'a str, span: Span, earlier: &mut Vec<&'a str>, report: &mut Report) {
    let mistake = if written.find('*').is_some_and(|at| at + 1 < written.len()) {
        "may have a `*` only at its end".to_owned()
    } else if written.splitn(3, '/').any(str::is_empty) {
        "must be `region`, `region/zone` or `region/zone/subzone`, with no part empty".to_owned()
    } else if let Some(other) = earlier.iter().find(|other| clashes(other, written)) {
        format!("overlaps `{other}`")
    } else {
        return earlier.push(written);
    };
    report.refuse(span, &format!("the locality `{written}` {mistake}"));
}

/// Istio takes a `*` for a wildcard only in the earlier of the two.
fn clashes(earlier: &str, later: &str) -> bool {
    let mut parts = earlier.splitn(3, '/').zip(later.splitn(3, '/'));
    parts.all(|(one, other)| one == "*" || one == other)
}

fn failover(entry: &RegionFailover, report: &mut Report) {
    if text(&entry.from) == text(&entry.to) {
        report.refuse(entry.span, "`from` and `to` must be different regions");
    }
    for region in entry.from.iter().chain(&entry.to) {
        if region.contains(['/', '*']) {
            let message =
                "failover is between whole regions: write the region alone, with no `/` or `*`";
            report.refuse(region.span, message);
        }
    }
}
