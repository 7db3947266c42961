//! IST0128, IST0129: a DestinationRule starts TLS and names no authority to trust.

use manifest::{ClientTls, Kind, TlsMode};
use source::Level;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for resource in &survey.written {
        let Kind::DestinationRule(spec) = &resource.kind else {
            continue;
        };
        let Some(policy) = &spec.traffic_policy else {
            continue;
        };
        let of_ports = policy
            .port_level_settings
            .iter()
            .map(|it| ("IST0129", &it.tls));
        for (code, tls) in [("IST0128", &policy.tls)].into_iter().chain(of_ports) {
            if let Some(tls) = tls {
                judge(tls, code, spec.workload_selector.is_some(), found);
            }
        }
    }
}

fn judge(tls: &ClientTls, code: &'static str, has_selector: bool, found: &mut Findings) {
    let Some(mode) = tls
        .mode
        .as_ref()
        .filter(|it| matches!(it.value, TlsMode::Simple | TlsMode::Mutual))
    else {
        return;
    };
    if tls.ca_certificates.is_some() || (tls.credential_name.is_some() && has_selector) {
        return;
    }
    if let Some(skip) = tls.insecure_skip_verify.as_ref().filter(|it| it.value) {
        let message = "the server's certificate is not checked, so anyone on the way can pose as the server and read the traffic";
        found.add(Level::Warning, code, skip.span, message);
    } else if let Some(name) = &tls.credential_name {
        let message = "gateways take the authority to trust from this Secret; sidecars read it only if the rule has a `workloadSelector`";
        found.add(Level::Info, code, name.span, message);
    } else {
        let message = "without `caCertificates`, the proxy trusts its system's authorities. That suits a public host; with a private authority the handshake fails (503 UF)";
        found.add(Level::Info, code, mode.span, message);
    }
}
