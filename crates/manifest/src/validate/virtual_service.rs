//! A VirtualService's hosts, and which actions a rule may combine.

use std::net::IpAddr;

use foldhash::HashSet;

use super::{Report, http_action, http_match, names, tcp_route};
use crate::{HttpRoute, Meta, Text, VirtualService};

pub(super) fn check(service: &VirtualService, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    let on_mesh = service.gateways.is_empty()
        || service
            .gateways
            .iter()
            .any(|gateway| gateway.value == "mesh");
    hosts(service, on_mesh, report);
    names::gateways(&service.gateways, report);
    names::export_to(&service.export_to, &meta.namespace, report);
    if service.http.is_empty() && service.tls.is_empty() && service.tcp.is_empty() {
        report.refuse(
            service.span,
            "a VirtualService needs at least one rule, under `http`, `tls` or `tcp`",
        );
    }
    tcp_route::check(service, on_mesh, report);
    for rule in &service.http {
        if let Some(delegate) = rule.delegate.as_ref().filter(|_| service.hosts.is_empty()) {
            report.refuse(
                delegate.span,
                "a VirtualService without `hosts` is a delegate, and cannot delegate further",
            );
        }
        action_choice(rule, report);
        rule.matches
            .iter()
            .for_each(|conditions| http_match::check(conditions, on_mesh, report));
        http_action::check(rule, report);
    }
}

fn hosts(service: &VirtualService, on_mesh: bool, report: &mut Report) {
    if service.hosts.is_empty() {
        let gateway = service
            .gateways
            .first()
            .map(|gateway| ("gateways", gateway.span));
        let tls = service.tls.first().map(|rule| ("tls", rule.span));
        let tcp = service.tcp.first().map(|rule| ("tcp", rule.span));
        if let Some((field, span)) = gateway.or(tls).or(tcp) {
            report.refuse(span, &format!("add `hosts`: without them a VirtualService is a delegate, which cannot have `{field}`"));
        }
    }
    for host in &service.hosts {
        // A passthrough gateway routes on the server names that sidecars generate.
        let is_generated_sni = !on_mesh && !service.tls.is_empty() && host.starts_with("outbound_");
        if on_mesh && host.value == "*" {
            report.refuse(host.span, "the host `*` is allowed only for gateways: name one under `gateways`, without `mesh`");
        } else if host.parse::<IpAddr>().is_err() && !is_generated_sni {
            names::host(host, report);
        }
    }
    overlaps(&service.hosts, report);
}

fn overlaps(hosts: &[Text], report: &mut Report) {
    let suffixes: HashSet<_> = hosts
        .iter()
        .filter_map(|host| host.strip_prefix('*'))
        .collect();
    let mut seen = HashSet::default();
    // A longer name is refused already, and trying each of its endings would be slow.
    for host in hosts.iter().filter(|host| host.len() <= 255) {
        // A wildcard must not find its own suffix.
        let first_start = if host.starts_with('*') { 2 } else { 0 };
        let mut endings = (first_start..=host.len()).filter_map(|start| host.get(start..));
        if !seen.insert(host.as_str()) {
            report.refuse(
                host.span,
                &format!("the host `{}` is listed twice", host.value),
            );
        } else if let Some(suffix) = endings.find(|ending| suffixes.contains(ending)) {
            report.refuse(
                host.span,
                &format!(
                    "`*{suffix}` already covers `{}`: keep one of them",
                    host.value
                ),
            );
        }
    }
}

fn action_choice(rule: &HttpRoute, report: &mut Report) {
    let route = rule.route.first().map(|route| ("route", route.span));
    let redirect = rule
        .redirect
        .as_ref()
        .map(|redirect| ("redirect", redirect.span));
    let response = rule
        .direct_response
        .as_ref()
        .map(|response| ("directResponse", response.span));
    let delegate = rule
        .delegate
        .as_ref()
        .map(|delegate| ("delegate", delegate.span));
    let fault = rule.fault.as_ref().map(|fault| ("fault", fault.span));
    let rewrite = rule
        .rewrite
        .as_ref()
        .map(|rewrite| ("rewrite", rewrite.span));
    let mirror = rule.mirror.as_ref().map(|mirror| ("mirror", mirror.span));
    let mirrors = rule.mirrors.first().map(|mirror| ("mirrors", mirror.span));
    let mut exclude = |one, others: &[Option<(&str, _)>]| {
        let Some((name, span)) = one else { return };
        for (other, _) in others.iter().flatten() {
            report.refuse(
                span,
                &format!("a rule cannot have both `{name}` and `{other}`: keep one of them"),
            );
        }
    };
    if delegate.is_some() {
        return exclude(delegate, &[route, redirect]);
    }
    exclude(redirect, &[route, response, fault, rewrite]);
    exclude(response, &[route, fault, rewrite]);
    exclude(mirror, &[mirrors]);
    if route.or(redirect).or(response).is_none() {
        report.refuse(
            rule.span,
            "this rule does not say what to do: add `route`, `redirect` or `directResponse`",
        );
    }
}
