//! IST0101: a destination's `exportTo` hides it from the proxies that are to send there.

use source::Level;
use translate::lookup::{Traffic, destinations, is_exported};

use super::survey::is_for_sidecars;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for (meta, spec) in survey
        .routings
        .iter()
        .filter(|(_, it)| !it.hosts.is_empty())
    {
        let pods = survey.gateway_pods(meta, spec).into_iter();
        let mut viewers: Vec<_> = pods
            .filter(|pod| survey.is_written(pod.span))
            .map(|pod| &pod.namespace)
            .collect();
        viewers.extend(is_for_sidecars(&spec.gateways).then_some(&meta.namespace));
        for (destination, traffic) in destinations(spec) {
            let services = survey
                .mesh
                .services_named(&survey.full_host(&destination.host, meta));
            if services.is_empty() || !matches!(traffic, Traffic::Requests | Traffic::Connections) {
                continue;
            }
            let sees = |namespace: &str| {
                services
                    .iter()
                    .any(|it| is_exported(survey.mesh, it, namespace))
            };
            if let Some(namespace) = viewers.iter().find(|it| !sees(it)) {
                let message = format!(
                    "{} is not exported to the namespace {namespace}, so traffic that proxies there send here fails (503 NC: no such cluster)",
                    destination.host.value
                );
                found.add(Level::Warning, "IST0101", destination.host.span, &message);
            }
        }
    }
}
