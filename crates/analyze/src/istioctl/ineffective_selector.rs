//! IST0166: a policy picks a Gateway API gateway by its labels.

use manifest::{Kind, Resource};
use source::Level;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for Resource { meta, kind, .. } in &survey.written {
        let selector = match kind {
            Kind::AuthorizationPolicy(spec) => &spec.selector,
            Kind::RequestAuthentication(spec) => &spec.selector,
            Kind::WasmPlugin(spec) => &spec.selector,
            _ => continue,
        };
        let Some(selector) = selector else { continue };
        let pods = survey
            .selected(&selector.match_labels, &meta.namespace)
            .into_iter();
        let mut pods = pods.filter(|pod| survey.is_written(pod.span));
        let named = pods.find_map(|pod| {
            Some((
                pod,
                pod.labels.text("gateway.networking.k8s.io/gateway-name")?,
            ))
        });
        let Some((pod, name)) = named else { continue };
        let (level, effect) = match pod.labels.text("gateway.istio.io/managed") {
            Some("istio.io-mesh-controller") => (
                Level::Warning,
                "A waypoint ignores selectors, so the policy does nothing there",
            ),
            _ => (
                Level::Info,
                "That works, unless istiod is set to ignore selectors there",
            ),
        };
        let message = format!(
            "this picks the Gateway {name} by its pods' labels. {effect}; `targetRefs` always works"
        );
        found.add(level, "IST0166", selector.span, &message);
    }
}
