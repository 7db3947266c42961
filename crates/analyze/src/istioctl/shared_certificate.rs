//! IST0138: servers share a certificate, so browsers reuse a connection across them.

use std::collections::HashMap;

use source::Level;

use super::survey::{name_of, reads_http};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mut first = HashMap::new();
    for &(meta, spec) in &survey.gateways {
        let sites = survey.sites(spec);
        for server in &spec.servers {
            let Some(tls) = server.tls.as_deref().filter(|it| !it.passes_through()) else {
                continue;
            };
            let Some(certificate) = tls
                .credential_name
                .as_ref()
                .or(tls.server_certificate.as_ref())
            else {
                continue;
            };
            let mut gravest = None;
            for site in &sites {
                let mut rival = |port| {
                    let key = (site.clone(), certificate.as_str(), port);
                    Some(*first.entry(key).or_insert((meta, server)))
                        .filter(|(_, it)| it.span != server.span)
                };
                let (anywhere, beside) = (rival(None), rival(Some(server.port.number.value)));
                let beside = beside.filter(|(_, it)| reads_http(it) && reads_http(server));
                // A server that repeats a host is dropped, and has its own finding.
                let repeats = |it: &manifest::GatewayServer| {
                    it.hosts
                        .iter()
                        .any(|host| server.hosts.iter().any(|own| own.value == host.value))
                };
                if let Some((other, theirs)) = beside.filter(|(_, it)| !repeats(it)) {
                    gravest = Some((
                        Level::Warning,
                        format!(
                            "the server \"{}\" of {} has the same certificate and port. A browser may reuse one HTTP/2 connection for the hosts of both, and then gets a 404 (NR: no route): list them all on one server",
                            theirs.port.name.value,
                            name_of(other)
                        ),
                    ));
                } else if let Some((other, _)) = anywhere.filter(|(it, _)| it.span != meta.span) {
                    gravest.get_or_insert((Level::Info, format!("the Gateway {} has the same certificate, which does no harm unless both serve HTTPS for different hosts on one port", name_of(other))));
                }
            }
            if let Some((level, message)) = gravest {
                found.add(level, "IST0138", certificate.span, &message);
            }
        }
    }
}
