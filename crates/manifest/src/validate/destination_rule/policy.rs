//! A traffic policy as a whole, its port-level settings, outlier detection and tunnel.

use std::net::IpAddr;

use super::{WEBHOOK_WARNING, balancer, nonzero, pool, tls};
use crate::validate::{Report, filled, names};
use crate::{ClientTls, ConnectionPool, LoadBalancer, OutlierDetection, TrafficPolicy, Tunnel};

/// What can be set for a whole policy and for one port alike.
struct Common<'a> {
    balancer: Option<&'a LoadBalancer>,
    pool: Option<&'a ConnectionPool>,
    outliers: Option<&'a OutlierDetection>,
    tls: Option<&'a ClientTls>,
}

macro_rules! common {
    ($policy:expr) => {
        Common {
            balancer: $policy.load_balancer.as_ref(),
            pool: $policy.connection_pool.as_ref(),
            outliers: $policy.outlier_detection.as_ref(),
            tls: $policy.tls.as_ref(),
        }
    };
}

pub(super) fn check(policy: &TrafficPolicy, namespace: &str, report: &mut Report) {
    let common = common!(policy);
    common.check(namespace, report);
    let has_more = !policy.port_level_settings.is_empty()
        || policy.tunnel.is_some()
        || policy.proxy_protocol.is_some()
        || policy.retry_budget.is_some();
    if common.is_empty() && !has_more {
        let message = "this `trafficPolicy` sets nothing: add a setting, or remove it";
        report.refuse(policy.span, message);
    }
    for entry in &policy.port_level_settings {
        let common = common!(entry);
        common.check(namespace, report);
        if entry.port.is_none() {
            let message = "say which port this is for, as in `port: {number: 80}`";
            report.refuse(entry.span, message);
        }
        if common.is_empty() {
            let message = "a port's policy needs `loadBalancer`, `connectionPool`, `outlierDetection` or `tls`";
            report.refuse(entry.span, message);
        }
    }
    if let Some(written) = &policy.tunnel {
        tunnel(written, report);
        if let Some(other) = &policy.proxy_protocol {
            report.refuse(
                other.span,
                "`proxyProtocol` cannot be combined with `tunnel`",
            );
        }
    }
    if let Some(budget) = &policy.retry_budget {
        if let Some(percent) = &budget.percent {
            report.range("`percent`", percent, 0.0..=100.0);
        }
        pool::not_simulated("retryBudget", budget.span, report);
    }
}

impl Common<'_> {
    fn is_empty(&self) -> bool {
        self.balancer.is_none()
            && self.pool.is_none()
            && self.outliers.is_none()
            && self.tls.is_none()
    }

    fn check(&self, namespace: &str, report: &mut Report) {
        if let Some(written) = self.balancer {
            balancer::check(written, report);
        }
        if let Some(written) = self.pool {
            pool::check(written, report);
        }
        if let Some(written) = self.outliers {
            outlier_detection(written, report);
        }
        if let Some(written) = self.tls {
            tls::check(written, namespace, report);
        }
    }
}

fn outlier_detection(outliers: &OutlierDetection, report: &mut Report) {
    report.duration("interval", &outliers.interval);
    report.duration("baseEjectionTime", &outliers.base_ejection_time);
    for (what, percent) in [
        ("`maxEjectionPercent`", &outliers.max_ejection_percent),
        ("`minHealthPercent`", &outliers.min_health_percent),
    ] {
        if let Some(percent) = percent {
            report.range(what, percent, 0..=100);
        }
    }
    if let Some(old) = nonzero(&outliers.consecutive_errors) {
        let message = "Istio ignores `consecutiveErrors`: use `consecutive5xxErrors` or `consecutiveGatewayErrors`";
        report.warn(WEBHOOK_WARNING, old.span, message);
    }
    let is_split = nonzero(&outliers.split_local_origin_errors).is_some();
    if let Some(count) = nonzero(&outliers.consecutive_local_origin_failures).filter(|_| !is_split)
    {
        let message =
            "`consecutiveLocalOriginFailures` needs `splitExternalLocalOriginErrors: true`";
        report.refuse(count.span, message);
    }
}

fn tunnel(tunnel: &Tunnel, report: &mut Report) {
    if let Some(protocol) = filled(&tunnel.protocol) {
        report.word(
            "a tunnel's protocol",
            protocol,
            protocol.span,
            "CONNECT POST",
        );
    }
    let host = &tunnel.target_host;
    if host.contains('*') {
        report.refuse(host.span, "a tunnel leads to one host, so it takes no `*`");
    } else if host.parse::<IpAddr>().is_err() {
        names::host(host, report);
    }
    report.range("a port", &tunnel.target_port, 1..=65535);
}
