//! Everywhere that a VirtualService sends traffic.

use manifest::{Destination, VirtualService};

/// What a destination gets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Traffic {
    Requests,
    Copies,
    /// It is one of several, and has no weight.
    Nothing,
}

pub(crate) fn destinations(spec: &VirtualService) -> impl Iterator<Item = (&Destination, Traffic)> {
    spec.http.iter().flat_map(|rule| {
        let routed = rule.route.iter().map(|one| {
            let weighted = one.weight.as_ref().is_some_and(|weight| weight.value > 0);
            if weighted || rule.route.len() == 1 {
                (&one.destination, Traffic::Requests)
            } else {
                (&one.destination, Traffic::Nothing)
            }
        });
        let listed = rule.mirrors.iter().map(|mirror| &mirror.destination);
        let mirrors = rule.mirror.iter().chain(listed);
        routed.chain(mirrors.map(|mirror| (mirror, Traffic::Copies)))
    })
}
