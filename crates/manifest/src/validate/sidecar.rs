//! A Sidecar's listeners, and the hosts that they import.

use std::net::IpAddr;

use foldhash::HashSet;
use source::{Diagnostic, Spanned};

use super::destination_rule::{WEBHOOK_WARNING, pool};
use super::{Report, filled, gateway_tls, http_action, names};
use crate::{
    CaptureMode, EgressListener, GatewayTls, GatewayTlsMode, IngressListener, Meta, OutboundMode,
    OutboundPolicy, Sidecar, SidecarPort, SidecarSelector, Text,
};

const PROTOCOLS: &str = "HTTP HTTPS HTTP2 GRPC GRPC-WEB HTTP_PROXY TCP TLS UDP MONGO MYSQL REDIS";
const UNIX: &str = "unix://";

pub(super) fn check(sidecar: &Sidecar, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    if let Some(written) = &sidecar.selector {
        selector(written, report);
    }
    let pools = sidecar.ingress.iter().map(|one| &one.connection_pool);
    for written in pools.chain([&sidecar.inbound_connection_pool]).flatten() {
        pool::check(written, report);
    }
    let has_policy =
        sidecar.outbound_traffic_policy.is_some() || sidecar.inbound_connection_pool.is_some();
    if sidecar.egress.is_empty() && sidecar.ingress.is_empty() && !has_policy {
        report.refuse(sidecar.span, "a Sidecar needs `egress`, `ingress`, `outboundTrafficPolicy` or `inboundConnectionPool`");
    }
    let mut taken = HashSet::default();
    for listener in &sidecar.ingress {
        ingress(listener, report);
        if !taken.insert((listener.port.port(), "")) {
            report.refuse(
                listener.port.span,
                "an earlier `ingress` listener has this port",
            );
        }
    }
    taken.clear();
    for (index, listener) in sidecar.egress.iter().enumerate() {
        egress(listener, report);
        match &listener.port {
            Some(port) => {
                let socket = filled(&listener.bind).filter(|_| port.port() == 0);
                if !taken.insert((port.port(), socket.map_or("", |path| path))) {
                    report.refuse(port.span, "an earlier `egress` listener has this port");
                }
            }
            None if index + 1 == sidecar.egress.len() => {}
            None => report.refuse(listener.span, "only the last `egress` listener may have no `port`: move this one to the end, or merge their `hosts`"),
        }
    }
    if let Some(policy) = &sidecar.outbound_traffic_policy {
        outbound_policy(policy, report);
    }
}

pub(super) fn selector(selector: &SidecarSelector, report: &mut Report) {
    if selector.labels.is_empty() {
        let message = "this selector has no labels, so it picks every pod in the namespace";
        report.warn(WEBHOOK_WARNING, selector.span, message);
    }
    for label in &selector.labels {
        if label.key.is_empty() || label.key.contains('*') || label.value.contains('*') {
            report.refuse(
                label.span,
                "a selector takes exact labels: no `*`, and no empty key",
            );
        } else if label.value.chars().count() > 63 {
            report.refuse(label.span, "a label's value can have at most 63 characters");
        }
    }
}

fn ingress(listener: &IngressListener, report: &mut Report) {
    port_details(&listener.port, report);
    ip_port(&listener.port, filled(&listener.bind), report);
    if let Some(endpoint) = filled(&listener.default_endpoint) {
        default_endpoint(endpoint, report);
    }
    if let Some(tls) = &listener.tls {
        ingress_tls(tls, &listener.port, report);
    }
}

fn ingress_tls(tls: &GatewayTls, port: &SidecarPort, report: &mut Report) {
    let protocol = filled(&port.protocol).map(|name| name.to_ascii_uppercase());
    if !matches!(protocol.as_deref(), Some("HTTPS" | "TLS")) {
        report.refuse(
            tls.span,
            "`tls` needs a port whose protocol is HTTPS or TLS",
        );
    }
    let by_istio = |mode: &&Spanned<_>| {
        matches!(
            mode.value,
            GatewayTlsMode::IstioMutual | GatewayTlsMode::AutoPassthrough
        )
    };
    let only_for_gateways = [
        tls.mode.as_ref().filter(by_istio).map(|it| it.span),
        tls.https_redirect
            .as_ref()
            .filter(|on| on.value)
            .map(|it| it.span),
        filled(&tls.credential_name).map(|it| it.span),
        tls.credential_names
            .iter()
            .flatten()
            .next()
            .map(|it| it.span),
        tls.tls_certificates
            .iter()
            .flatten()
            .next()
            .map(|it| it.span),
        tls.subject_alt_names.first().map(|it| it.span),
    ];
    for span in only_for_gateways.into_iter().flatten() {
        report.refuse(span, "only a Gateway can have this: a Sidecar's `tls` takes SIMPLE or MUTUAL, with certificates in files");
    }
    gateway_tls::check(tls, report);
}

fn default_endpoint(endpoint: &Text, report: &mut Report) {
    if endpoint.starts_with(UNIX) {
        return unix_socket(endpoint, report);
    }
    let is_local = endpoint.rsplit_once(':').is_some_and(|(host, port)| {
        ["", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"].contains(&host)
            && port.parse::<u16>().is_ok_and(|port| port != 0)
    });
    if !is_local {
        report.refuse(endpoint.span, "`defaultEndpoint` must be in the pod: write `127.0.0.1:PORT`, `0.0.0.0:PORT`, `[::1]:PORT`, `[::]:PORT` or `unix:///PATH`");
    }
}

fn egress(listener: &EgressListener, report: &mut Report) {
    if listener.hosts.is_empty() {
        report.refuse(
            listener.span,
            "an `egress` listener needs at least one host: to import nothing, write `~/*`",
        );
    }
    listener.hosts.iter().for_each(|host| import(host, report));
    let Some(port) = &listener.port else { return };
    port_details(port, report);
    if port.is_http_proxy() {
        (report.0).push(Diagnostic::not_modelled(
            port.span,
            "The protocol HTTP_PROXY",
        ));
    }
    let has_number = port.number.as_ref().is_some_and(|number| number.value != 0);
    match filled(&listener.bind) {
        Some(socket) if !has_number && socket.starts_with(UNIX) => {
            unix_socket(socket, report);
            let mode = listener.capture_mode.as_ref();
            if let Some(mode) = mode.filter(|mode| mode.value == CaptureMode::Iptables) {
                report.refuse(
                    mode.span,
                    "iptables cannot capture a Unix socket: use `NONE`",
                );
            }
            (report.0).push(Diagnostic::not_modelled(
                socket.span,
                "A listener on a Unix socket",
            ));
        }
        bind => ip_port(port, bind, report),
    }
}

fn import(entry: &Text, report: &mut Report) {
    let (written, span) = (entry.as_str(), entry.span);
    let Some((namespace, host)) = written.split_once('/') else {
        let message = format!(
            "`{written}` needs a namespace: write `./{written}` for the pod's own, or `*/{written}` for any"
        );
        return report.refuse(span, &message);
    };
    if !["*", ".", "~"].contains(&namespace) {
        names::dns_label("a namespace", namespace, span, report);
    }
    if host == "*" {
        return;
    }
    if !host.contains('.') {
        let message = format!(
            "a Sidecar takes no short names such as `{host}`: write the host in full, as in `reviews.default.svc.cluster.local`, or `*`"
        );
        report.refuse(span, &message);
    } else if host.starts_with('*') && !host.starts_with("*.") {
        report.refuse(
            span,
            "a `*` must be a whole part of the name, as in `*.example.com`",
        );
    } else {
        let value = host.into();
        names::host(&Text { value, span }, report);
    }
}

fn port_details(port: &SidecarPort, report: &mut Report) {
    if let Some(name) = filled(&port.name) {
        names::dns_label("a port's name", name, name.span, report);
    }
    if let Some(protocol) = filled(&port.protocol) {
        report.word(
            "a protocol",
            &protocol.to_ascii_uppercase(),
            protocol.span,
            PROTOCOLS,
        );
    }
    if let Some(target) = port.target_port.as_ref().filter(|target| target.value != 0) {
        report.refuse(
            target.span,
            "`targetPort` does nothing in a Sidecar: remove it",
        );
    }
}

fn ip_port(port: &SidecarPort, bind: Option<&Text>, report: &mut Report) {
    match &port.number {
        Some(number) => report.range("a port", number, 1..=65535),
        None => report.refuse(port.span, "`port` needs a `number`"),
    }
    if let Some(bind) = bind.filter(|bind| bind.parse::<IpAddr>().is_err()) {
        report.refuse(bind.span, "`bind` must be an IP address");
    }
}

fn unix_socket(address: &Text, report: &mut Report) {
    let path = address.strip_prefix(UNIX).unwrap_or_default();
    let is_file = path.starts_with('/') && !path.ends_with('/');
    if !is_file && !path.starts_with('@') {
        report.refuse(
            address.span,
            "a Unix socket needs a file's absolute path, as in `unix:///var/run/app.sock`",
        );
    }
}

fn outbound_policy(policy: &OutboundPolicy, report: &mut Report) {
    let Some(proxy) = &policy.egress_proxy else {
        return;
    };
    if policy.mode.as_deref() != Some(&OutboundMode::AllowAny) {
        report.refuse(proxy.span, "`egressProxy` needs `mode: ALLOW_ANY`");
    }
    if proxy.port.is_none() {
        report.refuse(proxy.span, "`egressProxy` needs a `port`");
    }
    if proxy.host.starts_with("*.") {
        report.refuse(
            proxy.host.span,
            "`egressProxy` needs one host, not a wildcard",
        );
    }
    http_action::destination(proxy, report);
}
