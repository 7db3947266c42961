//! IST0110, IST0111: several Sidecars are for one pod, which takes only the oldest.

use foldhash::HashMap;
use manifest::{Kind, Resource};
use source::Level;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let (mut defaults, mut owners) = (HashMap::default(), HashMap::default());
    for Resource { meta, kind, .. } in &survey.written {
        let Kind::Sidecar(spec) = kind else { continue };
        let (home, name) = (meta.namespace.as_str(), meta.name.as_str());
        let Some(selector) = spec.selector.as_ref().filter(|it| !it.labels.is_empty()) else {
            let first = *defaults.entry(home).or_insert(name);
            if first != name {
                let message = format!(
                    "the namespace {home} has another Sidecar without a selector, {first}, which comes first (by age, then name), so no proxy uses this one"
                );
                found.add(Level::Error, "IST0111", meta.name.span, &message);
            }
            continue;
        };
        let mut lost = None;
        for pod in survey.selected(&selector.labels, home) {
            let first = *owners.entry(pod.span).or_insert(name);
            if first != name && survey.is_written(pod.span) {
                lost.get_or_insert((&pod.workload, first));
            }
        }
        if let Some((workload, first)) = lost {
            let message = format!(
                "the Sidecar {first} also selects {workload} and comes first (by age, then name), so that proxy ignores this one"
            );
            found.add(Level::Error, "IST0110", selector.span, &message);
        }
    }
}
