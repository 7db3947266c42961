//! The mesh settings for which istiod discards them all.

use std::time::Duration;

use source::Diagnostic;

use super::destination_rule::locality;
use super::{Report, names};
use crate::MeshConfig;

const LONGEST_CONNECT_TIMEOUT: Duration = Duration::from_secs(3600);

pub(crate) fn check(config: &MeshConfig, found: &mut Vec<Diagnostic>) {
    let report = &mut Report(found);
    report.duration("connectTimeout", &config.connect_timeout);
    if let Some(timeout) = &config.connect_timeout
        && timeout.value > LONGEST_CONNECT_TIMEOUT
    {
        report.refuse(timeout.span, "`connectTimeout` can be at most `1h`");
    }
    let detection = &config.protocol_detection_timeout;
    if detection.as_ref().is_some_and(|timeout| !timeout.is_zero()) {
        report.duration("protocolDetectionTimeout", detection);
    }
    if let Some(setting) = &config.locality {
        locality::check(setting, report);
    }
    for domain in config
        .trust_domain
        .iter()
        .chain(&config.trust_domain_aliases)
    {
        for part in domain.strip_suffix('.').unwrap_or(domain).split('.') {
            names::dns_label("a part of a trust domain", part, domain.span, report);
        }
    }
}
