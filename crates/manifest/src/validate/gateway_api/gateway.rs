//! A Gateway's listeners.

use super::{Report, count, dns_name, hostname, port, unique};
use crate::gateway_api::{Gateway, Listener, or};

pub(super) fn check(gateway: &Gateway, report: &mut Report) {
    let listeners = &gateway.listeners;
    count("listeners", listeners.len(), 1, 64, gateway.span, report);
    unique("the name", &mut listeners.iter().map(|it| &it.name), report);
    for (index, one) in listeners.iter().enumerate().take(64) {
        listener(one, report);
        if listeners[..index]
            .iter()
            .any(|earlier| address(earlier) == address(one))
        {
            report.refuse(
                one.name.span,
                "an earlier listener has the same port, protocol and hostname",
            );
        }
    }
}

fn address(listener: &Listener) -> (u32, &str, &str) {
    (
        listener.port.value,
        listener.protocol.as_str(),
        or(&listener.hostname, ""),
    )
}

fn listener(listener: &Listener, report: &mut Report) {
    dns_name("a listener's name", Some(&listener.name), report);
    port(Some(&listener.port), report);
    let protocol = listener.protocol.as_str();
    if let Some(name) = &listener.hostname {
        hostname(name, report);
        if matches!(protocol, "TCP" | "UDP") {
            report.refuse(
                name.span,
                &format!("a {protocol} listener cannot have a `hostname`"),
            );
        }
    }
    let Some(tls) = &listener.tls else {
        if protocol == "TLS" {
            report.refuse(
                listener.protocol.span,
                "a TLS listener needs `tls`, with a `mode`",
            );
        }
        return;
    };
    let fault = match protocol {
        "HTTP" | "TCP" | "UDP" => "only an HTTPS or TLS listener can have `tls`",
        "HTTPS" if tls.passes_through() => {
            "an HTTPS listener ends TLS: for Passthrough, use `protocol: TLS`"
        }
        _ if !tls.passes_through() && tls.certificates.is_empty() && tls.options.is_empty() => {
            "to end TLS, a listener needs `certificateRefs`"
        }
        _ => return,
    };
    report.refuse(tls.span, fault);
}
