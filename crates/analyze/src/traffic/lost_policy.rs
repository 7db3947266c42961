//! DestinationRules for one host pool their subsets, but only the first `trafficPolicy` counts.

use source::{Diagnostic, Level};
use translate::survey::{LostPolicy, Survey};

use super::Findings;

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for LostPolicy {
        policy,
        host,
        winner,
    } in survey.lost_policies()
    {
        let message = format!(
            "requests to {host} follow none of this `trafficPolicy`: {winner} has one too and comes first, and Istio never merges the two"
        );
        found.add(
            Diagnostic::new(Level::Warning, "lost-policy", policy.span, message),
            None,
        );
    }
}
