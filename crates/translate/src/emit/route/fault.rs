//! Injected delays and aborts.

use manifest::{Fault, FaultAbort, FaultDelay, Text};
use xds::Node;

use super::percent::Share;
use crate::emit::connection_manager::fault_config;
use crate::emit::proto::only;

/// In the order of their numbers.
const GRPC_STATUSES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

/// A fault that has no percentage hits no request.
pub(super) fn config(fault: &Fault) -> Node {
    fault_config()
        .set_some("delay", fault.delay.as_ref().and_then(delay))
        .set_some("abort", fault.abort.as_ref().and_then(abort))
        .because(fault.span)
}

fn delay(written: &FaultDelay) -> Option<Node> {
    let share = match (&written.percentage, &written.percent) {
        (Some(percentage), _) => Share::exact(percentage),
        (_, Some(percent)) => Share::whole(percent.unsigned_abs(), percent.span),
        _ => Share::whole(0, written.span),
    };
    let delay = only("fixed_delay", written.fixed_delay.as_ref()?).set("percentage", share);
    Some(delay.because(written.span))
}

/// `None` if it names no status.
fn abort(written: &FaultAbort) -> Option<Node> {
    let status = match &written.http_status {
        Some(status) => only("http_status", status),
        None => only("grpc_status", grpc_number(written.grpc_status.as_ref()?)?),
    };
    let share = written.percentage.as_ref().map(Share::exact);
    Some(status.set_some("percentage", share).because(written.span))
}

fn grpc_number(name: &Text) -> Option<Node> {
    let mut numbered = (0_u32..).zip(GRPC_STATUSES);
    let (number, _) = numbered.find(|(_, known)| name.value == *known)?;
    Some(Node::from(number).because(name.span))
}
