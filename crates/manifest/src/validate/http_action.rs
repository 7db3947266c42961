//! The actions of an HTTP rule, each by itself.

use source::{Span, Spanned};

use super::{Report, filled, headers, names, regex};
use crate::{
    CorsPolicy, Destination, Fault, HttpDirectResponse, HttpRedirect, HttpRetry, HttpRewrite,
    HttpRoute, HttpRouteDestination, Percent,
};

const RETRY_CONDITIONS: &str = "5xx gateway-error reset reset-before-request connect-failure retriable-4xx \
    refused-stream retriable-status-codes retriable-headers envoy-ratelimited http3-post-connect-failure \
    cancelled deadline-exceeded internal resource-exhausted unavailable";

const GRPC_STATUSES: &str = "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS \
    PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL \
    UNAVAILABLE DATA_LOSS UNAUTHENTICATED";

const CORS_METHODS: &str = "GET HEAD POST PUT PATCH DELETE CONNECT OPTIONS TRACE *";

pub(super) fn check(rule: &HttpRoute, report: &mut Report) {
    split(&rule.route, report);
    rule.redirect
        .iter()
        .for_each(|action| redirect(action, report));
    rule.direct_response
        .iter()
        .for_each(|action| direct_response(action, report));
    rule.rewrite
        .iter()
        .for_each(|action| rewrite(action, report));
    report.duration("timeout", &rule.timeout);
    rule.retries
        .iter()
        .for_each(|policy| retries(policy, report));
    rule.fault.iter().for_each(|action| fault(action, report));
    mirrors(rule, report);
    rule.cors_policy
        .iter()
        .for_each(|policy| cors(policy, report));
    headers::check(&rule.headers, report);
    headers::host_set_once(rule, report);
}

fn split(routes: &[HttpRouteDestination], report: &mut Report) {
    let mut shares = Vec::new();
    for route in routes {
        destination(&route.destination, report);
        headers::check(&route.headers, report);
        shares.push((route.weight.as_ref(), route.span));
    }
    weights(&shares, report);
}

/// Takes each destination's weight and its own place.
pub(super) fn weights(shares: &[(Option<&Spanned<i32>>, Span)], report: &mut Report) {
    let mut any = false;
    for weight in shares.iter().filter_map(|(weight, _)| *weight) {
        any |= weight.value != 0;
        if weight.value < 0 {
            report.refuse(weight.span, "`weight` cannot be negative");
        }
    }
    if let ([(first, destination), _, ..], false) = (shares, any) {
        let span = first.map_or(*destination, |weight| weight.span);
        report.refuse(span, "the weights of this rule add up to 0: give at least one destination a `weight` above 0");
    }
}

pub(super) fn destination(destination: &Destination, report: &mut Report) {
    if destination.host.value == "*" {
        report.refuse(
            destination.host.span,
            "a destination needs a real host, not `*`",
        );
    }
    names::host(&destination.host, report);
    if let Some(subset) = filled(&destination.subset) {
        names::dns_label("a subset's name", subset, subset.span, report);
    }
    if let Some(port) = &destination.port {
        match &port.number {
            Some(number) => report.range("a port", number, 1..=65535),
            None => report.refuse(port.span, "`port` needs a `number`"),
        }
    }
}

fn redirect(redirect: &HttpRedirect, report: &mut Report) {
    let scheme = filled(&redirect.scheme);
    let has_port = redirect.port.is_some() || redirect.derive_port.is_some();
    if filled(&redirect.uri)
        .or(filled(&redirect.authority))
        .or(scheme)
        .is_none()
        && !has_port
    {
        report.refuse(
            redirect.span,
            "`redirect` must say where to: add `uri`, `authority`, `scheme` or `port`",
        );
    }
    if let Some(code) = redirect
        .redirect_code
        .as_ref()
        .filter(|code| code.value != 0)
    {
        report.range("`redirectCode`", code, 300..=399);
        if matches!(code.value, 300 | 304..=306 | 309..=399) {
            let message = "Envoy redirects only with 301, 302, 303, 307 or 308: istiod sends this route without an action, and the proxy rejects its whole route table";
            report.warn("redirect-code", code.span, message);
        }
    }
    if let Some(scheme) = scheme {
        report.word("a scheme to redirect to", scheme, scheme.span, "http https");
    }
    report.optional_port(&redirect.port);
}

fn direct_response(response: &HttpDirectResponse, report: &mut Report) {
    report.range("`status`", &response.status, 200..=600);
    let Some(body) = &response.body else { return };
    let size = body
        .string
        .as_ref()
        .map(|text| text.len())
        .or(body.bytes.as_ref().map(|bytes| bytes.0.len()));
    if size > Some(1 << 20) {
        report.refuse(body.span, "a direct response's body can be at most 1 MB");
    }
}

fn rewrite(rewrite: &HttpRewrite, report: &mut Report) {
    let uri = filled(&rewrite.uri);
    let Some(by_regex) = &rewrite.uri_regex_rewrite else {
        if uri.or(filled(&rewrite.authority)).is_none() {
            report.refuse(rewrite.span, "`rewrite` needs a `uri`, `uriRegexRewrite` or `authority` that is not empty: to strip a prefix, use `uri: /`");
        }
        return;
    };
    if uri.is_some() {
        report.refuse(
            by_regex.span,
            "`rewrite` cannot have both `uriRegexRewrite` and `uri`: keep one of them",
        );
    }
    match (filled(&by_regex.pattern), filled(&by_regex.rewrite)) {
        (Some(pattern), Some(_)) => regex::check(pattern, report),
        _ => report.refuse(
            by_regex.span,
            "`uriRegexRewrite` needs both `match` and `rewrite`, and neither may be empty",
        ),
    }
}

fn retries(policy: &HttpRetry, report: &mut Report) {
    let retry_on = filled(&policy.retry_on);
    let is_tuned = policy.per_try_timeout.is_some()
        || retry_on.is_some()
        || policy.retry_remote_localities.is_some();
    let (attempts, span) = policy
        .attempts
        .as_ref()
        .map_or((0, policy.span), |attempts| (attempts.value, attempts.span));
    if attempts < 0 {
        report.refuse(span, "`attempts` cannot be negative");
    } else if attempts == 0 && is_tuned {
        report.refuse(span, "retries are off unless `attempts` is above 0: set it, or remove the other retry settings");
    }
    report.duration("perTryTimeout", &policy.per_try_timeout);
    report.duration("backoff", &policy.backoff);
    let Some(retry_on) = retry_on else { return };
    if retry_on.contains(' ') {
        return report.refuse(
            retry_on.span,
            "`retryOn` takes commas without spaces, as in `5xx,reset`",
        );
    }
    for condition in retry_on.split(',') {
        match condition.parse() {
            Ok(status) if is_registered_status(status) => {}
            Ok(status) => report.refuse(
                retry_on.span,
                &format!("`retryOn` takes only standard HTTP statuses, and {status} is not one"),
            ),
            Err(_) => report.word(
                "a condition for `retryOn`",
                condition,
                retry_on.span,
                RETRY_CONDITIONS,
            ),
        }
    }
}

fn is_registered_status(status: u32) -> bool {
    matches!(status, 100..=103 | 200..=208 | 226 | 300..=305 | 307 | 308)
        || matches!(status, 400..=418 | 421..=426 | 428 | 429 | 431 | 451 | 500..=508 | 510 | 511)
}

fn fault(fault: &Fault, report: &mut Report) {
    if fault.delay.is_none() && fault.abort.is_none() {
        report.refuse(fault.span, "`fault` needs a `delay`, an `abort` or both");
    }
    if let Some(delay) = &fault.delay {
        percentage(&delay.percentage, SMALLEST_FAULT, report);
        report.duration("fixedDelay", &delay.fixed_delay);
        if let Some(exponential) = &delay.exponential_delay {
            report.refuse(
                exponential.span,
                "Istio does not implement `exponentialDelay`: use `fixedDelay`",
            );
        }
    }
    let Some(abort) = &fault.abort else { return };
    percentage(&abort.percentage, SMALLEST_FAULT, report);
    match (&abort.http_status, &abort.grpc_status, &abort.http2_error) {
        (Some(status), ..) => report.range("`httpStatus`", status, 200..=600),
        (_, Some(status), _) => report.word("a gRPC status", status, status.span, GRPC_STATUSES),
        (.., Some(error)) => report.refuse(
            error.span,
            "Istio does not implement `http2Error`: use `httpStatus`",
        ),
        _ => report.warn(
            super::destination_rule::WEBHOOK_WARNING,
            abort.span,
            "`abort` has no `httpStatus` or `grpcStatus`, so it fails no request",
        ),
    }
}

/// Envoy counts faults in millionths.
const SMALLEST_FAULT: f64 = 0.0001;

/// 0 is always allowed.
fn percentage(percent: &Option<Percent>, smallest: f64, report: &mut Report) {
    if let Some(value) = percent.as_ref().and_then(|percent| percent.value.as_ref())
        && value.value != 0.0
    {
        let is_tiny = 0.0 < value.value && value.value < smallest;
        report.range(
            "a percentage",
            value,
            if is_tiny { smallest } else { 0.0 }..=100.0,
        );
    }
}

fn mirrors(rule: &HttpRoute, report: &mut Report) {
    rule.mirror
        .iter()
        .for_each(|mirror| destination(mirror, report));
    percentage(&rule.mirror_percentage, 0.0, report);
    for percent in rule.mirror_percent.iter().chain(&rule.mirror_percent_alias) {
        report.range("a percentage", percent, 0..=100);
    }
    for mirror in &rule.mirrors {
        destination(&mirror.destination, report);
        percentage(&mirror.percentage, 0.0, report);
    }
}

fn cors(policy: &CorsPolicy, report: &mut Report) {
    for origin in &policy.allow_origins {
        match (
            filled(&origin.exact).or(filled(&origin.prefix)),
            &origin.regex,
        ) {
            (_, Some(pattern)) => regex::check(pattern, report),
            (None, None) => report.refuse(
                origin.span,
                "an origin needs an `exact`, `prefix` or `regex` that is not empty",
            ),
            (Some(_), None) => {}
        }
    }
    for method in &policy.allow_methods {
        report.word("an HTTP method", method, method.span, CORS_METHODS);
    }
    for name in policy.allow_headers.iter().chain(&policy.expose_headers) {
        headers::name(name, name.span, report);
    }
    if let Some(age) = policy
        .max_age
        .as_ref()
        .filter(|age| age.is_zero() || age.subsec_nanos() > 0)
    {
        report.refuse(
            age.span,
            "`maxAge` must be a whole number of seconds, at least `1s`",
        );
    }
}
