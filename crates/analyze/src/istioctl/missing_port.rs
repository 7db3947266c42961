//! IST0112: a destination with several ports names none, so it gets the port that was called.

use manifest::{Destination, Meta, VirtualService};
use source::Level;
use translate::lookup::{Traffic, destinations};
use translate::{Protocol, Service};

use super::entrance::reads_http;
use super::rule::{Rule, Section, rules};
use super::survey::is_for_sidecars;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for (meta, spec) in &survey.routings {
        let unsettled = |destination: &Destination| {
            let service = survey
                .mesh
                .service(&survey.full_host(&destination.host, meta))?;
            let is_open = destination.port_number().is_none() && service.ports.len() > 1;
            (is_open && survey.is_written(service.span)).then_some(service)
        };
        let mut idle = Vec::new();
        for (destination, traffic) in destinations(spec) {
            idle.extend(unsettled(destination).map(|service| (destination, service, traffic)));
        }
        if idle.is_empty() {
            continue;
        }
        for rule in rules(spec) {
            let called = called_ports(survey, meta, spec, &rule);
            for destination in &rule.destinations {
                if let Some(service) = unsettled(destination) {
                    report(destination, service, &called, rule.section, found);
                }
            }
        }
        for (destination, service, traffic) in idle {
            if matches!(traffic, Traffic::Copies | Traffic::Nothing) {
                report(destination, service, &[], Section::Http, found);
            }
        }
    }
}

fn report(
    destination: &Destination,
    service: &Service,
    called: &[u32],
    section: Section,
    found: &mut Findings,
) {
    let has = |number: &u32| {
        service
            .ports
            .iter()
            .any(|port| u32::from(port.number) == *number)
    };
    let (level, effect) = match called.iter().find(|number| !has(number)) {
        None if called.is_empty() => (
            Level::Info,
            "which works wherever it has that port".to_owned(),
        ),
        None => (Level::Info, "which it has, so no harm is done".to_owned()),
        Some(number) => {
            let level = if called.iter().any(has) {
                Level::Warning
            } else {
                Level::Error
            };
            let fate = if section == Section::Http {
                "requests get a 503"
            } else {
                "connections are closed"
            };
            (
                level,
                format!("but it has no port {number}: there, {fate} (NC: no such cluster)"),
            )
        }
    };
    let message = format!(
        "{} has several ports and none is named here, so traffic keeps the port that was called, {effect}",
        service.name
    );
    found.add(level, "IST0112", destination.host.span, &message);
}

/// The ports on which a rule is known to get traffic.
fn called_ports(survey: &Survey, meta: &Meta, spec: &VirtualService, rule: &Rule) -> Vec<u32> {
    let is_http = rule.section == Section::Http;
    let mut called = Vec::new();
    for one in &rule.matches {
        let gateways = if one.gateways.is_empty() {
            &spec.gateways[..]
        } else {
            one.gateways
        };
        let mut add = |number: u32| {
            if one.port.is_none_or(|only| only == number) && !called.contains(&number) {
                called.push(number);
            }
        };
        for host in spec.hosts.iter().map(|host| survey.full_host(host, meta)) {
            let service = survey
                .mesh
                .service(&host)
                .filter(|it| is_for_sidecars(gateways) && survey.is_written(it.span));
            for port in service.iter().flat_map(|it| &it.ports) {
                if port.protocol != Protocol::Udp && port.protocol.may_be_http() == is_http {
                    add(port.number.into());
                }
            }
            for gateway in gateways
                .iter()
                .filter_map(|name| survey.gateway(name, &meta.namespace))
            {
                for server in gateway.offers(&host).into_iter().map(|it| it.server) {
                    let tls = server.tls.as_deref();
                    let redirects = tls.and_then(|it| it.https_redirect.as_deref()) == Some(&true);
                    let section = match tls {
                        _ if reads_http(server) => Section::Http,
                        Some(tls) if tls.passes_through() => Section::Tls,
                        _ => Section::Tcp,
                    };
                    if section == rule.section && !redirects && survey.is_written(server.span) {
                        add(server.port.number.value);
                    }
                }
            }
        }
    }
    called
}
