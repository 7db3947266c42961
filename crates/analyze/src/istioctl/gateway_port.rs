//! IST0162: a server listens on a port to which the gateway's Service does not lead.

use foldhash::HashMap;
use manifest::PortRef;
use source::Level;
use translate::Service;

use super::survey::ANYWHERE;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    if survey.gateways.is_empty() {
        return;
    }
    let mut fronts: HashMap<_, Vec<&Service>> = HashMap::default();
    for service in survey.mesh.services().filter(|it| it.is_kubernetes()) {
        for pod in service.pods.iter().filter(|pod| pod.has_proxy()) {
            fronts.entry(pod.span).or_default().push(service);
        }
    }
    for (_, spec) in survey
        .gateways
        .iter()
        .filter(|(_, spec)| !spec.selector.is_empty())
    {
        let pods = survey.selected(&spec.selector, ANYWHERE);
        let services: Vec<_> = pods
            .iter()
            .filter_map(|pod| fronts.get(&pod.span))
            .flatten()
            .collect();
        let is_known = match services.is_empty() {
            true => survey.coverage.is_whole && !pods.is_empty(),
            false => services.iter().all(|it| survey.is_written(it.span)),
        };
        for number in spec
            .servers
            .iter()
            .filter(|_| is_known)
            .map(|it| &it.port.number)
        {
            // A server on a Unix socket has port 0.
            let Some(wanted) = u16::try_from(number.value).ok().filter(|it| *it != 0) else {
                continue;
            };
            if !services.iter().any(|service| leads_to(service, wanted)) {
                let message = format!(
                    "no Service of the gateway has port {wanted}, so clients that call it there are refused, although the pod listens"
                );
                found.add(Level::Warning, "IST0162", number.span, &message);
            }
        }
    }
}

fn leads_to(service: &Service, number: u16) -> bool {
    service.ports.iter().any(|port| {
        port.number == number
            || port.target == PortRef::Number(number)
            || service.endpoints(port).any(|it| it.port == number)
    })
}
