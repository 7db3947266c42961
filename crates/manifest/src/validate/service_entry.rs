//! A ServiceEntry: its hosts, addresses and ports, and what each resolution allows.

use std::net::IpAddr;

use source::Diagnostic;

use super::{Report, filled, names, workload_entry};
use crate::{EntryPort, EntryResolution, Meta, ServiceEntry, Text, WorkloadEntry};

const PROTOCOLS: &str = "HTTP HTTPS HTTP2 GRPC GRPC-WEB TLS TCP UDP MONGO MYSQL REDIS HTTP_PROXY";
/// Those whose traffic says which host it is for.
const NAMING_HOSTS: [&str; 7] = [
    "HTTP",
    "HTTP2",
    "GRPC",
    "TLS",
    "HTTPS",
    "GRPC-WEB",
    "HTTP_PROXY",
];
const MOST_ITEMS: usize = 256;

pub(super) fn check(entry: &ServiceEntry, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    let lists = [
        ("hosts", entry.hosts.len()),
        ("addresses", entry.addresses.len()),
        ("ports", entry.ports.len()),
    ];
    if let Some((field, _)) = lists.iter().find(|(_, length)| *length > MOST_ITEMS) {
        return report.refuse(
            entry.span,
            &format!("`{field}` may list at most {MOST_ITEMS}"),
        );
    }
    hosts(entry, report);
    for written in &entry.addresses {
        address(written, entry.resolved_by(), report);
    }
    for (index, written) in entry.ports.iter().enumerate() {
        port(written, &entry.ports[..index], report);
    }
    for written in &entry.endpoints {
        endpoint(written, entry, report);
    }
    selector(entry, report);
    resolution(entry, report);
    if !matches!(&entry.export_to[..], [only] if only.value == "~") {
        names::export_to(&entry.export_to, &meta.namespace, report);
    }
}

fn protocol(port: &EntryPort) -> String {
    filled(&port.protocol).map_or_else(String::new, |word| word.to_ascii_uppercase())
}

fn hosts(entry: &ServiceEntry, report: &mut Report) {
    if entry.hosts.is_empty() {
        report.refuse(entry.span, "a ServiceEntry needs at least one host");
    }
    for host in &entry.hosts {
        if host.value == "*" {
            report.refuse(
                host.span,
                "`*` alone is no host: add a domain, as in `*.example.com`",
            );
        } else {
            names::host(host, report);
        }
    }
    if entry.hosts.len() > 1 && entry.resolved_by() != EntryResolution::None {
        let mut ports = entry.ports.iter();
        if let Some(port) = ports.find(|port| !NAMING_HOSTS.contains(&&*protocol(port))) {
            let message = "only HTTP and TLS say which host they are for, so with this port each host needs a ServiceEntry of its own";
            report.refuse(port.span, message);
        }
    }
}

fn address(address: &Text, resolution: EntryResolution, report: &mut Report) {
    let (ip, length) = (address.split_once('/'))
        .map_or((address.as_str(), None), |(ip, length)| (ip, Some(length)));
    let is_valid = ip.parse::<IpAddr>().is_ok_and(|ip| {
        let longest = if ip.is_ipv4() { 32 } else { 128 };
        length.is_none_or(|length| length.parse::<u8>().is_ok_and(|length| length <= longest))
    });
    if !is_valid {
        let message = format!(
            "`{}` is neither an IP address nor a range such as `10.0.0.0/16`",
            address.value
        );
        report.refuse(address.span, &message);
    } else if length.is_some()
        && !matches!(resolution, EntryResolution::None | EntryResolution::Static)
    {
        report.refuse(
            address.span,
            "a range of addresses needs the resolution NONE or STATIC",
        );
    }
}

fn port(port: &EntryPort, earlier: &[EntryPort], report: &mut Report) {
    let (name, number) = (&port.name, &port.number);
    names::dns_label("a port's name", name, name.span, report);
    report.range("a port", number, 1..=65535);
    if let Some(target) = &port.target_port {
        report.range("a port", target, 1..=65535);
    }
    if let Some(written) = filled(&port.protocol) {
        report.word("a protocol", &protocol(port), written.span, PROTOCOLS);
    }
    if earlier.iter().any(|other| other.name.value == name.value) {
        report.refuse(
            name.span,
            &format!("there is already a port named `{}`", name.value),
        );
    }
    if earlier
        .iter()
        .any(|other| other.number.value == number.value)
    {
        report.refuse(
            number.span,
            &format!("port {} is listed twice", number.value),
        );
    }
}

fn endpoint(endpoint: &WorkloadEntry, entry: &ServiceEntry, report: &mut Report) {
    workload_entry::endpoint(endpoint, report);
    for port in &endpoint.ports {
        if !entry.ports.iter().any(|known| known.name.value == port.key) {
            let message = format!("the ServiceEntry has no port named `{}`", port.key);
            report.refuse(port.span, &message);
        }
    }
    let Some(address) = filled(&endpoint.address) else {
        return;
    };
    let is_static = entry.resolved_by() == EntryResolution::Static;
    if address.starts_with("unix://") {
        if !is_static || entry.ports.len() != 1 {
            let message = "a Unix socket needs the resolution STATIC, and exactly one port";
            report.refuse(address.span, message);
        }
    } else if is_static && address.parse::<IpAddr>().is_err() {
        let message = format!(
            "`{}` is not an IP address, as STATIC needs: for a name, write `resolution: DNS`",
            address.value
        );
        report.refuse(address.span, &message);
    }
}

fn selector(entry: &ServiceEntry, report: &mut Report) {
    let Some(selector) = &entry.workload_selector else {
        return;
    };
    if !entry.endpoints.is_empty() {
        report.refuse(
            selector.span,
            "write either `workloadSelector` or `endpoints`, not both",
        );
    }
    for label in &selector.labels {
        if label.key.is_empty() || label.key.contains('*') || label.value.contains('*') {
            report.refuse(
                label.span,
                "a selector needs whole labels, without wildcards",
            );
        }
    }
}

fn resolution(entry: &ServiceEntry, report: &mut Report) {
    match (entry.resolved_by(), &entry.endpoints[..]) {
        (EntryResolution::None, [first, ..]) => report.refuse(
            first.span,
            "with the resolution NONE, the default, traffic goes where the app dialled: for `endpoints`, write `resolution: STATIC` or `DNS`",
        ),
        (EntryResolution::DnsRoundRobin, [_, second, ..]) => {
            report.refuse(second.span, "DNS_ROUND_ROBIN takes one endpoint: for several, write `resolution: DNS`");
        }
        (EntryResolution::Dns | EntryResolution::DnsRoundRobin, []) => {
            for host in entry.hosts.iter().filter(|host| host.starts_with('*')) {
                let message = "DNS cannot look up a wildcard: write `resolution: NONE`, or list `endpoints`";
                report.refuse(host.span, message);
            }
        }
        (EntryResolution::DynamicDns, _) => dynamic_dns(entry, report),
        _ => {}
    }
}

fn dynamic_dns(entry: &ServiceEntry, report: &mut Report) {
    for host in entry.hosts.iter().filter(|host| !host.starts_with('*')) {
        report.refuse(
            host.span,
            "DYNAMIC_DNS is for wildcards: for one name, write `resolution: DNS`",
        );
    }
    let address = entry.addresses.first().map(|it| it.span);
    if let Some(span) = address.or(entry.endpoints.first().map(|it| it.span)) {
        report.refuse(
            span,
            "DYNAMIC_DNS takes neither `addresses` nor `endpoints`",
        );
    }
    for port in &entry.ports {
        if !matches!(&*protocol(port), "HTTP" | "HTTP2" | "GRPC" | "TLS") {
            report.refuse(
                port.span,
                "DYNAMIC_DNS needs the protocol HTTP, HTTP2, GRPC or TLS",
            );
        }
    }
    let span = entry.resolution.as_ref().map_or(entry.span, |it| it.span);
    (report.0).push(Diagnostic::not_modelled(span, "The resolution DYNAMIC_DNS"));
}
