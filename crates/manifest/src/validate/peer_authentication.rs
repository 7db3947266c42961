//! A PeerAuthentication's selector and ports.

use super::{Report, destination_rule, names};
use crate::{Meta, PeerAuthentication};

pub(super) fn check(policy: &PeerAuthentication, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    if let Some(selector) = &policy.selector {
        destination_rule::selector(selector, report);
    }
    let Some(ports) = &policy.port_level_mtls else {
        return;
    };
    let Some(first) = ports.iter().next() else {
        return report.refuse(
            policy.span,
            "`portLevelMtls` is empty: add a port, or remove it",
        );
    };
    if policy
        .selector
        .as_ref()
        .is_none_or(|it| it.match_labels.is_empty())
    {
        report.refuse(first.span, "`portLevelMtls` is about particular pods' ports, so the policy needs a `selector` with `matchLabels`");
    }
    for port in ports {
        if !matches!(port.key.parse::<u16>(), Ok(1..)) {
            let message = format!(
                "`{}` is not a port: use the number of the pod's own port, from 1 to 65535",
                port.key
            );
            report.refuse(port.span, &message);
        }
    }
}
