//! A cluster's connection pool: limits, timeouts and the HTTP version.

use std::time::Duration;

use manifest::{ConnectionPool, RetryBudget, TcpKeepalive};
use source::Spanned;
use xds::{Message, Node, Origin};

use super::balancer::{number_or, percent};
use crate::Settings;
use crate::emit::proto::{any, marker, only};
use crate::plan::HttpVersion;

const NO_LIMITS: Origin = Origin::Default(&"Istio's default of no connection limits");
const DEFAULT_BUDGET: Origin = Origin::Default(&"Istio's default retry budget");

/// What clusters have when no policy says otherwise.
pub(in crate::emit) struct Pools<'a> {
    pub connect_timeout: Node,
    no_limits: Node,
    keepalive: Option<&'a TcpKeepalive>,
}

impl<'a> Pools<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let default = Origin::Default(&"Istio's default connect timeout");
        let origin = settings.connect_timeout_span.map_or(default, Origin::from);
        Pools {
            connect_timeout: Node::from(settings.connect_timeout).because(origin),
            no_limits: circuit_breakers(None, None).because(NO_LIMITS),
            keepalive: settings.tcp_keepalive.as_ref(),
        }
    }

    /// Adds the connect timeout, circuit breakers and keepalive to a cluster.
    pub fn limit(
        &self,
        cluster: Message,
        pool: Option<&ConnectionPool>,
        budget: Option<&RetryBudget>,
    ) -> Message {
        let tcp = pool.and_then(|pool| pool.tcp.as_ref());
        let timeout = tcp.and_then(|tcp| tcp.connect_timeout.as_ref());
        let breakers = match pool.map(|pool| pool.span).or(budget.map(|it| it.span)) {
            Some(span) => circuit_breakers(pool, budget).because(span),
            None => self.no_limits.clone(),
        };
        let probes = keepalive([self.keepalive, tcp.and_then(|tcp| tcp.keepalive.as_ref())]);
        cluster
            .set(
                "connect_timeout",
                timeout.map_or(self.connect_timeout.clone(), Node::from),
            )
            .set("circuit_breakers", breakers)
            .set_some("upstream_connection_options", probes)
    }
}

/// To Istio, a limit of zero is none.
pub(super) fn positive(count: &Option<Spanned<i32>>) -> Option<Node> {
    count
        .as_ref()
        .filter(|count| count.value > 0)
        .map(Node::from)
}

/// Envoy's own limits are low, so Istio lifts those that are not written.
fn circuit_breakers(pool: Option<&ConnectionPool>, budget: Option<&RetryBudget>) -> Message {
    let tcp = pool.and_then(|pool| pool.tcp.as_ref());
    let http = pool.and_then(|pool| pool.http.as_ref());
    let mut thresholds = Message::new();
    for (field, written) in [
        ("max_connections", tcp.map(|it| &it.max_connections)),
        (
            "max_pending_requests",
            http.map(|it| &it.max_pending_requests),
        ),
        ("max_requests", http.map(|it| &it.max_requests)),
        ("max_retries", http.map(|it| &it.max_retries)),
    ] {
        let lifted = Node::from(u32::MAX).because(NO_LIMITS);
        thresholds = thresholds.set(field, written.and_then(positive).unwrap_or(lifted));
    }
    let thresholds = thresholds.set_some("retry_budget", budget.map(retry_budget));
    only("thresholds", Node::list([thresholds]))
}

fn retry_budget(budget: &RetryBudget) -> Node {
    let least = budget
        .min_retry_concurrency
        .as_ref()
        .filter(|count| count.value > 0);
    let least = least.map_or(Node::from(3).because(DEFAULT_BUDGET), Node::from);
    only(
        "budget_percent",
        percent(number_or(&budget.percent, 20.0, DEFAULT_BUDGET)),
    )
    .set("min_retry_concurrency", least)
    .because(budget.span)
}

/// The later of the `levels` wins, field by field.
fn keepalive(levels: [Option<&TcpKeepalive>; 2]) -> Option<Node> {
    let seconds = |time: &Spanned<Duration>| {
        Node::from(u32::try_from(time.as_secs()).unwrap_or(u32::MAX)).because(time.span)
    };
    let span = levels.iter().flatten().next_back()?.span;
    let mut probes = Message::new();
    for written in levels.into_iter().flatten() {
        probes = probes
            .set_some(
                "keepalive_probes",
                written.probes.as_ref().filter(|count| count.value > 0),
            )
            .set_some("keepalive_time", written.time.as_ref().map(seconds))
            .set_some("keepalive_interval", written.interval.as_ref().map(seconds));
    }
    Some(only("tcp_keepalive", probes).because(span))
}

/// `None` for plain HTTP/1.1. `from_host` says which TLS names are taken from the request.
pub(in crate::emit) fn protocol_options(
    version: HttpVersion,
    pool: Option<&ConnectionPool>,
    from_host: Option<Node>,
) -> Option<Node> {
    let http = pool.and_then(|pool| pool.http.as_ref());
    let streams = http.and_then(|http| positive(&http.max_concurrent_streams));
    let common = pool.and_then(|pool| lifetimes(pool, streams.is_some()));
    let explicit = |config: Message| http_options().set("explicit_http_config", config);
    let (options, origin) = match version {
        HttpVersion::Http1 => {
            let cause = common.as_ref().or(from_host.as_ref())?;
            (explicit(marker("http_protocol_options")), cause.origin)
        }
        HttpVersion::Http2(span) => {
            let http2 = Message::new().set_some("max_concurrent_streams", streams);
            (explicit(only("http2_protocol_options", http2)), span.into())
        }
        HttpVersion::AsReceived(span) => (as_downstream(), span.into()),
    };
    let options = options
        .set_some("common_http_protocol_options", common)
        .set_some("upstream_http_protocol_options", from_host);
    Some(by_extension(options).because(origin))
}

/// When a connection is closed. A limit on streams makes istiod write this even if it is empty.
fn lifetimes(pool: &ConnectionPool, limits_streams: bool) -> Option<Node> {
    let (tcp, http) = (pool.tcp.as_ref(), pool.http.as_ref());
    let idle = http.and_then(|http| http.idle_timeout.as_ref());
    let idle = idle.or(tcp.and_then(|tcp| tcp.idle_timeout.as_ref()));
    let age = tcp.and_then(|tcp| tcp.max_connection_duration.as_ref());
    let requests = http.and_then(|http| positive(&http.max_requests_per_connection));
    let options = Message::new()
        .set_some("idle_timeout", idle)
        .set_some("max_connection_duration", age)
        .set_some("max_requests_per_connection", requests)
        .because(pool.span);
    (limits_streams || !options.fields().is_empty()).then_some(options)
}

fn http_options() -> Message {
    any!("envoy.extensions.upstreams.http.v3.HttpProtocolOptions")
}

/// Speak whichever HTTP version the app spoke.
pub(in crate::emit) fn as_downstream() -> Message {
    let either = marker("http_protocol_options").set("http2_protocol_options", Message::new());
    http_options().set("use_downstream_protocol_config", either)
}

pub(in crate::emit) fn by_extension(options: Message) -> Message {
    only(
        "envoy.extensions.upstreams.http.v3.HttpProtocolOptions",
        options,
    )
}
