//! Automatic mTLS: the transport sockets that reach another sidecar.

use smol_str::SmolStr;
use xds::{Message, Node, Origin};

use super::proto::{any, config_source, extension, only};
use crate::plan::Cluster;

const AUTO_MTLS: Origin = Origin::Default("Istio's automatic mTLS");

/// The mark on an endpoint that has a sidecar, and what a cluster's sockets match on.
pub(super) fn sidecar_mark() -> Node {
    only("tlsMode", "istio").because(AUTO_MTLS)
}

pub(super) struct Mtls {
    versions: Node,
    certificate: Node,
    root: Node,
    plaintext: Node,
}

impl Mtls {
    pub(super) fn new() -> Self {
        let raw = any!("envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer");
        let raw = extension("envoy.transport_sockets.raw_buffer", raw);
        Mtls {
            versions: only("tls_minimum_protocol_version", "TLSv1_2")
                .set("tls_maximum_protocol_version", "TLSv1_3")
                .into(),
            certificate: secret("default"),
            root: secret("ROOTCA"),
            plaintext: socket_match("tlsMode-disabled", Message::new().into(), raw.into()),
        }
    }

    /// mTLS to endpoints that have a sidecar, and plaintext to the others.
    pub(super) fn by_endpoint(&self, cluster: &Cluster) -> Node {
        let meshed = socket_match("tlsMode-istio", sidecar_mark(), self.socket(cluster));
        Node::list([meshed, self.plaintext.clone()]).because(AUTO_MTLS)
    }

    pub(super) fn socket(&self, cluster: &Cluster) -> Node {
        let names = cluster
            .identities
            .iter()
            .map(|id| only("exact", id.clone()));
        let accepted = Message::new().set_all("match_subject_alt_names", names);
        let validation = only("default_validation_context", accepted)
            .set("validation_context_sds_secret_config", self.root.clone());
        let h2 = cluster.speaks_http2().then_some("h2");
        let alpn = ["istio-peer-exchange", "istio"].into_iter().chain(h2);
        let certificates = [self.certificate.clone()];
        let common = only("tls_params", self.versions.clone())
            .set_all("tls_certificate_sds_secret_configs", certificates)
            .set("combined_validation_context", validation)
            .set_all("alpn_protocols", alpn.map(SmolStr::new_static));
        let context = any!("envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext")
            .set("common_tls_context", common)
            .set("sni", cluster.name.sni());
        extension("envoy.transport_sockets.tls", context).because(AUTO_MTLS)
    }
}

fn socket_match(name: &str, mark: Node, socket: Node) -> Node {
    only("name", name)
        .set("match", mark)
        .set("transport_socket", socket)
        .into()
}

/// A secret that the agent beside the proxy serves.
fn secret(name: &str) -> Node {
    let agent = only("envoy_grpc", only("cluster_name", "sds-grpc"));
    let api = only("api_type", "GRPC")
        .set("transport_api_version", "V3")
        .set_all("grpc_services", [agent])
        .set("set_node_on_first_message_only", true);
    let source = config_source(only("api_config_source", api));
    only("name", name).set("sds_config", source).into()
}
