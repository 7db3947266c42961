//! The client's proxy sends what the server's end refuses.

use source::{Diagnostic, Fix, Level};
use translate::survey::{Leg, Survey};
use translate::{Callee, Ends, MtlsMode, SendCause, Sent};

use super::{Findings, Trial};

pub(super) fn check(survey: &Survey, legs: &[Leg], found: &mut Findings) {
    for leg in legs {
        for callee in leg.end.iter().flatten() {
            // What a gateway or an outside machine accepts is not for a PeerAuthentication to say.
            let Some(server) = callee.endpoint.pod.as_ref().filter(|pod| !pod.is_gateway()) else {
                continue;
            };
            let acceptance = survey.mesh.acceptance(server, callee.endpoint.port);
            if acceptance.is_some_and(|it| it.mode == MtlsMode::Permissive) {
                continue;
            }
            let ends = survey.ends(leg.caller, *callee);
            if let Some(diagnostic) = ends.clash().then(|| report(&ends, callee)).flatten() {
                found.add(diagnostic, Trial::along(leg));
            }
        }
    }
}

fn report(Ends { client, server }: &Ends, callee: &Callee) -> Option<Diagnostic> {
    let ruling = server.as_ref().and_then(|it| it.by.as_ref());
    let span = client.cause.span().or(ruling.map(|it| it.span))?;
    let (service, workload) = (&callee.service.name, &callee.endpoint.workload);
    let sent = match client.sent {
        Sent::Plaintext => "plain text",
        Sent::MeshMtls => "mutual TLS",
        Sent::OwnTls => "TLS without the mesh's certificates",
    };
    let refusal = match (ruling, client.sent) {
        (None, _) => format!("{workload} has no sidecar to take it"),
        (Some(by), Sent::MeshMtls) => format!("{} turns that off for {workload}", by.resource),
        (Some(by), _) => format!(
            "{} makes {workload} insist on mutual TLS (STRICT)",
            by.resource
        ),
    };
    let effect = match (callee.port.protocol.may_be_http(), client.sent) {
        (false, _) => "connections are closed",
        (_, Sent::Plaintext) => "requests get a 503 (UC: the connection was closed)",
        _ => "requests get a 503 (UF: the handshake fails)",
    };
    let fix = match (&client.cause, client.sent) {
        (SendCause::Rule(tls), Sent::Plaintext) => {
            Some(Fix::reword(*tls, "DISABLE", "ISTIO_MUTUAL"))
        }
        _ => None,
    };
    let message = format!("callers send {sent} to {service}, but {refusal}, so {effect}");
    Some(Diagnostic::new(Level::Warning, "tls-clash", span, message).with_fix(fix))
}
