//! Load balancers: hashing and warm-up.

use foldhash::HashSet;

use super::{WEBHOOK_WARNING, locality, nonzero};
use crate::validate::Report;
use crate::{ConsistentHash, HashCookie, LoadBalancer, Maglev, Warmup};

const MAGLEV_TABLE_LIMIT: u64 = 5_000_011;

pub(super) fn check(balancer: &LoadBalancer, report: &mut Report) {
    if let Some(written) = &balancer.consistent_hash {
        hash(written, report);
    }
    if let Some(written) = &balancer.locality {
        locality::check(written, report);
    }
    if let Some(written) = &balancer.warmup {
        warmup(written, report);
    }
    // Only the schema checks this one, and it does not mind fractions of a millisecond.
    if (balancer.warmup_duration.as_ref()).is_some_and(|time| time.as_millis() == 0) {
        report.duration("warmupDurationSecs", &balancer.warmup_duration);
    }
}

fn hash(hash: &ConsistentHash, report: &mut Report) {
    if let Some(written) = &hash.cookie {
        cookie(written, report);
    }
    if let Some(written) = &hash.maglev {
        maglev(written, report);
    }
    let Some(old) = nonzero(&hash.minimum_ring_size) else {
        return;
    };
    if hash.ring_hash.is_some() || hash.maglev.is_some() {
        let message = "`minimumRingSize` cannot stand beside `ringHash` or `maglev`";
        report.refuse(old.span, message);
    } else {
        let message = "`minimumRingSize` is deprecated here: move it under `ringHash`";
        report.warn(WEBHOOK_WARNING, old.span, message);
    }
}

fn cookie(cookie: &HashCookie, report: &mut Report) {
    if cookie.name.is_empty() {
        report.refuse(cookie.name.span, "the cookie needs a name");
    }
    let mut seen = HashSet::default();
    for name in cookie.attributes.iter().map(|attribute| &attribute.name) {
        if name.is_empty() {
            report.refuse(name.span, "a cookie's attribute needs a name");
        } else if !seen.insert(name.as_str()) {
            let message = format!("the cookie already has the attribute `{}`", name.value);
            report.refuse(name.span, &message);
        }
    }
}

fn maglev(maglev: &Maglev, report: &mut Report) {
    let size = maglev.table_size.as_ref();
    if !size.is_some_and(|size| size.value < MAGLEV_TABLE_LIMIT && is_prime(size.value)) {
        let message = format!(
            "`maglev` needs a `tableSize` that is a prime below {MAGLEV_TABLE_LIMIT}, such as 65537"
        );
        report.refuse(size.map_or(maglev.span, |size| size.span), &message);
    }
}

fn is_prime(number: u64) -> bool {
    number > 1 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

fn warmup(warmup: &Warmup, report: &mut Report) {
    report.duration("duration", &Some(warmup.duration.clone()));
    if let Some(percent) = &warmup.minimum_percent {
        report.range("`minimumPercent`", percent, 0.0..=100.0);
    }
    if let Some(aggression) = warmup.aggression.as_ref().filter(|it| it.value < 1.0) {
        report.refuse(aggression.span, "`aggression` must be at least 1");
    }
}
