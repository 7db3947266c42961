//! IST0002: a field that is on its way out.

use manifest::Kind;
use source::Level;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mut note = |span, message| found.add(Level::Info, "IST0002", span, message);
    for (_, spec) in &survey.routings {
        for delay in spec
            .http
            .iter()
            .filter_map(|it| it.fault.as_ref()?.delay.as_ref())
        {
            let Some(percent) = &delay.percent else {
                continue;
            };
            note(
                percent.span,
                match delay.percentage {
                    Some(_) => "`percent` is deprecated, and ignored here: `percentage` decides",
                    None => "`percent` still works, but is deprecated in favour of `percentage`",
                },
            );
        }
    }
    for resource in &survey.written {
        let Kind::Sidecar(spec) = &resource.kind else {
            continue;
        };
        let policy = spec.outbound_traffic_policy.as_ref();
        if let Some(relay) = policy.and_then(|it| it.egress_proxy.as_ref()) {
            note(
                relay.span,
                "`egressProxy` is deprecated; istioctl calls it ignored, but under ALLOW_ANY it still gets the traffic for unknown hosts",
            );
        }
    }
}
