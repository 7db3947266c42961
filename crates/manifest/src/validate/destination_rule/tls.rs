//! A client's TLS settings.

use super::nonzero;
use crate::validate::{Report, filled};
use crate::{ClientTls, Text, TlsMode};

pub(super) fn check(tls: &ClientTls, namespace: &str, report: &mut Report) {
    let credential = filled(&tls.credential_name);
    if let Some(name) = credential {
        config_map(name, namespace, report);
    }
    let mode = tls.effective_mode();
    if !matches!(mode, TlsMode::Simple | TlsMode::Mutual) {
        return;
    }
    if nonzero(&tls.insecure_skip_verify).is_some() {
        // Under MUTUAL, the credential still supplies the client's certificate.
        let authority = credential.filter(|_| mode == TlsMode::Simple);
        let checks = [
            filled(&tls.ca_certificates),
            authority,
            tls.subject_alt_names.first(),
        ];
        for check in checks.into_iter().flatten() {
            let message = "this is for checking the server's certificate, which `insecureSkipVerify` turns off: remove one of them";
            report.refuse(check.span, message);
        }
    }
    if credential.is_some() {
        let files = [
            &tls.client_certificate,
            &tls.private_key,
            &tls.ca_certificates,
            &tls.ca_crl,
        ];
        for file in files.into_iter().filter_map(filled) {
            let message = "`credentialName` replaces the files, so use one or the other";
            report.refuse(file.span, message);
        }
    } else if mode == TlsMode::Mutual
        && (filled(&tls.client_certificate).is_none() || filled(&tls.private_key).is_none())
    {
        let message = "MUTUAL needs `clientCertificate` and `privateKey`, or a `credentialName`; for Istio's own certificates, use ISTIO_MUTUAL";
        report.refuse(
            tls.mode.as_ref().map_or(tls.span, |mode| mode.span),
            message,
        );
    }
}

fn config_map(credential: &Text, namespace: &str, report: &mut Report) {
    let Some(path) = credential.strip_prefix("configmap://") else {
        return;
    };
    let mut parts = path.split('/');
    if parts.next() != Some(namespace) || parts.next().is_none_or(str::is_empty) {
        let message = format!(
            "a ConfigMap must be in the rule's own namespace: write `configmap://{namespace}/NAME`"
        );
        report.refuse(credential.span, &message);
    }
}
