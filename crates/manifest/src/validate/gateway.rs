//! A Gateway's servers.

use std::net::IpAddr;

use foldhash::HashSet;

use super::destination_rule::WEBHOOK_WARNING;
use super::gateway_tls;
use super::{Report, filled, names};
use crate::{Gateway, GatewayPort, GatewayServer, GatewayTls, Meta, Text};

const PROTOCOLS: &str = "HTTP HTTPS HTTP2 GRPC GRPC-WEB TLS TCP MONGO MYSQL REDIS UDP HTTP_PROXY";

pub(super) fn check(gateway: &Gateway, meta: &Meta, report: &mut Report) {
    names::dns_label("a Gateway's name", &meta.name, meta.name.span, report);
    if meta.name.contains(|c: char| c.is_ascii_uppercase()) {
        names::resource_name(meta, report);
    }
    if gateway.servers.is_empty() {
        report.refuse(
            gateway.span,
            "a Gateway needs at least one entry in `servers`",
        );
    }
    let mut port_names = HashSet::default();
    for server in &gateway.servers {
        let name = &server.port.name;
        if name.is_empty() {
            report.refuse(name.span, "a server's port needs a `name`");
        } else if !port_names.insert(name.as_str()) {
            let message = format!(
                "another server's port is already named `{}`: give each its own name",
                name.value
            );
            report.refuse(name.span, &message);
        }
        if server.hosts.is_empty() {
            report.refuse(
                server.span,
                "a server needs at least one entry in `hosts`: `\"*\"` serves all",
            );
        }
        server.hosts.iter().for_each(|entry| host(entry, report));
        address(server, report);
        protocol(&server.port, server.tls.as_deref(), report);
    }
}

fn host(entry: &Text, report: &mut Report) {
    let span = entry.span;
    let name = match entry.split_once('/') {
        Some(("*" | ".", name)) => name,
        Some((scheme, _)) if scheme.ends_with(':') => return names::host(entry, report),
        Some((namespace, name)) => {
            names::dns_label("a namespace", namespace, span, report);
            name
        }
        None => entry.as_str(),
    };
    if name != "*" && !name.contains('.') {
        let advice =
            "write the full name that clients call, such as `shop.example.com`, or `\"*\"` for all";
        report.refuse(
            span,
            &format!("a Gateway takes no short name such as `{name}`: {advice}"),
        );
    } else if name != "*" && name.starts_with('*') && !name.starts_with("*.") {
        let advice = "a `*` stands for whole parts of the name, as in `*.example.com`";
        report.refuse(span, &format!("`{name}` is not a host name: {advice}"));
    } else if name.parse::<IpAddr>().is_err() {
        names::host(
            &Text {
                value: name.into(),
                span,
            },
            report,
        );
    }
}

fn address(server: &GatewayServer, report: &mut Report) {
    let GatewayPort {
        number,
        target_port,
        ..
    } = &server.port;
    if let Some(target) = target_port.as_ref().filter(|port| port.value != 0) {
        report.refuse(
            target.span,
            "a Gateway takes no `targetPort`: set it on the gateway's Service",
        );
    }
    let Some(bind) = filled(&server.bind) else {
        return report.range("a port", number, 1..=65535);
    };
    let Some(path) = bind.strip_prefix("unix://") else {
        if bind.parse::<IpAddr>().is_err() {
            let message = format!(
                "`bind` must be an IP address or a `unix://` socket, but it is `{}`",
                bind.value
            );
            report.refuse(bind.span, &message);
        }
        return report.range("a port", number, 1..=65535);
    };
    let is_file = path.starts_with('/') && !path.ends_with('/');
    if !is_file && !path.starts_with('@') {
        report.refuse(
            bind.span,
            "a socket is `unix://@NAME`, or `unix://` and a file's full path",
        );
    }
    if number.value != 0 {
        report.refuse(
            number.span,
            "a server on a socket has no port, so `number` must be 0",
        );
    }
}

fn protocol(port: &GatewayPort, tls: Option<&GatewayTls>, report: &mut Report) {
    let (name, span) = (port.protocol.to_ascii_uppercase(), port.protocol.span);
    let is_secure = matches!(&*name, "HTTPS" | "TLS");
    let is_plain_http = !is_secure && (name.starts_with("HTTP") || name.starts_with("GRPC"));
    if !PROTOCOLS.split(' ').any(|known| known == name) {
        return report.word("a protocol", &name, span, PROTOCOLS);
    }
    let Some(tls) = tls else {
        if is_secure {
            let advice =
                "add `mode: SIMPLE` and a `credentialName` to end TLS here, or `mode: PASSTHROUGH`";
            report.refuse(span, &format!("a server for {name} needs `tls`: {advice}"));
        }
        return;
    };
    let files = [
        &tls.server_certificate,
        &tls.private_key,
        &tls.ca_certificates,
    ];
    let only_redirects = tls.passes_through() && files.into_iter().all(|it| filled(it).is_none());
    if !is_secure && !is_plain_http {
        report.refuse(
            tls.span,
            &format!("a server for {name} takes no `tls`: remove it, or write `protocol: TLS`"),
        );
    } else if is_plain_http && !only_redirects {
        let advice = "write `protocol: HTTPS` to end TLS here";
        report.refuse(
            tls.span,
            &format!("on a server for {name}, `tls` can hold only `httpsRedirect`: {advice}"),
        );
    } else {
        gateway_tls::check(tls, report);
    }
    if let Some(redirect) = tls
        .https_redirect
        .as_ref()
        .filter(|it| it.value && !is_plain_http)
    {
        report.warn(
            WEBHOOK_WARNING,
            redirect.span,
            "`httpsRedirect` belongs on the plain HTTP server, whose requests it redirects",
        );
    }
}
