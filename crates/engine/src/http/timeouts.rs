//! The time limits on a request, and which of them runs out first.

use std::time::Duration;

use super::{LocalReply, Stream};
use crate::compile::Limit;
use crate::route::{Action, Forward, RetryPolicy};
use crate::run::Run;
use crate::{Event, Flag, Request, Response};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The client's own deadline.
    Client,
    Route,
    PerTry,
    Idle,
    MaxDuration,
}

#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    pub kind: Kind,
    pub at: Duration,
    limit: Option<Limit>,
    /// The status to answer with.
    status: u16,
}

impl Cutoff {
    fn new(kind: Kind, from: Duration, limit: Limit, status: u16) -> Option<Cutoff> {
        let at = from.saturating_add(limit.length);
        (!limit.length.is_zero()).then_some(Cutoff {
            kind,
            at,
            limit: Some(limit),
            status,
        })
    }

    pub fn note(self, run: &mut Run<'_>) {
        if let Some(Limit { length, origin }) = self.limit {
            run.note(origin, || Event::Timeout {
                limit: length,
                per_try: self.kind == Kind::PerTry,
            });
        }
    }

    /// The answer to a request that ends here; `None` if the client has left.
    pub fn reply(self, stream: &Stream<'_>, run: &mut Run<'_>) -> Option<Response> {
        let waited = if self.status == 204 {
            ""
        } else {
            "upstream request timeout"
        };
        let (flag, details, body) = match self.kind {
            Kind::Client => return None,
            Kind::Route => (Some(Flag::UpstreamTimeout), "response_timeout", waited),
            Kind::PerTry => (
                Some(Flag::UpstreamTimeout),
                "upstream_per_try_timeout",
                waited,
            ),
            Kind::Idle => (
                Some(Flag::StreamIdle),
                "stream_idle_timeout",
                "stream timeout",
            ),
            Kind::MaxDuration => (None, "max_duration_timeout", "downstream duration timeout"),
        };
        flag.into_iter().for_each(|flag| run.log.flags.raise(flag));
        Some(
            LocalReply::new(self.status, details, self.limit?.origin)
                .body(body)
                .send(stream, run),
        )
    }
}

pub(super) struct Timeouts {
    route: Option<Cutoff>,
    idle: Option<Cutoff>,
    max_duration: Option<Cutoff>,
    per_try: Option<Limit>,
    status: u16,
}

impl Timeouts {
    /// The limits that run from the request's arrival.
    pub fn before_router(stream: &Stream<'_>) -> Timeouts {
        let forward = stream
            .routed()
            .and_then(|routed| match &routed.route.action {
                Action::Forward(forward) => Some(forward),
                _ => None,
            });
        let idle = forward
            .and_then(|forward| forward.idle_timeout)
            .unwrap_or(stream.manager.idle_timeout);
        let longest = forward
            .and_then(|forward| forward.max_duration)
            .or(stream.manager.max_duration);
        Timeouts {
            route: None,
            idle: Cutoff::new(Kind::Idle, stream.started, idle, 504),
            max_duration: longest
                .and_then(|limit| Cutoff::new(Kind::MaxDuration, stream.started, limit, 504)),
            per_try: None,
            status: 504,
        }
    }

    /// Adds the router's limits, from `now`. Timeout headers override them, and are used up.
    pub fn start(
        stream: &mut Stream<'_>,
        forward: &Forward,
        retry: &RetryPolicy,
        now: Duration,
    ) -> Timeouts {
        let mut overall = forward.timeout;
        if let Some(most) = forward
            .max_grpc_timeout
            .filter(|_| stream.request.is_grpc())
        {
            let limits = [grpc_timeout(&stream.request).unwrap_or_default(), most];
            overall.length = limits
                .into_iter()
                .filter(|limit| !limit.is_zero())
                .min()
                .unwrap_or_default();
        }
        let headers = &mut stream.request.headers;
        let mut asked = |name| {
            let length = Duration::from_millis(headers.take(name)?.parse().ok()?);
            Some(Limit {
                length,
                origin: forward.timeout.origin,
            })
        };
        let overall = asked("x-envoy-upstream-rq-timeout-ms").unwrap_or(overall);
        let per_try = asked("x-envoy-upstream-rq-per-try-timeout-ms").or(retry.per_try_timeout);
        let status = headers
            .take("x-envoy-upstream-rq-timeout-alt-response")
            .map_or(504, |_| 204);
        let shorter = |limit: &Limit| {
            !limit.length.is_zero() && (overall.length.is_zero() || limit.length < overall.length)
        };
        Timeouts {
            route: Cutoff::new(Kind::Route, now, overall, status),
            per_try: per_try.filter(shorter),
            status,
            ..Timeouts::before_router(stream)
        }
    }

    /// How long an attempt that starts `now` is told that it has.
    pub fn expected(&self, now: Duration) -> Option<Duration> {
        let left = self.route.map(|cutoff| cutoff.at.saturating_sub(now));
        left.into_iter()
            .chain(self.per_try.map(|limit| limit.length))
            .min()
    }

    fn first(&self, per_try: Option<Cutoff>, run: &Run<'_>) -> Option<Cutoff> {
        let client = run.call.deadline.map(|at| Cutoff {
            kind: Kind::Client,
            at,
            limit: None,
            status: 0,
        });
        let all = [client, self.route, self.max_duration, self.idle, per_try];
        all.into_iter().flatten().min_by_key(|cutoff| cutoff.at)
    }

    /// The first limit that an attempt which starts now would meet.
    pub fn for_attempt(&self, run: &Run<'_>) -> Option<Cutoff> {
        let per_try = self
            .per_try
            .and_then(|limit| Cutoff::new(Kind::PerTry, run.now, limit, self.status));
        self.first(per_try, run)
    }

    /// Lets time pass, unless a limit runs out first.
    pub fn wait(&self, length: Duration, run: &mut Run<'_>) -> Result<(), Cutoff> {
        let until = run.now.saturating_add(length);
        let cutoff = self.first(None, run).filter(|cutoff| cutoff.at <= until);
        run.now = cutoff.map_or(until, |cutoff| cutoff.at.max(run.now));
        cutoff
            .inspect(|cutoff| cutoff.note(run))
            .map_or(Ok(()), Err)
    }
}

fn grpc_timeout(request: &Request) -> Option<Duration> {
    let text = request.headers.first("grpc-timeout")?;
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
