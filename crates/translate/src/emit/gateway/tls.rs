//! The TLS that a gateway's server ends.

use manifest::{GatewayTls, GatewayTlsMode, GatewayTlsVersion, Text};
use smol_str::format_smolstr;
use source::Spanned;
use xds::{Message, Node};

use crate::emit::clusters::sockets::credential;
use crate::emit::mtls::{accepting, secret};
use crate::emit::proto::{any, extension, filled, only};

pub(super) fn socket(tls: &GatewayTls, reads_http: bool) -> Node {
    let mode = tls.effective_mode();
    let from_mesh = mode == GatewayTlsMode::IstioMutual;
    let greeting = (from_mesh && !reads_http).then_some("istio-peer-exchange");
    let common = match credentials(tls) {
        names @ [_, ..] if !from_mesh => from_secrets(tls, names),
        _ => from_files(tls, from_mesh),
    };
    let common = common
        .set_some("tls_params", parameters(tls).filter(|_| !from_mesh))
        .set_all(
            "alpn_protocols",
            greeting.into_iter().chain(["h2", "http/1.1"]),
        );
    let demands = Node::from(from_mesh || mode == GatewayTlsMode::Mutual);
    let demands = demands.because(tls.mode.as_ref().map_or(tls.span, |mode| mode.span));
    let context = any!("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext")
        .set("common_tls_context", common)
        .set("require_client_certificate", demands);
    extension("envoy.transport_sockets.tls", context).because(tls.span)
}

fn credentials(tls: &GatewayTls) -> &[Text] {
    match (&tls.credential_names, filled(&tls.credential_name)) {
        (Some(names), _) if !names.is_empty() => names,
        (_, name) => name.map_or(&[], std::slice::from_ref),
    }
}

fn asks_for_certificate(tls: &GatewayTls) -> bool {
    tls.effective_mode() != GatewayTlsMode::Simple
}

fn allowed_names(tls: &GatewayTls) -> Message {
    accepting(tls.subject_alt_names.iter().map(Node::from).collect())
}

fn from_secrets(tls: &GatewayTls, names: &[Text]) -> Message {
    let named = |name: &Text| credential(name).because(name.span);
    let common = Message::new().set_all(
        "tls_certificate_sds_secret_configs",
        names.iter().map(named),
    );
    if !asks_for_certificate(tls) {
        let checks = (!tls.subject_alt_names.is_empty()).then(|| allowed_names(tls));
        return common.set_some("validation_context", checks);
    }
    let beside = |name: &Text| credential(&format!("{}-cacert", name.value)).because(name.span);
    let authority = filled(&tls.ca_cert_credential_name).map(named);
    let checks = allowed_names(tls)
        .set_all("verify_certificate_spki", &tls.verify_certificate_spki)
        .set_all("verify_certificate_hash", &tls.verify_certificate_hash);
    validating(
        common,
        checks,
        authority.or_else(|| names.first().map(beside)),
    )
}

/// The agent beside the proxy serves files, and the mesh's own certificates where none is named.
fn from_files(tls: &GatewayTls, from_mesh: bool) -> Message {
    let pair = |chain: &Option<Text>, key: &Option<Text>| match (filled(chain), filled(key)) {
        (Some(chain), Some(key)) if !from_mesh => {
            secret(&format_smolstr!("file-cert:{}~{}", chain.value, key.value)).because(chain.span)
        }
        _ => secret("default"),
    };
    let listed = tls.tls_certificates.iter().flatten().filter(|_| !from_mesh);
    let mut own = Vec::from_iter(listed.map(|it| pair(&it.server_certificate, &it.private_key)));
    if own.is_empty() {
        own.push(pair(&tls.server_certificate, &tls.private_key));
    }
    let common = Message::new().set_all("tls_certificate_sds_secret_configs", own);
    if !asks_for_certificate(tls) {
        return common;
    }
    let authority = match filled(&tls.ca_certificates).filter(|_| !from_mesh) {
        Some(path) => secret(&format_smolstr!("file-root:{}", path.value)).because(path.span),
        None => secret("ROOTCA"),
    };
    let revoked = filled(&tls.ca_crl).map(|path| only("filename", path));
    let checks = allowed_names(tls).set_some("crl", revoked);
    validating(common, checks, Some(authority))
}

fn validating(common: Message, checks: Message, authority: Option<Node>) -> Message {
    let validation = only("default_validation_context", checks)
        .set_some("validation_context_sds_secret_config", authority);
    common.set("combined_validation_context", validation)
}

fn parameters(tls: &GatewayTls) -> Option<Node> {
    let mut ciphers = Vec::<&Text>::new();
    for cipher in tls.cipher_suites.iter().filter(|it| is_known_cipher(it)) {
        if !ciphers.iter().any(|it| it.value == cipher.value) {
            ciphers.push(cipher);
        }
    }
    let parameters = Message::new()
        .set_some(
            "tls_minimum_protocol_version",
            version(&tls.min_protocol_version),
        )
        .set_some(
            "tls_maximum_protocol_version",
            version(&tls.max_protocol_version),
        )
        .set_all("cipher_suites", ciphers);
    Some(Node::from(parameters)).filter(|it| !it.fields().is_empty())
}

fn version(written: &Option<Spanned<GatewayTlsVersion>>) -> Option<Node> {
    let written = written.as_ref()?;
    let name = match written.value {
        GatewayTlsVersion::Auto => return None,
        GatewayTlsVersion::Tls10 => "TLSv1_0",
        GatewayTlsVersion::Tls11 => "TLSv1_1",
        GatewayTlsVersion::Tls12 => "TLSv1_2",
        GatewayTlsVersion::Tls13 => "TLSv1_3",
    };
    Some(Node::from(name).because(written.span))
}

/// istiod drops the names that Envoy would refuse, but passes expressions on unread.
fn is_known_cipher(name: &str) -> bool {
    let ephemeral = (name.strip_prefix("ECDHE-ECDSA-")).or(name.strip_prefix("ECDHE-RSA-"));
    match ephemeral.unwrap_or(name) {
        "AES128-GCM-SHA256" | "AES256-GCM-SHA384" | "AES128-SHA" | "AES256-SHA" => true,
        "CHACHA20-POLY1305" => ephemeral.is_some(),
        "DES-CBC3-SHA" | "ALL" => ephemeral.is_none(),
        _ => !name.starts_with(char::is_alphanumeric),
    }
}
