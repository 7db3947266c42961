//! How a port is secured: what the pod's sidecar accepts, and what its clients' sidecars send.

use translate::{INBOUND_LISTENER, MtlsMode};
use xds::{Node, Snapshot};

use super::Sheet;
use crate::config::text;
use crate::explain::ends::ruled;

pub(super) fn of_server(sheet: &mut Sheet, own: &Snapshot, port: u16) {
    let inbound = own
        .listeners
        .iter()
        .find(|it| text(it, "name") == INBOUND_LISTENER);
    let chains = inbound.map_or(&[][..], |listener| listener.each("filter_chains"));
    let port_of = |chain: &Node| chain.int("filter_chain_match.destination_port");
    // The chains that name no port take those that no chain names.
    let wanted =
        Some(i64::from(port)).filter(|port| chains.iter().any(|it| port_of(it) == Some(*port)));
    let (mut mutual, mut plain) = (false, false);
    for chain in chains.iter().filter(|chain| port_of(chain) == wanted) {
        match chain.get("transport_socket") {
            Some(_) => mutual = true,
            None => plain = true,
        }
    }
    let accepted = match (mutual, plain) {
        (true, true) => "both mutual TLS and plaintext (PERMISSIVE)",
        (true, false) => "only mutual TLS (STRICT)",
        (false, true) => "only plaintext (DISABLE)",
        (false, false) => return,
    };
    let acceptance = sheet.lab.network.mesh().acceptance(sheet.pod, port);
    let ruling = acceptance.and_then(|it| it.by);
    let source = (ruling.as_ref()).map(|it| format!(", as set {}", ruled(it)));
    let text = format!(
        "Its sidecar accepts {accepted}{}",
        source.unwrap_or_default()
    );
    sheet.say(2, ruling.map(|it| it.span), text);
}

pub(super) fn of_clients(sheet: &mut Sheet, cluster: &Node, target: Option<u16>) {
    let mesh = sheet.lab.network.mesh();
    let acceptance = target.and_then(|port| mesh.acceptance(sheet.pod, port));
    let is_disabled = acceptance.is_some_and(|it| it.mode == MtlsMode::Disable);
    let socket = cluster.get("transport_socket");
    let by_endpoint = cluster.get("transport_socket_matches");
    let sent = match (socket, by_endpoint) {
        (_, Some(_)) if is_disabled => "plaintext, since the pod accepts no mutual TLS",
        (_, Some(_)) if sheet.pod.has_sidecar() => "mutual TLS, by themselves (automatic mTLS)",
        (_, Some(_)) => "plaintext, since the pod has no sidecar",
        (Some(socket), _) if shows_mesh_identity(socket) => "mutual TLS, always (ISTIO_MUTUAL)",
        (Some(_), _) => "TLS that the app itself must end (SIMPLE or MUTUAL)",
        (None, None) => "plaintext",
    };
    let cause = by_endpoint.or(socket).and_then(|node| node.origin.span());
    sheet.say(2, cause, format!("Clients' sidecars send {sent}"));
}

fn shows_mesh_identity(socket: &Node) -> bool {
    let secrets = socket.each("typed_config.common_tls_context.tls_certificate_sds_secret_configs");
    secrets
        .iter()
        .any(|secret| text(secret, "name") == "default")
}
