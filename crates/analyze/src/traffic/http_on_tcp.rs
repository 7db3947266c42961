//! Sidecars have `http` rules for a port on which they only pass bytes along.

use source::{Diagnostic, Level};
use translate::survey::RuleSet;
use translate::{Mesh, Port, Protocol, Service};

use super::Findings;

pub(super) fn check(mesh: &Mesh, set: RuleSet, found: &mut Findings) {
    let spec = set.spec();
    // A gateway reads HTTP by its own server's protocol.
    if spec.http.is_empty() || spec.gateways.iter().any(|name| name.value != "mesh") {
        return;
    }
    let mut report = |span, service: &Service, port: &Port| {
        let speaks = match port.protocol {
            Protocol::Tls => "TLS, which a sidecar cannot read",
            _ => "plain TCP",
        };
        let message = format!(
            "port {} of {} is taken to speak {speaks}, so its connections pass by the `http` rules",
            port.number, service.name
        );
        found.add(
            Diagnostic::new(Level::Warning, "http-on-tcp-port", span, message),
            None,
        );
    };
    let mut ports = Vec::new();
    for host in set.hosts() {
        let before = ports.len();
        for service in mesh.services_named(host) {
            let captured = service
                .ports
                .iter()
                .filter(|it| it.protocol != Protocol::Udp);
            ports.extend(captured.map(|port| (service, port)));
        }
        let own = &ports[before..];
        // With rules of the other kinds, the `http` ones may be meant for another of the hosts.
        if let ([(service, port), ..], true) = (own, spec.tcp.is_empty() && spec.tls.is_empty())
            && !own.iter().any(|(_, port)| port.protocol.may_be_http())
        {
            report(host.span, service, port);
        }
    }
    if !ports.iter().any(|(_, port)| port.protocol.may_be_http()) {
        return;
    }
    for (_, rule) in set.http() {
        for wanted in rule.matches.iter().filter_map(|it| it.port.as_ref()) {
            let mut numbered = ports
                .iter()
                .filter(|(_, it)| u32::from(it.number) == wanted.value);
            if let Some((service, port)) = numbered.clone().next()
                && !numbered.any(|(_, port)| port.protocol.may_be_http())
            {
                report(wanted.span, service, port);
            }
        }
    }
}
