//! Everywhere that a VirtualService sends traffic.

use manifest::{Destination, HttpRoute, VirtualService};
use source::Spanned;

/// What a destination gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Traffic {
    Requests,
    /// It is in a `tcp` or `tls` rule.
    Connections,
    Copies,
    /// It is one of several, and has no weight.
    Nothing,
}

pub fn destinations(spec: &VirtualService) -> impl Iterator<Item = (&Destination, Traffic)> {
    (spec.http.iter().flat_map(http_destinations)).chain(stream_destinations(spec))
}

pub fn http_destinations(rule: &HttpRoute) -> impl Iterator<Item = (&Destination, Traffic)> {
    let routed = rule.route.iter().map(|one| {
        (
            &one.destination,
            Traffic::Requests.if_weighted(&one.weight, rule.route.len()),
        )
    });
    let listed = rule.mirrors.iter().map(|mirror| &mirror.destination);
    let mirrors = rule.mirror.iter().chain(listed);
    routed.chain(mirrors.map(|mirror| (mirror, Traffic::Copies)))
}

/// Those of the `tcp` and `tls` rules.
pub fn stream_destinations(spec: &VirtualService) -> impl Iterator<Item = (&Destination, Traffic)> {
    let tcp = spec.tcp.iter().map(|rule| &rule.route);
    let mut found = Vec::new();
    for split in tcp.chain(spec.tls.iter().map(|rule| &rule.route)) {
        for one in split {
            found.push((
                &one.destination,
                Traffic::Connections.if_weighted(&one.weight, split.len()),
            ));
        }
    }
    found.into_iter()
}

impl Traffic {
    fn if_weighted(self, weight: &Option<Spanned<i32>>, destinations: usize) -> Traffic {
        let weighted = weight.as_ref().is_some_and(|weight| weight.value > 0);
        if weighted || destinations == 1 {
            self
        } else {
            Traffic::Nothing
        }
    }
}
