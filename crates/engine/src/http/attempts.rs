//! Sends a request to a cluster's endpoints until it is answered, out of retries or out of time.

use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};
use xds::Origin;

use super::router::no_endpoint;
use super::timeouts::{Cutoff, Kind, Timeouts};
use super::{LocalReply, Stream};
use crate::cluster::{Breakers, Caller, Choice, Cluster, Endpoint};
use crate::message::split_port;
use crate::route::{Forward, RetryPolicy};
use crate::run::{NEXT_HOP, Run};
use crate::stats::Counter;
use crate::trace::{AttemptResult, RetryDecision};
use crate::{Dispatch, Event, Flag, Payload, Reply, Request, Response, Tls};

const ATTEMPT_COUNT: &str = "x-envoy-attempt-count";

enum Outcome {
    Response(Response),
    Failed(AttemptResult),
    Cut(Cutoff),
}

impl Outcome {
    fn new(reply: Reply, cutoff: Option<Cutoff>) -> Outcome {
        match (reply, cutoff) {
            (Reply::Response(response), _) => Outcome::Response(response),
            (Reply::TimedOut, Some(cutoff)) => Outcome::Cut(cutoff),
            (Reply::Refused, _) => Outcome::Failed(AttemptResult::Refused),
            (Reply::HandshakeFailed, _) => Outcome::Failed(AttemptResult::HandshakeFailed),
            _ => Outcome::Failed(AttemptResult::Reset),
        }
    }

    /// Outlier detection reads a gRPC failure as the HTTP status that stands for it.
    fn as_outlier_result(&self, request: &Request) -> AttemptResult {
        let code = match self {
            Outcome::Response(response) if request.is_grpc() => {
                response.headers.first("grpc-status")
            }
            _ => None,
        };
        match code.and_then(|code| code.parse::<u32>().ok()) {
            Some(4 | 14) => AttemptResult::Status(503),
            Some(2 | 12 | 13 | 15 | 17..) => AttemptResult::Status(500),
            Some(_) => AttemptResult::Status(200),
            None => self.result(),
        }
    }

    fn result(&self) -> AttemptResult {
        match self {
            Outcome::Response(response) => AttemptResult::Status(response.status),
            Outcome::Failed(result) => *result,
            Outcome::Cut(cutoff) => match cutoff.kind {
                Kind::PerTry => AttemptResult::PerTryTimeout,
                Kind::Client => AttemptResult::Abandoned,
                _ => AttemptResult::Timeout,
            },
        }
    }
}

pub(super) struct Attempts<'a> {
    pub cluster: &'a Cluster,
    pub forward: &'a Forward,
    pub retry: &'a RetryPolicy,
    pub timeouts: Timeouts,
    pub quiet: bool,
}

impl Attempts<'_> {
    /// The endpoint for the attempt that follows those `tried`.
    pub fn choose(
        &self,
        tried: &[Rc<Endpoint>],
        stream: &Stream<'_>,
        run: &mut Run<'_>,
    ) -> Option<Rc<Endpoint>> {
        let target = stream.routed().and_then(|routed| routed.target);
        let choice = Choice {
            request: Some(&stream.request),
            number: run.log.attempts,
            affinity: Some((&self.forward.affinity, stream.client.ip())),
            labels: target.map(|target| &target.labels),
            tried,
            spread: self.retry.spread,
        };
        self.cluster.require(choice, run)
    }

    fn breakers(&self) -> &Breakers {
        &self.cluster.breakers[usize::from(self.forward.high_priority)]
    }

    /// Tells the upstream which attempt this is, and how long it has.
    pub fn announce(&self, stream: &mut Stream<'_>, run: &Run<'_>) {
        if stream
            .routed()
            .is_some_and(|routed| routed.host.counts_attempts_upstream)
        {
            stream
                .request
                .headers
                .set(ATTEMPT_COUNT, attempt_count(run));
        }
        if let Some(expected) = self.timeouts.expected(run.now).filter(|_| !self.quiet) {
            let millis = expected.as_millis() as u64;
            stream
                .request
                .headers
                .set("x-envoy-expected-rq-timeout-ms", millis.to_smolstr());
        }
    }

    /// Starts with `endpoint`. `None` if the client hangs up first.
    pub fn run(
        &self,
        mut endpoint: Rc<Endpoint>,
        stream: &mut Stream<'_>,
        run: &mut Run<'_>,
    ) -> Option<Response> {
        if let Some(breaker) = self.breakers().requests {
            breaker.trip(&self.cluster.stats, run);
            let mut response = reset_reply("overflow", breaker.origin, run).send(stream, run);
            if !self.quiet {
                response.headers.set("x-envoy-overloaded", "true");
            }
            return Some(response);
        }
        let mut tried = Vec::new();
        loop {
            let outcome = self.attempt(&endpoint, stream, run);
            let Some(RetryDecision::Retry { back_off, .. }) = self.decide(&outcome, run) else {
                return self.conclude(outcome, &endpoint, stream, run);
            };
            if let Err(cutoff) = self.timeouts.wait(back_off, run) {
                return self.conclude(Outcome::Cut(cutoff), &endpoint, stream, run);
            }
            run.log.attempts += 1;
            tried.push(endpoint);
            match self.choose(&tried, stream, run) {
                Some(next) => endpoint = next,
                None => return Some(no_endpoint(self.cluster).send(stream, run)),
            }
            self.announce(stream, run);
        }
    }

    fn attempt(&self, endpoint: &Endpoint, stream: &Stream<'_>, run: &mut Run<'_>) -> Outcome {
        let (cluster, number, start) = (self.cluster, run.log.attempts, run.now);
        let (request, tls) = prepare(cluster, endpoint, stream, run);
        let (payload, cutoff) = (Payload::Http(request), self.timeouts.for_attempt(run));
        let reply = run.send(Dispatch {
            cluster: &cluster.name,
            endpoint: &endpoint.address,
            tls: tls.as_ref(),
            payload: &payload,
            now: start,
            deadline: cutoff.map(|cutoff| cutoff.at),
            dice: run.call.dice.fork(NEXT_HOP, number.into()),
            mirror: false,
        });
        let connected = !matches!(reply, Reply::Refused | Reply::HandshakeFailed);
        cluster.stats.count(if connected {
            Counter::Requests
        } else {
            Counter::ConnectFailures
        });
        run.log.sent = match payload {
            Payload::Http(request) if connected => Some(request),
            _ => None,
        };
        let (outcome, end) = (Outcome::new(reply, cutoff), run.now);
        run.note(endpoint.origin, || Event::Attempt {
            number,
            cluster: cluster.name.clone(),
            endpoint: endpoint.address.clone(),
            tls: tls.is_some(),
            start,
            end,
            result: outcome.result(),
        });
        if let Outcome::Cut(cutoff) = &outcome {
            cutoff.note(run);
        }
        cluster.observe(endpoint, outcome.as_outlier_result(&stream.request), run);
        outcome
    }

    /// `None` if the request as a whole is out of time, or a circuit breaker forbids the retry.
    fn decide(&self, outcome: &Outcome, run: &mut Run<'_>) -> Option<RetryDecision> {
        let (result, stats) = (outcome.result(), &self.cluster.stats);
        let headers = match outcome {
            Outcome::Response(response) => Some(&response.headers),
            Outcome::Failed(_) => None,
            Outcome::Cut(cutoff) if cutoff.kind != Kind::PerTry => return None,
            Outcome::Cut(_) => {
                stats.count(Counter::PerTryTimeouts);
                None
            }
        };
        let decision = self
            .retry
            .decide(run.log.attempts, result, headers, run.call.dice);
        if let (RetryDecision::Retry { .. }, Some(breaker)) = (&decision, self.breakers().retries) {
            breaker.trip(stats, run);
            return None;
        }
        let mut succeeded = false;
        match decision {
            RetryDecision::Retry { .. } => stats.count(Counter::Retries),
            RetryDecision::Exhausted { .. } => {
                stats.count(Counter::RetriesExhausted);
                run.log.flags.raise(Flag::RetryLimitExceeded);
            }
            _ => succeeded = matches!(result, AttemptResult::Status(..400)),
        }
        if !succeeded {
            run.pass(&self.retry.gaps);
            run.note(self.retry.origin, || Event::Retry {
                decision: decision.clone(),
            });
        } else if run.log.attempts > 1 {
            stats.count(Counter::RetrySuccesses);
        }
        Some(decision)
    }

    fn conclude(
        &self,
        outcome: Outcome,
        endpoint: &Endpoint,
        stream: &Stream<'_>,
        run: &mut Run<'_>,
    ) -> Option<Response> {
        let mut response = match outcome {
            Outcome::Response(mut response) => {
                run.log.details = Some(SmolStr::new_static("via_upstream"));
                if self.cluster.hashes() {
                    let caller = Caller {
                        request: Some(&stream.request),
                        ip: stream.client.ip(),
                        dice: run.call.dice,
                    };
                    self.forward
                        .affinity
                        .set_cookies(caller, &mut response.headers);
                }
                stream.change_response(&mut response, &run.log);
                response
            }
            Outcome::Cut(cutoff) => {
                if cutoff.kind == Kind::Route {
                    self.cluster.stats.count(Counter::Timeouts);
                }
                cutoff.reply(stream, run)?
            }
            Outcome::Failed(result) => failure_reply(result, endpoint, run).send(stream, run),
        };
        if stream
            .routed()
            .is_some_and(|routed| routed.host.counts_attempts_downstream)
        {
            response.headers.set(ATTEMPT_COUNT, attempt_count(run));
        }
        Some(response)
    }
}

fn attempt_count(run: &Run<'_>) -> SmolStr {
    match run.log.attempts {
        1 => SmolStr::new_static("1"),
        more => more.to_smolstr(),
    }
}

fn failure_reply(result: AttemptResult, endpoint: &Endpoint, run: &mut Run<'_>) -> LocalReply {
    let (flag, reason) = match result {
        AttemptResult::Reset => (Flag::ConnectionTermination, "connection termination"),
        _ => (Flag::ConnectionFailure, "remote connection failure"),
    };
    run.log.flags.raise(flag);
    reset_reply(reason, endpoint.origin, run)
}

/// The body is the one that clients see from Envoy, and search for.
fn reset_reply(reason: &str, origin: Origin, run: &Run<'_>) -> LocalReply {
    let retried = if run.log.attempts > 1 {
        "retried and the latest "
    } else {
        ""
    };
    let body = [
        "upstream connect error or disconnect/reset before headers. ",
        retried,
        "reset reason: ",
        reason,
    ];
    LocalReply::new(503, "upstream_reset_before_response_started", origin).body(body.concat())
}

/// The request and the TLS with which `cluster` talks to `endpoint`.
pub(super) fn prepare(
    cluster: &Cluster,
    endpoint: &Endpoint,
    stream: &Stream<'_>,
    run: &Run<'_>,
) -> (Request, Option<Tls>) {
    let transport = &cluster.transport;
    let http2 = transport.http2.unwrap_or(stream.request.http2);
    let request = Request {
        http2,
        ..stream.request.clone()
    };
    let tls = transport.tls_for(endpoint).map(|context| {
        let mut hello = context.hello(run.resources);
        let offers = stream.alpn.filter(|_| !transport.keeps_alpn);
        if let Some(offer) = offers.and_then(|offers| offers[usize::from(http2)].clone()) {
            hello.alpn = offer;
        }
        if transport.auto_sni {
            hello.sni = Some(split_port(&request.authority).0.into());
        }
        hello
    });
    (request, tls)
}
