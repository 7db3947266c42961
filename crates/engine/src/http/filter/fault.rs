//! The fault filter, which delays or aborts a share of requests.

use std::ops::ControlFlow;
use std::time::Duration;

use smol_str::SmolStr;
use xds::Origin;

use super::Verdict;
use crate::compile::{Compiler, Config};
use crate::http::timeouts::Timeouts;
use crate::http::{LocalReply, Stream};
use crate::matcher::Fraction;
use crate::route::{Check, Subject};
use crate::run::Run;
use crate::stats::Counter;
use crate::trace::Fault;
use crate::{Event, Flag, Purpose, Request};

const DELAY: Purpose = Purpose::named("fault delay");
const ABORT: Purpose = Purpose::named("fault abort");

/// Reads the fault that a request asks for, and names the header that may lower its percentage.
type Asked = fn(&Request) -> Option<(Fault, &'static str)>;

struct Injection {
    origin: Origin,
    fraction: Fraction,
    /// `None` if each request's headers say.
    fault: Option<Fault>,
}

impl Injection {
    fn new(config: Config<'_>, fault: Option<Fault>) -> Injection {
        Injection {
            origin: config.origin,
            fraction: Fraction::new(config.child("percentage")),
            fault,
        }
    }

    fn roll(
        &self,
        asked: Asked,
        purpose: Purpose,
        request: &Request,
        run: &mut Run<'_>,
    ) -> Option<(Fault, Origin)> {
        let mut fraction = self.fraction;
        let fault = self.fault.or_else(|| {
            let (fault, percentage) = asked(request)?;
            fraction.numerator = fraction
                .numerator
                .min(number(request, percentage).unwrap_or(u64::MAX));
            Some(fault)
        })?;
        let injected = fraction.hits(run.call.dice, purpose, 0);
        run.note(self.origin, || Event::Fault {
            fault,
            chance: fraction.chance(),
            injected,
        });
        injected.then_some((fault, self.origin))
    }
}

fn number<T: std::str::FromStr>(request: &Request, header: &str) -> Option<T> {
    request.headers.first(header)?.parse().ok()
}

fn asked_delay(request: &Request) -> Option<(Fault, &'static str)> {
    let length = Duration::from_millis(number(request, "x-envoy-fault-delay-request")?);
    Some((
        Fault::Delay(length),
        "x-envoy-fault-delay-request-percentage",
    ))
}

fn asked_abort(request: &Request) -> Option<(Fault, &'static str)> {
    let status =
        number(request, "x-envoy-fault-abort-request").filter(|status| (200..600).contains(status));
    let grpc = || {
        number(request, "x-envoy-fault-abort-grpc-request").map(|code| Fault::GrpcAbort { code })
    };
    let fault = status.map(|status| Fault::Abort { status }).or_else(grpc)?;
    Some((fault, "x-envoy-fault-abort-request-percentage"))
}

pub(crate) struct FaultPolicy {
    delay: Option<Injection>,
    abort: Option<Injection>,
    checks: Vec<Check>,
    cluster: Option<SmolStr>,
}

impl FaultPolicy {
    pub(super) fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> FaultPolicy {
        cx.gaps_in(config, config.full_type_name(), &[]);
        let delay = |delay: Config<'_>| {
            Injection::new(delay, delay.duration("fixed_delay").map(Fault::Delay))
        };
        let abort = |abort: Config<'_>| {
            if abort
                .int("http_status")
                .is_some_and(|status| !(200..600).contains(&status))
            {
                cx.reject(
                    abort.origin_of("http_status"),
                    "an abort's status must be from 200 to 599",
                );
            }
            let grpc = abort
                .number("grpc_status")
                .map(|code| Fault::GrpcAbort { code });
            Injection::new(
                abort,
                abort
                    .number("http_status")
                    .map(|status| Fault::Abort { status })
                    .or(grpc),
            )
        };
        FaultPolicy {
            delay: config.child("delay").map(delay),
            abort: config.child("abort").map(abort),
            checks: Check::headers(config, "headers", cx),
            cluster: config.string("upstream_cluster"),
        }
    }

    fn applies(&self, stream: &Stream<'_>, run: &Run<'_>) -> bool {
        let target = stream.routed().and_then(|routed| routed.target);
        let goes_to = |name: &SmolStr| {
            target.is_some_and(|target| target.cluster.name(&stream.request) == *name)
        };
        (self.delay.is_some() || self.abort.is_some())
            && self.cluster.as_ref().is_none_or(goes_to)
            && Subject::new(&stream.request, run.call.dice, false).passes(&self.checks)
    }

    pub(super) fn run(&self, stream: &Stream<'_>, run: &mut Run<'_>) -> Verdict {
        if !self.applies(stream, run) {
            return ControlFlow::Continue(());
        }
        let (request, stats) = (&stream.request, &stream.manager.stats);
        let delay = self
            .delay
            .as_ref()
            .and_then(|delay| delay.roll(asked_delay, DELAY, request, run));
        if let Some((Fault::Delay(length), _)) = delay {
            stats.count(Counter::Delays);
            run.log.flags.raise(Flag::DelayInjected);
            // The route's timeout has not started yet.
            if let Err(cutoff) = Timeouts::before_router(stream).wait(length, run) {
                return ControlFlow::Break(cutoff.reply(stream, run));
            }
        }
        let abort = self
            .abort
            .as_ref()
            .and_then(|abort| abort.roll(asked_abort, ABORT, request, run));
        let (status, grpc_status, origin) = match abort {
            Some((Fault::Abort { status }, origin)) => (status, None, origin),
            Some((Fault::GrpcAbort { code }, origin)) => (200, Some(code), origin),
            _ => return ControlFlow::Continue(()),
        };
        stats.count(Counter::Aborts);
        run.log.flags.raise(Flag::FaultInjected);
        let mut reply =
            LocalReply::new(status, "fault_filter_abort", origin).body("fault filter abort");
        reply.grpc_status = grpc_status;
        ControlFlow::Break(Some(reply.send(stream, run)))
    }
}
