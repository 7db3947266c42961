//! IST0133: a DENY rule with only HTTP conditions meets a port that is not HTTP.

use foldhash::HashMap;
use manifest::{Kind, Resource};
use source::Level;
use translate::Protocol;

use super::{Findings, Survey};

/// Validation notes such a rule, but cannot see the ports.
pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mut opaque = HashMap::default();
    for service in &survey.services {
        let mut ports = service.ports.iter();
        if let Some(port) = ports.find(|it| matches!(it.protocol, Protocol::Tcp | Protocol::Tls)) {
            for pod in service.pods.iter().filter(|pod| pod.has_sidecar()) {
                opaque
                    .entry(pod.span)
                    .or_insert((&service.name, port.number));
            }
        }
    }
    for Resource { meta, kind, .. } in &survey.written {
        let Kind::AuthorizationPolicy(spec) = kind else {
            continue;
        };
        if spec.target_ref.is_some() || !spec.target_refs.is_empty() {
            continue;
        }
        for rule in spec
            .rules
            .iter()
            .filter(|it| survey.is_told("IST0133", it.span))
        {
            let pods = survey.governed(spec.selector.as_ref(), &meta.namespace);
            if let Some((service, port)) = pods.iter().find_map(|pod| opaque.get(&pod.span)) {
                let message = format!(
                    "port {port} of {service} is not HTTP, so there this rule denies without its HTTP conditions and closes connections: limit it with `ports`"
                );
                found.add(Level::Warning, "IST0133", rule.span, &message);
            }
        }
    }
}
