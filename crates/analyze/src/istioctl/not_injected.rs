//! IST0102: a Namespace does not say whether its pods get sidecars.

use manifest::{Kind, Resource};
use source::Level;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for Resource { meta, kind, .. } in &survey.written {
        let (Kind::Namespace, name) = (kind, meta.name.as_str()) else {
            continue;
        };
        let labels = ["istio-injection", "istio.io/rev", "istio.io/dataplane-mode"];
        let is_settled = labels.iter().any(|label| meta.labels.get(label).is_some());
        let is_system = name.starts_with("kube-") || name == survey.mesh.settings().root_namespace;
        let pods = survey.pods_in(name);
        let all_have_proxies = !pods.is_empty() && pods.iter().all(|pod| pod.has_proxy());
        if !(is_settled || is_system || all_have_proxies) {
            let message = "without the label `istio-injection: enabled`, pods here get no sidecar unless they ask for one, and no routing rule applies to what they send";
            found.add(Level::Info, "IST0102", meta.name.span, message);
        }
    }
}
