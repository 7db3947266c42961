//! Connection pools.

use source::{Diagnostic, Level, Span, Spanned};

use super::nonzero;
use crate::validate::Report;
use crate::{ConnectionPool, H2Upgrade, HttpPool, TcpPool};

pub(in crate::validate) fn check(pool: &ConnectionPool, report: &mut Report) {
    if pool.tcp.is_none() && pool.http.is_none() {
        report.refuse(pool.span, "a `connectionPool` needs `tcp` or `http`");
    }
    if let Some(written) = &pool.tcp {
        tcp(written, report);
    }
    if let Some(written) = &pool.http {
        http(written, report);
    }
}

fn tcp(tcp: &TcpPool, report: &mut Report) {
    concurrency_limit("maxConnections", &tcp.max_connections, report);
    report.duration("connectTimeout", &tcp.connect_timeout);
    report.duration("maxConnectionDuration", &tcp.max_connection_duration);
    // Here alone, zero is allowed: it turns the timeout off.
    if (tcp.idle_timeout.as_ref()).is_some_and(|timeout| timeout.as_millis() > 0) {
        report.duration("idleTimeout", &tcp.idle_timeout);
    }
    if let Some(keepalive) = &tcp.keepalive {
        report.duration("time", &keepalive.time);
        report.duration("interval", &keepalive.interval);
    }
}

fn http(http: &HttpPool, report: &mut Report) {
    concurrency_limit(
        "http1MaxPendingRequests",
        &http.max_pending_requests,
        report,
    );
    concurrency_limit("http2MaxRequests", &http.max_requests, report);
    concurrency_limit("maxRetries", &http.max_retries, report);
    concurrency_limit("maxConcurrentStreams", &http.max_concurrent_streams, report);
    limit(
        "maxRequestsPerConnection",
        &http.max_requests_per_connection,
        report,
    );
    report.duration("idleTimeout", &http.idle_timeout);
    let upgrades = http.h2_upgrade_policy.as_deref() == Some(&H2Upgrade::Upgrade);
    if let Some(keep) = nonzero(&http.use_client_protocol).filter(|_| upgrades) {
        let message = "`useClientProtocol` keeps the client's HTTP version, so it cannot be combined with `h2UpgradePolicy: UPGRADE`";
        report.refuse(keep.span, message);
    }
}

fn limit(field: &str, count: &Option<Spanned<i32>>, report: &mut Report) {
    if let Some(count) = count.as_ref().filter(|count| count.value < 0) {
        report.refuse(count.span, &format!("`{field}` cannot be negative"));
    }
}

fn concurrency_limit(field: &str, count: &Option<Spanned<i32>>, report: &mut Report) {
    limit(field, count, report);
    if let Some(count) = count.as_ref().filter(|count| count.value > 0) {
        not_simulated(field, count.span, report);
    }
}

pub(super) fn not_simulated(field: &str, span: Span, report: &mut Report) {
    let message = format!(
        "`{field}` is sent to Envoy but not simulated: only concurrent requests reach it, and here they go one at a time"
    );
    (report.0).push(Diagnostic::new(Level::Info, "not-simulated", span, message));
}
