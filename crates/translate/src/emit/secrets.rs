//! The secrets that a proxy's listeners and clusters ask for (SDS). No key material is made: a
//! description stands where each certificate would.

use foldhash::HashSet;
use smol_str::{SmolStr, format_smolstr};
use xds::{Node, Origin, Snapshot};

use super::proto::only;
use crate::{Mesh, Pod, Supply};

/// Starts the text that stands in for a certificate.
pub const NOT_GENERATED: &str = "(not generated) ";

/// A listener's, filter chain's or cluster's request for a secret.
#[derive(Clone, Copy)]
pub struct SecretUse<'a> {
    pub name: &'a SmolStr,
    /// It is for checking the peer's certificate, and not to be shown.
    pub is_authority: bool,
    pub origin: Origin,
}

/// The first use of each secret by these listeners, filter chains or clusters.
pub fn secret_uses<'a>(owners: &mut dyn Iterator<Item = &'a Node>) -> Vec<SecretUse<'a>> {
    let (mut uses, mut seen) = (Vec::new(), HashSet::default());
    for owner in owners {
        let parts = [
            owner.each("filter_chains"),
            owner.each("transport_socket_matches"),
        ];
        let parts = parts
            .into_iter()
            .flatten()
            .chain(owner.get("default_filter_chain"));
        for part in parts.chain([owner]) {
            if let Some(socket) = part.get("transport_socket") {
                let origin = part.origin.or(owner.origin);
                of_socket(socket, origin, &mut |it| {
                    uses.extend(seen.insert(it.name).then_some(it))
                });
            }
        }
    }
    uses
}

fn of_socket<'a>(socket: &'a Node, enclosing: Origin, found: &mut dyn FnMut(SecretUse<'a>)) {
    // A PROXY protocol socket wraps another.
    let socket = socket.at("typed_config.transport_socket").unwrap_or(socket);
    let Some(common) = socket.at("typed_config.common_tls_context") else {
        return;
    };
    let certificates = common.each("tls_certificate_sds_secret_configs").iter();
    let validation = common.get("combined_validation_context").unwrap_or(common);
    let authority = validation.get("validation_context_sds_secret_config");
    for (config, is_authority) in
        (certificates.map(|it| (it, false))).chain(authority.map(|it| (it, true)))
    {
        if let Some((name, node)) = config.text("name").zip(config.get("name")) {
            let origin = node
                .origin
                .or(config.origin)
                .or(socket.origin)
                .or(enclosing);
            found(SecretUse {
                name,
                is_authority,
                origin,
            });
        }
    }
}

/// A missing one is left out, as istiod sends nothing for it.
pub(crate) fn add(snapshot: &mut Snapshot, mesh: &Mesh, proxy: &Pod) {
    let uses = secret_uses(&mut snapshot.listeners.iter().chain(&snapshot.clusters));
    let secrets = uses
        .iter()
        .filter_map(|it| secret(it, &mesh.supply(proxy, it.name)));
    snapshot.secrets = secrets.collect();
}

fn secret(wanted: &SecretUse, supply: &Supply) -> Option<Node> {
    let origin = match supply {
        Supply::Missing(..) => return None,
        Supply::Workload(_) => {
            Origin::Default(&"Istio's certificate for the pod's service account")
        }
        Supply::MeshRoot(_) => Origin::Default(&"Istio's certificate authority"),
        Supply::Found(_, span) => Origin::from(*span),
        Supply::File(_) | Supply::Assumed(_) => wanted.origin,
    };
    let certificate = only("inline_string", format_smolstr!("{NOT_GENERATED}{supply}"));
    let content = match wanted.is_authority {
        true => only("validation_context", only("trusted_ca", certificate)),
        false => only("tls_certificate", only("certificate_chain", certificate)),
    };
    Some(content.set("name", wanted.name.clone()).because(origin))
}
