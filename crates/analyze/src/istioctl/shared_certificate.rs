//! IST0138: servers share a certificate, so browsers reuse a connection across them.

use foldhash::{HashMap, HashSet};
use manifest::GatewayServer;
use source::Level;

use super::entrance::reads_http;
use super::survey::name_of;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let conflicts = found
        .0
        .iter()
        .filter(|it| it.code == "IST0145" && it.level == Level::Error);
    let conflicts: HashSet<_> = conflicts.map(|it| it.span).collect();
    let serves_https = |server: &GatewayServer| {
        let mut spans = server
            .hosts
            .iter()
            .map(|it| it.span)
            .chain([server.port.number.span]);
        reads_http(server) && !spans.any(|span| conflicts.contains(&span))
    };
    let mut first = HashMap::default();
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
                let anywhere = rival(None);
                let beside = serves_https(server).then(|| rival(Some(server.port.number.value)));
                if let Some((other, theirs)) = beside.flatten() {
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
