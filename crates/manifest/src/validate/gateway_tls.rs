//! A Gateway server's certificates and ciphers.

use foldhash::HashSet;
use source::Span;

use super::destination_rule::WEBHOOK_WARNING;
use super::{Report, filled};
use crate::{GatewayTls, GatewayTlsMode as Mode, GatewayTlsVersion as Version, Text};

pub(super) fn check(tls: &GatewayTls, report: &mut Report) {
    ciphers(tls, report);
    let lengths = [
        (
            "credentialNames",
            tls.credential_names.as_ref().map(Vec::len),
        ),
        (
            "tlsCertificates",
            tls.tls_certificates.as_ref().map(Vec::len),
        ),
    ];
    for (field, length) in lengths {
        if let Some(length @ (0 | 3..)) = length {
            report.refuse(
                tls.span,
                &format!("`{field}` takes one or two entries, but it has {length}"),
            );
        }
    }
    let secret = filled(&tls.credential_name).or(tls.credential_names.iter().flatten().next());
    let has_files = filled(&tls.server_certificate).is_some() && filled(&tls.private_key).is_some();
    let listed = tls.tls_certificates.iter().flatten().next();
    let rival = secret.map(|it| it.span).or(listed.map(|it| it.span));
    if let Some(span) = rival.filter(|_| has_files) {
        return report.refuse(span, "`serverCertificate` and `privateKey` already give the certificate: keep one of the two ways");
    }
    match tls.effective_mode() {
        Mode::IstioMutual => {
            for (field, span) in certificate_fields(tls) {
                report.refuse(
                    span,
                    &format!("ISTIO_MUTUAL uses the mesh's own certificates, so remove `{field}`"),
                );
            }
        }
        Mode::Passthrough | Mode::AutoPassthrough => passthrough(tls, report),
        // The Secret holds all that the files would.
        _ if secret.is_some() => {}
        _ => files(tls, report),
    }
}

fn certificate_fields(tls: &GatewayTls) -> Vec<(&'static str, Span)> {
    let span = |text: &Option<Text>| filled(text).map(|text| text.span);
    let fields = [
        ("serverCertificate", span(&tls.server_certificate)),
        ("privateKey", span(&tls.private_key)),
        ("caCertificates", span(&tls.ca_certificates)),
        ("credentialName", span(&tls.credential_name)),
        (
            "credentialNames",
            tls.credential_names
                .iter()
                .flatten()
                .next()
                .map(|it| it.span),
        ),
        (
            "tlsCertificates",
            tls.tls_certificates
                .iter()
                .flatten()
                .next()
                .map(|it| it.span),
        ),
    ];
    fields
        .into_iter()
        .filter_map(|(field, span)| Some((field, span?)))
        .collect()
}

fn passthrough(tls: &GatewayTls, report: &mut Report) {
    let revoked = filled(&tls.ca_crl).map(|it| ("caCrl", it.span));
    for (field, span) in certificate_fields(tls).into_iter().chain(revoked) {
        let message = format!(
            "`{field}` is ignored, since TLS is passed through: write `mode: SIMPLE` to end it here"
        );
        report.warn(WEBHOOK_WARNING, span, &message);
    }
    if let Some((_, span)) = revoked.filter(|_| filled(&tls.credential_name).is_some()) {
        report.refuse(
            span,
            "with `credentialName`, the revocation list belongs in that Secret, not in `caCrl`",
        );
    }
}

fn files(tls: &GatewayTls, report: &mut Report) {
    let mode_span = tls.mode.as_ref().map_or(tls.span, |mode| mode.span);
    let mut pair = |span, certificate: &Option<Text>, key: &Option<Text>| {
        let lacking = match (filled(certificate), filled(key)) {
            (Some(_), Some(_)) => return,
            (Some(_), None) => "the certificate's key: add `privateKey`",
            (None, Some(_)) => "the key's certificate: add `serverCertificate`",
            (None, None) => {
                "a certificate: name its Secret in `credentialName`, or its files in `serverCertificate` and `privateKey`"
            }
        };
        report.refuse(span, &format!("to end TLS, the gateway needs {lacking}"));
    };
    match &tls.tls_certificates {
        Some(list) => list
            .iter()
            .for_each(|it| pair(it.span, &it.server_certificate, &it.private_key)),
        None => pair(mode_span, &tls.server_certificate, &tls.private_key),
    }
    if tls.effective_mode() != Mode::Simple {
        if filled(&tls.ca_certificates).is_none() {
            report.refuse(mode_span, "to check clients' certificates, the gateway needs their authority: add `caCertificates`, or use a `credentialName`");
        }
    } else if let Some(revoked) = filled(&tls.ca_crl) {
        report.refuse(
            revoked.span,
            "SIMPLE checks no client's certificate, so remove `caCrl` or write `mode: MUTUAL`",
        );
    }
}

fn ciphers(tls: &GatewayTls, report: &mut Report) {
    if let Some(oldest) = &tls.min_protocol_version
        && matches!(oldest.value, Version::Tls10 | Version::Tls11)
        && tls.cipher_suites.is_empty()
    {
        report.warn(
            WEBHOOK_WARNING,
            oldest.span,
            "the default ciphers need TLS 1.2, so older clients also need `cipherSuites`",
        );
    }
    let mut seen = HashSet::default();
    for cipher in &tls.cipher_suites {
        let fault = match is_cipher(cipher) {
            false => "is not a cipher that Envoy has",
            true if !seen.insert(cipher.as_str()) => "is listed twice",
            true => continue,
        };
        report.warn(
            WEBHOOK_WARNING,
            cipher.span,
            &format!("`{}` {fault}, so it is ignored", cipher.value),
        );
    }
}

/// What starts with punctuation is an expression, such as `[A|B]`, and is not looked into.
fn is_cipher(name: &str) -> bool {
    let ephemeral = name
        .strip_prefix("ECDHE-ECDSA-")
        .or(name.strip_prefix("ECDHE-RSA-"));
    match ephemeral.unwrap_or(name) {
        "AES128-GCM-SHA256" | "AES256-GCM-SHA384" | "AES128-SHA" | "AES256-SHA" => true,
        "CHACHA20-POLY1305" => ephemeral.is_some(),
        "DES-CBC3-SHA" | "ALL" => ephemeral.is_none(),
        _ => !name.starts_with(char::is_alphanumeric),
    }
}
