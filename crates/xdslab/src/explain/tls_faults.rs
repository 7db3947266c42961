//! Failures that TLS caused, each with its repair.

use engine::Event;
use engine::trace::Handshake;
use sim::{DeadEnd, Journey};
use translate::{MtlsMode, SendCause, Sent, secret_uses};

use super::ends::{Crossing, accepted};
use super::words::shell_word;
use super::{Atlas, Diagnosis, Layer, Link, NodeId};
use crate::Lab;

pub(super) fn mismatch(crossing: &Crossing, atlases: &[Atlas], lab: &Lab) -> Diagnosis {
    let (client, server) = (&crossing.ends.client, crossing.ends.server.as_ref());
    let cause = match crossing.refused_identity() {
        Some(identity) => format!(
            "The TLS handshake failed: {} is {identity}, which {} does not expect. List it in \
             `subjectAltNames`, or remove that field.",
            crossing.server, crossing.client.name
        ),
        None => disagreement(crossing),
    };
    let blamed = match client.cause {
        SendCause::ClientHasNoSidecar(_) => None,
        _ => client.cause.span(),
    };
    let lines = (blamed.or_else(|| server?.span())).and_then(|span| lab.lines(span));
    let atlas = |hop: Option<usize>| atlases.get(hop?);
    let command = match atlas(crossing.from).zip(crossing.host.as_ref()) {
        Some((atlas, host)) => {
            Some(atlas.command(("cluster", format!("--fqdn {} -o json", shell_word(host)))))
        }
        None => atlas(crossing.to).map(|it| it.command(("listener", "--port 15006".to_owned()))),
    };
    Diagnosis {
        cause,
        link: Link { node: None, lines },
        command,
    }
}

fn disagreement(crossing: &Crossing) -> String {
    let (client, server) = (&crossing.ends.client, crossing.ends.server.as_ref());
    let mode = server.map(|it| it.mode);
    let refusal = match (mode, client.sent) {
        (Some(MtlsMode::Strict), _) | (Some(MtlsMode::Disable), Sent::MeshMtls) => {
            let mode = mode.unwrap_or_default();
            format!("{} ({mode})", accepted(server))
        }
        (Some(_), _) => "expects none on this port".to_owned(),
        (None, _) => "has no sidecar to end it".to_owned(),
    };
    format!(
        "{} sent {}, because {}. But {} {refusal}. {}",
        crossing.client.name,
        crossing.sent(),
        crossing.why_sent(),
        crossing.server,
        repair(crossing),
    )
}

fn repair(crossing: &Crossing) -> &'static str {
    let client = &crossing.ends.client;
    match &client.cause {
        SendCause::Rule(_) | SendCause::SecretWithheld(_) => {
            "Remove the rule's `tls`, and Istio picks what each server accepts."
        }
        SendCause::ClientHasNoSidecar(_) => {
            "Give the client a sidecar, or make this port PERMISSIVE with `portLevelMtls`."
        }
        SendCause::Unknown => {
            "Call the Service by its name and port, and let `exportTo` and any Sidecar show it to the client."
        }
        SendCause::Policy(_) => "Change that DISABLE to PERMISSIVE.",
        SendCause::AutomaticOff(_) => {
            "Turn it on, or add a DestinationRule with `tls.mode: ISTIO_MUTUAL`."
        }
        SendCause::OutsideMesh(_) => "Give the ServiceEntry `location: MESH_INTERNAL`.",
        SendCause::NotAllHaveSidecars(_) => {
            "Give each of its pods a sidecar, or make the server PERMISSIVE."
        }
        SendCause::ServerHasNoSidecar(_) => {
            "Label the endpoint `security.istio.io/tlsMode: istio`."
        }
        SendCause::Automatic => {
            "Where the app picks the pod, Istio cannot tell them apart: add a DestinationRule with `tls.mode: DISABLE`."
        }
    }
}

/// Simulated apps take any TLS, where real ones would not.
pub(super) fn warning(crossing: &Crossing) -> Option<String> {
    if crossing.ends.client.sent != Sent::OwnTls || crossing.broke {
        return None;
    }
    let (rule, server) = (crossing.rule(), &crossing.server);
    if crossing.carries_tls {
        return Some(format!(
            "The app sent TLS, and {rule} wraps it in TLS again (double TLS), which a real server \
             cannot read. Call it with http://, or move the rule's `tls` under `portLevelSettings` for \
             the plain port."
        ));
    }
    let is_plain = crossing.is_http && crossing.is_in_cluster && crossing.ends.server.is_none();
    is_plain.then(|| {
        format!("{rule} sends TLS to {server}, on a port that is declared as plain HTTP. If the app there does not speak TLS, the handshake fails (UF).")
    })
}

/// A proxy on the way lacked a secret for its end of a handshake.
pub(super) fn missing_secret(journey: &Journey, atlases: &[Atlas]) -> Option<Diagnosis> {
    let (hop, atlas) = journey.hops.last().zip(atlases.last())?;
    let (name, node) = match &journey.dead_end {
        Some(DeadEnd::NoSecret(name)) => (
            name,
            NodeId::new(Layer::Cluster, hop.handled.log.cluster.as_ref()?),
        ),
        _ => {
            let steps = || hop.handled.trace.iter().rev().map(|step| &step.event);
            let name = steps().find_map(|event| match event {
                Event::Handshake {
                    result: Handshake::SecretMissing(name),
                } => Some(name),
                _ => None,
            })?;
            let listener = steps().find_map(|event| match event {
                Event::FilterChain { listener, .. } => Some(listener),
                _ => None,
            })?;
            (name, NodeId::new(Layer::Listener, listener))
        }
    };
    let uses = secret_uses(&mut atlas.resource(&node).into_iter());
    let origin = uses.iter().find(|it| it.name == name)?.origin;
    let pod = atlas.pod?;
    let lack = atlas.mesh.supply(pod, name);
    Some(Diagnosis {
        cause: format!(
            "The TLS handshake failed, because {} never got the certificate {name}: {lack}.",
            pod.name
        ),
        link: atlas.link(node, origin),
        command: Some(atlas.command(("secret", "-o json".to_owned()))),
    })
}
