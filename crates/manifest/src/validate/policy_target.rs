//! What a security policy is for: pods by their labels, or resources by name.

use super::gateway_tls::DOUBTFUL;
use super::{Report, filled};
use crate::{PolicyTarget, WorkloadSelector};

const GATEWAY_API: &str = "gateway.networking.k8s.io";

pub(super) fn selector(selector: &WorkloadSelector, report: &mut Report) {
    if selector.match_labels.is_empty() {
        report.warn(
            DOUBTFUL,
            selector.span,
            "this selector has no `matchLabels`, so it selects every pod",
        );
    }
    for label in &selector.match_labels {
        if label.key.contains('*') || label.value.contains('*') {
            report.refuse(
                label.span,
                "a selector takes no `*`: write the label exactly, or leave it out to select all",
            );
        } else if label.key.is_empty() {
            report.refuse(label.span, "a label needs a key");
        } else if label.value.chars().count() > 63 {
            report.refuse(label.span, "a label's value has at most 63 characters");
        }
    }
}

pub(super) fn reference(target: &PolicyTarget, report: &mut Report) {
    if !(1..=253).contains(&target.name.chars().count()) {
        report.refuse(
            target.name.span,
            "a target's `name` has from 1 to 253 characters",
        );
    }
    if let Some(namespace) = filled(&target.namespace) {
        report.refuse(
            namespace.span,
            "a target is always in the policy's own namespace, so remove `namespace`",
        );
    }
    let kind = &target.kind;
    let wanted = match kind.as_str() {
        "Service" => "core",
        "ServiceEntry" => "networking.istio.io",
        "Gateway" | "GatewayClass" => GATEWAY_API,
        other => {
            let known = "Gateway GatewayClass Service ServiceEntry";
            return report.word("a kind that a policy can target", other, kind.span, known);
        }
    };
    let group = filled(&target.group);
    if group.map_or("core", |group| group.as_str()) != wanted {
        let message = format!("to target a {}, write `group: {wanted}`", kind.value);
        report.refuse(group.unwrap_or(kind).span, &message);
    }
}
