//! A `credentialName` for which a proxy gets no secret, so that its handshakes fail.

use manifest::{ClientTls, DestinationRule, Gateway, GatewayTlsMode, Kind, Text, TlsMode};
use smol_str::{SmolStr, format_smolstr};
use source::{Diagnostic, Level};

use crate::{Mesh, Pod, Role, Supply};

/// A name as written, and as the proxy asks for it.
type Wish<'a> = (&'a Text, SmolStr);

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    let gateways = mesh.pods().iter().filter(|pod| pod.role == Role::Gateway);
    let gateways: Vec<&Pod> = gateways.map(|pod| &**pod).collect();
    for resource in mesh.in_force() {
        // A proxy reads the Secrets of its pod's namespace, wherever the name is written.
        let (wishes, readers): (_, Vec<&str>) = match &resource.kind {
            Kind::Gateway(spec) => {
                let pods = gateways
                    .iter()
                    .filter(|it| spec.selector.selects(&it.labels));
                (of_gateway(spec), pods.map(|it| &*it.namespace).collect())
            }
            Kind::DestinationRule(spec) if spec.workload_selector.is_some() => {
                (of_rule(spec), vec![&resource.meta.namespace])
            }
            Kind::DestinationRule(spec) => (
                of_rule(spec),
                gateways.iter().map(|it| &*it.namespace).collect(),
            ),
            _ => continue,
        };
        let mut reported = None;
        for (written, name) in wishes {
            let supplies: Vec<_> = readers
                .iter()
                .map(|it| mesh.credential(it, &name))
                .collect();
            let Some(lack) = supplies.iter().find(|it| it.is_missing()) else {
                continue;
            };
            // A rule may be meant for only one of the gateways that see it.
            let counts = matches!(resource.kind, Kind::Gateway(_))
                || supplies.iter().all(Supply::is_missing);
            if counts && reported.replace(written.span) != Some(written.span) {
                let message =
                    format!("every TLS handshake with this credential fails, because {lack}");
                found.push(Diagnostic::new(
                    Level::Error,
                    "IST0101",
                    written.span,
                    message,
                ));
            }
        }
    }
}

fn of_gateway(gateway: &Gateway) -> Vec<Wish<'_>> {
    use GatewayTlsMode::{Mutual, OptionalMutual, Simple};
    let mut wishes = Vec::new();
    for tls in gateway.servers.iter().filter_map(|it| it.tls.as_deref()) {
        let mode = tls.effective_mode();
        if !matches!(mode, Simple | Mutual | OptionalMutual) {
            continue;
        }
        let names = tls
            .credential_names
            .iter()
            .flatten()
            .chain(&tls.credential_name);
        let mut names = names.filter(|name| !name.is_empty());
        wishes.extend(names.clone().map(certificate));
        if let Some(first) = names.next().filter(|_| mode != Simple) {
            wishes.push(authority(
                tls.ca_cert_credential_name.as_ref().unwrap_or(first),
            ));
        }
    }
    wishes
}

fn of_rule(rule: &DestinationRule) -> Vec<Wish<'_>> {
    let of_subsets = rule
        .subsets
        .iter()
        .filter_map(|it| it.traffic_policy.as_deref());
    let mut wishes = Vec::new();
    for policy in rule.traffic_policy.as_deref().into_iter().chain(of_subsets) {
        let of_ports = policy
            .port_level_settings
            .iter()
            .filter_map(|it| it.tls.as_ref());
        for tls in policy.tls.iter().chain(of_ports) {
            of_client(tls, &mut wishes);
        }
    }
    wishes
}

fn of_client<'a>(tls: &'a ClientTls, wishes: &mut Vec<Wish<'a>>) {
    let Some(name) = tls.credential_name.as_ref().filter(|name| !name.is_empty()) else {
        return;
    };
    let mode = tls.effective_mode();
    let verifies = matches!(mode, TlsMode::Simple | TlsMode::Mutual)
        && tls.insecure_skip_verify.as_deref() != Some(&true);
    wishes.extend((mode == TlsMode::Mutual).then(|| certificate(name)));
    wishes.extend(verifies.then(|| authority(name)));
}

fn certificate(name: &Text) -> Wish<'_> {
    (name, name.value.clone())
}

fn authority(name: &Text) -> Wish<'_> {
    (
        name,
        format_smolstr!("{}-cacert", name.trim_end_matches("-cacert")),
    )
}
