//! Istio's own mutual TLS: its certificates, and the mark on endpoints that take it.

use xds::{Message, Node, Origin};

use super::proto::{any, config_source, extension, only};

pub(super) const AUTO_MTLS: Origin = Origin::Default(&"Istio's automatic mTLS");

/// The mark on an endpoint that has a sidecar, and what a cluster's sockets match on.
pub(super) fn sidecar_mark() -> Node {
    only("tlsMode", "istio").because(AUTO_MTLS)
}

pub(super) struct Mtls {
    pub versions: Node,
    /// The transport socket that does not encrypt.
    pub plaintext: Node,
    certificate: Node,
    root: Node,
}

impl Mtls {
    pub(super) fn new() -> Self {
        let raw = any!("envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer");
        Mtls {
            versions: only("tls_minimum_protocol_version", "TLSv1_2")
                .set("tls_maximum_protocol_version", "TLSv1_3")
                .because(Origin::Default(&"Istio's default TLS versions")),
            plaintext: extension("envoy.transport_sockets.raw_buffer", raw).into(),
            certificate: secret("default"),
            root: secret("ROOTCA"),
        }
    }

    /// Shows the proxy's own certificate, and accepts one from the mesh with any of these names.
    pub(super) fn mesh_context(&self, names: Vec<Node>) -> Message {
        let validation = only("default_validation_context", accepting(names))
            .set("validation_context_sds_secret_config", self.root.clone());
        only("tls_params", self.versions.clone())
            .set_all(
                "tls_certificate_sds_secret_configs",
                [self.certificate.clone()],
            )
            .set("combined_validation_context", validation)
    }
}

pub(super) fn accepting(names: Vec<Node>) -> Message {
    let matchers = names.into_iter().map(|name| only("exact", name));
    Message::new().set_all("match_subject_alt_names", matchers)
}

/// A secret that the agent beside the proxy serves.
pub(super) fn secret(name: &str) -> Node {
    let agent = only("envoy_grpc", only("cluster_name", "sds-grpc"));
    let api = only("api_type", "GRPC")
        .set("transport_api_version", "V3")
        .set_all("grpc_services", [agent])
        .set("set_node_on_first_message_only", true);
    let source = only("api_config_source", api);
    // A proxy waits without limit only for the mesh's own certificates.
    let source = match name {
        "default" | "ROOTCA" => config_source(source),
        _ => source.set("resource_api_version", "V3"),
    };
    only("name", name).set("sds_config", source).into()
}
