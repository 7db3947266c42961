//! Injected delays and aborts.

use manifest::{Fault, FaultAbort, FaultDelay, Text};
use xds::{Message, Node};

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
        .set_some("abort", fault.abort.as_ref().map(abort))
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

fn abort(written: &FaultAbort) -> Node {
    let grpc_status = written.grpc_status.as_ref().and_then(grpc_number);
    Message::new()
        .set_some("http_status", written.http_status.as_ref())
        .set_some("grpc_status", grpc_status)
        .set_some("percentage", written.percentage.as_ref().map(Share::exact))
        .because(written.span)
}

fn grpc_number(name: &Text) -> Option<Node> {
    let mut numbered = (0_u32..).zip(GRPC_STATUSES);
    let (number, _) = numbered.find(|(_, known)| name.value == *known)?;
    Some(Node::from(number).because(name.span))
}
