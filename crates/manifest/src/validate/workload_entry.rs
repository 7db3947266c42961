//! A WorkloadEntry, alone or as a ServiceEntry's endpoint.

use std::net::IpAddr;

use source::Diagnostic;

use super::{Report, filled, names};
use crate::{Meta, Text, WorkloadEntry};

pub(super) fn check(entry: &WorkloadEntry, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    endpoint(entry, report);
    let probed = meta.annotations.get("proxy.istio.io/health-checks-enabled");
    if let Some(probed) = probed.filter(|it| it.value == "true") {
        (report.0).push(Diagnostic::not_modelled(
            probed.span,
            "A WorkloadEntry's health",
        ));
    }
}

pub(super) fn endpoint(entry: &WorkloadEntry, report: &mut Report) {
    match filled(&entry.address) {
        Some(written) => address(written, entry, report),
        None if filled(&entry.network).is_some() => {}
        None => report.refuse(entry.span, "an endpoint needs an `address`"),
    }
    for port in &entry.ports {
        names::dns_label("a port's name", &port.key, port.span, report);
        report.range("a port", &port.value, 1..=65535);
    }
    names::labels(&entry.labels, report);
}

fn address(address: &Text, entry: &WorkloadEntry, report: &mut Report) {
    let Some(path) = address.strip_prefix("unix://") else {
        if address.starts_with('*') {
            report.refuse(address.span, "an endpoint's address cannot be a wildcard");
        } else if address.parse::<IpAddr>().is_err() {
            names::host(address, report);
        }
        return;
    };
    if !path.starts_with(['/', '@']) || path.ends_with('/') {
        let message =
            "a socket's address is the whole path of a file, as in `unix:///run/app.sock`";
        report.refuse(address.span, message);
    }
    if let Some(port) = entry.ports.iter().next() {
        report.refuse(port.span, "a Unix socket has no ports");
    }
}
