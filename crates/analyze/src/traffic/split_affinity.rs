//! Weights choose among subsets at random, before the hash chooses a pod within one.

use source::{Diagnostic, Level};
use translate::survey::Leg;

use super::{Findings, Trial};

pub(super) fn check(legs: &[Leg], found: &mut Findings) {
    for leg in legs.iter().filter(|leg| leg.hash.is_some()) {
        let Some(written) = leg.written else {
            continue;
        };
        let weights = written
            .rule
            .route
            .iter()
            .filter_map(|it| it.weight.as_ref());
        let mut weights = weights.filter(|weight| weight.value > 0);
        if let (Some(first), Some(_)) = (weights.next(), weights.next()) {
            let message = format!(
                "each request rolls these weights anew, before the `consistentHash` of {} picks a pod, so one user's requests go back and forth between the destinations",
                leg.service.name
            );
            let diagnostic = Diagnostic::new(Level::Warning, "split-affinity", first.span, message);
            found.add(diagnostic, Trial::along(leg));
        }
    }
}
