//! A cluster's transport sockets: plain text, Istio's mTLS or the user's own TLS.

use std::cell::RefCell;
use std::rc::Rc;

use manifest::{ClientTls, ProxyProtocol, ProxyProtocolVersion, TlsMode};
use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node};

use super::Clusters;
use crate::emit::mtls::{AUTO_MTLS, Mtls, accepting, secret, sidecar_mark};
use crate::emit::proto::{any, extension, filled, marker, only};
use crate::plan::{Cluster, Discovery, HttpVersion, Transport};

/// What the sockets of many clusters have in common.
pub(super) struct Shared {
    mark: Node,
    unmarked: Node,
    /// The last mutual TLS context, with its identities and protocol. A service's subsets share one.
    context: RefCell<Option<(ContextKey, Node)>>,
}

type ContextKey = (Rc<[SmolStr]>, Option<&'static str>);

impl Shared {
    pub(super) fn new(mtls: &Mtls) -> Shared {
        Shared {
            mark: sidecar_mark(),
            unmarked: unmarked(mtls.plaintext.clone()),
            context: RefCell::default(),
        }
    }
}

fn choice(name: &str, mark: Node, socket: Node) -> Node {
    let named = only("name", name).set("match", mark);
    named.set("transport_socket", socket).into()
}

fn unmarked(socket: Node) -> Node {
    choice("tlsMode-disabled", Message::new().into(), socket)
}

impl Clusters<'_> {
    pub(super) fn connect(&self, base: Message, cluster: &Cluster) -> Message {
        let header = cluster.policy.proxy_protocol;
        let socket = match cluster.transport {
            Transport::Plain | Transport::CredentialWithheld(_) if header.is_none() => return base,
            Transport::Plain | Transport::CredentialWithheld(_) => self.mtls.plaintext.clone(),
            Transport::Automatic => self.istio_mutual(cluster, None).because(AUTO_MTLS),
            Transport::IstioMutual(tls) => self.istio_mutual(cluster, Some(tls)).because(tls.span),
            Transport::Originated(tls) => self.originated(cluster, tls).because(tls.span),
        };
        let is_dialled = matches!(cluster.discovery, Discovery::Dialled { .. });
        if is_dialled || !matches!(cluster.transport, Transport::Automatic) {
            return base.set("transport_socket", with_header(socket, header));
        }
        let choices = [
            choice(
                "tlsMode-istio",
                self.shared.mark.clone(),
                with_header(socket, header),
            ),
            match header {
                None => self.shared.unmarked.clone(),
                Some(_) => unmarked(with_header(self.mtls.plaintext.clone(), header)),
            },
        ];
        base.set(
            "transport_socket_matches",
            Node::list(choices).because(AUTO_MTLS),
        )
    }

    fn istio_mutual(&self, cluster: &Cluster, written: Option<&ClientTls>) -> Message {
        let listed = written.map(listed_names).filter(|names| !names.is_empty());
        let context = |names| {
            let alpn = ["istio-peer-exchange", "istio"]
                .into_iter()
                .chain(h2(cluster));
            let context = self.mtls.mesh_context(names);
            Node::from(context.set_all("alpn_protocols", alpn.map(SmolStr::new_static)))
        };
        let common = listed.map(context).unwrap_or_else(|| {
            let key = (cluster.identities.clone(), h2(cluster));
            let last = self.shared.context.take().filter(|(old, _)| *old == key);
            let node = last.map_or_else(|| context(identities(cluster)), |(_, node)| node);
            self.shared.context.replace(Some((key, node.clone())));
            node
        });
        let is_fixed = !matches!(cluster.discovery, Discovery::Requested);
        let sni = written.and_then(|tls| filled(&tls.sni)).map(Node::from);
        tls_socket(
            common,
            sni.or_else(|| is_fixed.then(|| cluster.name.sni().into())),
        )
    }

    fn originated(&self, cluster: &Cluster, tls: &ClientTls) -> Message {
        let mut names = listed_names(tls);
        if names.is_empty() && !cluster.service.is_kubernetes() {
            names = identities(cluster);
        }
        let common = only("tls_params", self.mtls.versions.clone())
            .set_all("tls_certificate_sds_secret_configs", own_certificate(tls))
            .set_all("alpn_protocols", h2(cluster));
        let common = match (skips_verification(tls), filled(&tls.credential_name)) {
            (true, Some(_)) => common,
            (true, None) => common.set("validation_context", Message::new()),
            (false, _) => {
                let revoked = filled(&tls.ca_crl).map(|path| only("filename", path));
                let checks = accepting(names).set_some("crl", revoked);
                let validation = only("default_validation_context", checks)
                    .set("validation_context_sds_secret_config", authority(tls));
                common.set("combined_validation_context", validation)
            }
        };
        tls_socket(common.into(), filled(&tls.sni).map(Node::from))
    }
}

fn tls_socket(common: Node, sni: Option<Node>) -> Message {
    let context = any!("envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext")
        .set("common_tls_context", common)
        .set_some("sni", sni);
    extension("envoy.transport_sockets.tls", context)
}

fn h2(cluster: &Cluster) -> Option<&'static str> {
    matches!(cluster.http_version, HttpVersion::Http2(_)).then_some("h2")
}

fn identities(cluster: &Cluster) -> Vec<Node> {
    cluster.identities.iter().cloned().map(Node::from).collect()
}

fn listed_names(tls: &ClientTls) -> Vec<Node> {
    tls.subject_alt_names.iter().map(Node::from).collect()
}

fn skips_verification(tls: &ClientTls) -> bool {
    tls.insecure_skip_verify.as_deref() == Some(&true)
}

fn own_certificate(tls: &ClientTls) -> Option<Node> {
    if tls.effective_mode() != TlsMode::Mutual {
        return None;
    }
    if let Some(name) = filled(&tls.credential_name) {
        return Some(credential(name).because(name.span));
    }
    let (chain, key) = (filled(&tls.client_certificate)?, filled(&tls.private_key)?);
    let name = format_smolstr!("file-cert:{}~{}", chain.value, key.value);
    Some(secret(&name).because(chain.span))
}

fn authority(tls: &ClientTls) -> Node {
    match (filled(&tls.credential_name), filled(&tls.ca_certificates)) {
        (Some(name), _) => credential(&format_smolstr!("{}-cacert", name.value)).because(name.span),
        (_, Some(path)) => secret(&format_smolstr!("file-root:{}", path.value)).because(path.span),
        _ => secret("file-root:system"),
    }
}

/// A Secret or ConfigMap, which istiod serves.
pub(in crate::emit) fn credential(name: &str) -> Node {
    let name = match name.split_once("://") {
        Some(("builtin", "")) => return secret("default"),
        Some(("builtin", "-cacert")) => return secret("ROOTCA"),
        Some(("configmap" | "kubernetes" | "kubernetes-gateway", _)) => name.into(),
        Some(("sds", bare)) => format_smolstr!("kubernetes://{bare}"),
        _ => format_smolstr!("kubernetes://{name}"),
    };
    let source = marker("ads").set("resource_api_version", "V3");
    only("name", name).set("sds_config", source).into()
}

/// The settings of a cluster whose TLS names can come from each request.
pub(super) fn tls_settings<'a>(cluster: &Cluster<'a>) -> Option<&'a ClientTls> {
    match (cluster.transport, &cluster.discovery) {
        (Transport::Originated(tls), _) | (Transport::IstioMutual(tls), Discovery::Requested) => {
            Some(tls)
        }
        _ => None,
    }
}

/// With no `sni` written, Envoy asks for the request's host, and checks the certificate for it.
pub(super) fn names_from_host(cluster: &Cluster) -> Option<Node> {
    let tls = tls_settings(cluster)?;
    let asks = filled(&tls.sni).is_none();
    let has_no_other_name = matches!(cluster.discovery, Discovery::Requested)
        || (asks && tls.subject_alt_names.is_empty());
    let checks = has_no_other_name && !skips_verification(tls);
    let options = Message::new()
        .set_some("auto_sni", asks.then_some(true))
        .set_some("auto_san_validation", checks.then_some(true));
    (asks || checks).then(|| options.because(tls.span))
}

/// Sends a PROXY protocol header before what `socket` sends.
fn with_header(socket: Node, header: Option<&ProxyProtocol>) -> Node {
    let Some(header) = header else { return socket };
    let is_v2 = header.version.as_deref() == Some(&ProxyProtocolVersion::V2);
    let config =
        any!("envoy.extensions.transport_sockets.proxy_protocol.v3.ProxyProtocolUpstreamTransport")
            .set(
                "config",
                Message::new().set_some("version", is_v2.then_some("V2")),
            )
            .set("transport_socket", socket);
    extension("envoy.transport_sockets.upstream_proxy_protocol", config).because(header.span)
}
