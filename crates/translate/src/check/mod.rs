//! Mistakes that a cluster accepts but that break traffic, whichever proxy sends it.

mod after_catch_all;
mod empty_subset;
mod missing_destination;

use manifest::{Destination, VirtualService};
use source::Diagnostic;

use crate::Mesh;

pub(crate) fn all(mesh: &Mesh) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    missing_destination::check(mesh, &mut found);
    after_catch_all::check(mesh, &mut found);
    empty_subset::check(mesh, &mut found);
    found
}

/// What a destination gets.
#[derive(Clone, Copy, PartialEq)]
enum Traffic {
    Requests,
    Copies,
    /// It is one of several, and has no weight.
    Nothing,
}

fn destinations(spec: &VirtualService) -> impl Iterator<Item = (&Destination, Traffic)> {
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
