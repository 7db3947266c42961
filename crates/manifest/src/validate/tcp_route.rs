//! A VirtualService's `tcp` and `tls` rules.

use std::net::IpAddr;

use source::Span;

use super::{Report, http_action, names};
use crate::{RouteDestination, Text, VirtualService};

pub(super) fn check(service: &VirtualService, on_mesh: bool, report: &mut Report) {
    for rule in &service.tcp {
        for one in &rule.matches {
            subnets(&one.destination_subnets, report);
            report.optional_port(&one.port);
            names::labels(&one.source_labels, report);
            names::gateways(&one.gateways, report);
        }
        split(&rule.route, rule.span, report);
    }
    for rule in &service.tls {
        if rule.matches.is_empty() {
            report.refuse(rule.span, "a `tls` rule needs a `match` with `sniHosts`");
        }
        for one in &rule.matches {
            if one.sni_hosts.is_empty() {
                report.refuse(one.span, "`sniHosts` needs at least one name");
            }
            for name in &one.sni_hosts {
                server_name(name, &service.hosts, on_mesh, report);
            }
            subnets(&one.destination_subnets, report);
            report.optional_port(&one.port);
            names::labels(&one.source_labels, report);
            names::gateways(&one.gateways, report);
        }
        split(&rule.route, rule.span, report);
    }
}

fn split(routes: &[RouteDestination], rule: Span, report: &mut Report) {
    if routes.is_empty() {
        report.refuse(
            rule,
            "this rule does not say where connections go: add `route`",
        );
    }
    let mut weights = Vec::new();
    for route in routes {
        http_action::destination(&route.destination, report);
        weights.push((route.weight.as_ref(), route.span));
    }
    http_action::weights(&weights, report);
}

fn server_name(name: &Text, hosts: &[Text], on_mesh: bool, report: &mut Report) {
    if name.parse::<IpAddr>().is_ok() {
        let message = "clients do not send an address as a server name, so this matches nothing";
        return report.warn(super::destination_rule::WEBHOOK_WARNING, name.span, message);
    }
    // A passthrough gateway routes on the server names that sidecars generate.
    if on_mesh || !name.starts_with("outbound_") {
        names::host(name, report);
    }
    let covers = |host: &Text| match host.strip_prefix('*') {
        Some(suffix) => name.trim_start_matches('*').ends_with(suffix),
        None => host.value == name.value,
    };
    if !hosts.is_empty() && !hosts.iter().any(covers) {
        let message = format!(
            "the server name `{}` must be one of the VirtualService's `hosts`, spelt alike, or fall under a wildcard there",
            name.value
        );
        report.refuse(name.span, &message);
    }
}

fn subnets(subnets: &[Text], report: &mut Report) {
    for subnet in subnets.iter().filter(|subnet| !is_subnet(subnet)) {
        let message = format!(
            "`{}` is no IP address or range: write it as in `10.1.0.0/16`",
            subnet.value
        );
        report.refuse(subnet.span, &message);
    }
}

fn is_subnet(text: &str) -> bool {
    let (ip, length) = text.split_once('/').unwrap_or((text, "0"));
    match (ip.parse::<IpAddr>(), length.parse::<u8>()) {
        (Ok(ip), Ok(length)) => length <= if ip.is_ipv4() { 32 } else { 128 },
        _ => false,
    }
}
