//! The server's end of mutual TLS.

use smol_str::format_smolstr;
use xds::{Message, Node, Origin};

use crate::Settings;
use crate::emit::mtls::secret;
use crate::emit::proto::{any, extension, only};
use crate::plan::{InboundChain, Wrapping};

const CIPHERS: [&str; 6] = [
    "ECDHE-ECDSA-AES256-GCM-SHA384",
    "ECDHE-RSA-AES256-GCM-SHA384",
    "ECDHE-ECDSA-AES128-GCM-SHA256",
    "ECDHE-RSA-AES128-GCM-SHA256",
    "AES256-GCM-SHA384",
    "AES128-GCM-SHA256",
];

pub(super) struct ServerSockets {
    http: Node,
    tcp: Node,
}

impl ServerSockets {
    pub(super) fn new(settings: &Settings) -> Self {
        let parameters = only("tls_minimum_protocol_version", "TLSv1_2")
            .set("tls_maximum_protocol_version", "TLSv1_3")
            .set_all("cipher_suites", CIPHERS);
        let clients = Message::new().set_all("match_subject_alt_names", trusted(settings));
        let validation = only("default_validation_context", clients)
            .set("validation_context_sds_secret_config", secret("ROOTCA"));
        let common = only("tls_params", parameters)
            .set_all("tls_certificate_sds_secret_configs", [secret("default")])
            .set("combined_validation_context", validation);
        ServerSockets {
            http: socket(common.clone(), &["h2", "http/1.1"]),
            tcp: socket(common, &["istio-peer-exchange", "h2", "http/1.1"]),
        }
    }

    /// `None` where the chain ends no TLS.
    pub(super) fn of(&self, chain: &InboundChain, ruling: Option<Origin>) -> Option<Node> {
        let socket = if chain.reads_http {
            &self.http
        } else {
            &self.tcp
        };
        (chain.wrapping == Wrapping::Mtls)
            .then(|| socket.clone().because(ruling.unwrap_or(socket.origin)))
    }
}

/// Any identity of the mesh may connect: who may do what is for policies to say.
fn trusted(settings: &Settings) -> Vec<Node> {
    let under = |domain: &str| only("prefix", format_smolstr!("spiffe://{domain}/"));
    let mut trusted = vec![Node::from(under(&settings.trust_domain))];
    for alias in &settings.trust_domain_aliases {
        let matcher = under(alias).because(alias.span);
        if !trusted.contains(&matcher) {
            trusted.push(matcher);
        }
    }
    trusted
}

fn socket(common: Message, alpn: &[&str]) -> Node {
    let common = common.set_all("alpn_protocols", alpn.iter().copied());
    let context = any!("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext")
        .set("common_tls_context", common)
        .set("require_client_certificate", true);
    extension("envoy.transport_sockets.tls", context)
        .because(Origin::Default(&"Istio's default of accepting mTLS"))
}
