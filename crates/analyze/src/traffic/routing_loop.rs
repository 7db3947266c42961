//! Gateways send to gateways, so a request may come round again. That is often meant, with a
//! rewrite or another port, so these are only suspicions until a request bears them out.

use source::{Diagnostic, Level};
use translate::survey::Leg;

use super::{Findings, Trial};

pub const ROUTING_LOOP: &str = "routing-loop";

pub(super) fn check(legs: &[Leg], found: &mut Findings) {
    let inward: Vec<_> = legs.iter().filter(|leg| ends_at_gateway(leg)).collect();
    if !inward.iter().any(|leg| leg.caller.is_gateway()) {
        return;
    }
    // Sidecars first: an egress gateway may take no request from outside the mesh.
    for from_gateway in [false, true] {
        for leg in inward
            .iter()
            .filter(|it| it.caller.is_gateway() == from_gateway)
        {
            let Some(written) = leg.written else { continue };
            let message = format!(
                "requests sent to {} go round in a loop and reach no app: a gateway's rules send them back to a gateway that they have passed",
                leg.service.name
            );
            let span = written.destination.host.span;
            let diagnostic = Diagnostic::new(Level::Error, ROUTING_LOOP, span, message);
            found.add(diagnostic, Trial::along(leg));
        }
    }
}

fn ends_at_gateway(leg: &Leg) -> bool {
    let mut callees = leg.end.iter().flatten();
    callees.any(|it| it.endpoint.pod.as_ref().is_some_and(|pod| pod.is_gateway()))
}
