//! IST0101, IST0127: a selector picks no pod, so its resource does nothing.

use manifest::{Kind, Labels, Resource};
use source::{Level, Span};
use translate::Pod;

use super::survey::{ANYWHERE, labels_text};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    // Of part of a cluster, only a place from which some pod was pasted counts as known.
    let knows = |namespace, is_peer: &dyn Fn(&Pod) -> bool| {
        let mut pods = survey.pods_in(namespace).iter();
        survey.coverage.is_whole || pods.any(|pod| is_peer(pod) && survey.is_written(pod.span))
    };
    for Resource { meta, kind, .. } in &survey.written {
        let home = meta.namespace.as_str();
        match kind {
            Kind::Gateway(spec) => {
                let is_idle = survey.selected(&spec.selector, ANYWHERE).is_empty();
                if let Some((span, labels)) =
                    written(&spec.selector).filter(|_| is_idle && knows(ANYWHERE, &Pod::is_gateway))
                {
                    let message = format!(
                        "no pod has {labels}, so nothing listens on this Gateway's ports and connections are refused"
                    );
                    found.add(Level::Error, "IST0101", span, &message);
                }
            }
            Kind::Sidecar(spec) => {
                let Some(selector) = &spec.selector else {
                    continue;
                };
                let is_idle = survey.selected(&selector.labels, home).is_empty();
                if let Some((span, labels)) =
                    written(&selector.labels).filter(|_| is_idle && knows(home, &|_| true))
                {
                    let message = format!(
                        "no pod in the namespace {home} has {labels}, so this Sidecar changes no proxy"
                    );
                    found.add(Level::Error, "IST0101", span, &message);
                }
            }
            Kind::AuthorizationPolicy(spec)
                if spec.target_ref.is_none() && spec.target_refs.is_empty() =>
            {
                let (reach, selector) = (survey.reach(home), spec.selector.as_ref());
                let labels = selector.map(|it| &it.match_labels);
                let pods = survey.governed(selector, home);
                if pods.iter().any(|pod| pod.has_proxy()) || !knows(home, &|_| true) {
                    continue;
                }
                let (span, labels) = labels
                    .and_then(written)
                    .unwrap_or((meta.name.span, String::new()));
                let cause = match (pods.is_empty(), labels.is_empty()) {
                    (false, _) => "the pods that this policy is for have no sidecar".to_owned(),
                    (_, true) => format!("the namespace {home} has no pod"),
                    _ if reach == ANYWHERE => format!("no pod has {labels}"),
                    _ => format!("no pod in the namespace {home} has {labels}"),
                };
                let message = format!("{cause}, so no request is checked against it");
                found.add(Level::Warning, "IST0127", span, &message);
            }
            _ => {}
        }
    }
}

/// Where a selector's labels are, and how they read. `None` if it has none.
fn written(selector: &Labels) -> Option<(Span, String)> {
    let spans = || selector.iter().map(|label| label.span);
    let span = spans().min()?.through(spans().max()?);
    let noun = if selector.len() == 1 {
        "label"
    } else {
        "labels"
    };
    Some((span, format!("the {noun} {}", labels_text(selector))))
}
