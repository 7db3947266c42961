//! Which proxy on the way made a request fail, where the others only passed the failure on.

use engine::trace::Handshake;
use engine::{Event, Flag, Handled, Step};
use sim::Journey;

/// `None` if the failure is the app's own, or came before any proxy.
pub(super) fn of(journey: &Journey) -> Option<usize> {
    let mut found = None;
    for (index, hop) in journey.hops.iter().enumerate() {
        if gave_up(&hop.handled) {
            found = Some(index);
            // A proxy that lost its upstream only reports what the next one did, if that one acted.
            let lost = [Flag::ConnectionFailure, Flag::ConnectionTermination];
            if !lost.iter().any(|it| hop.handled.log.flags.contains(*it)) {
                break;
            }
        }
    }
    found
}

fn gave_up(Handled { log, trace, .. }: &Handled) -> bool {
    match log.details.as_deref() {
        Some("via_upstream" | "downstream_remote_disconnect") => false,
        Some(_) => true,
        None => !log.flags.is_empty() || trace.iter().any(closes),
    }
}

/// These end a connection and leave no mark in the log.
fn closes(step: &Step) -> bool {
    match &step.event {
        Event::Handshake { result } => !matches!(result, Handshake::Done { .. }),
        Event::Access(decided) => decided.denied && !decided.shadow,
        Event::NoListener { .. } => true,
        _ => false,
    }
}
