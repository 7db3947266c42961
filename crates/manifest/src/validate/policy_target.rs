//! The resources that a security policy names as its targets.

use super::{Report, filled};
use crate::PolicyTarget;

const GATEWAY_API: &str = "gateway.networking.k8s.io";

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
