//! IST0149: a route tests a JWT claim on a gateway that verifies no token.

use manifest::{Kind, VirtualService};
use source::{Level, Span};
use translate::Pod;

use super::survey::ANYWHERE;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mut policies = Vec::new();
    for resource in &survey.written {
        if let Kind::RequestAuthentication(spec) = &resource.kind {
            policies.push((
                survey.reach(&resource.meta.namespace),
                spec.selector.as_ref(),
            ));
        }
    }
    let is_unverified = |pod: &Pod| {
        let is_known =
            survey.is_written(pod.span) && (survey.coverage.is_whole || !policies.is_empty());
        is_known
            && !policies.iter().any(|(reach, selector)| {
                (*reach == ANYWHERE || *reach == pod.namespace)
                    && selector.is_none_or(|it| it.match_labels.selects(&pod.labels))
            })
    };
    for (meta, spec) in &survey.routings {
        let Some(span) = first_claim(spec) else {
            continue;
        };
        if let Some(pod) = survey
            .gateway_pods(meta, spec)
            .into_iter()
            .find(|pod| is_unverified(pod))
        {
            let message = format!(
                "no RequestAuthentication selects the gateway {}, so it reads no token, and treats every request as one without this claim",
                pod.workload
            );
            found.add(Level::Error, "IST0149", span, &message);
        }
    }
}

fn first_claim(spec: &VirtualService) -> Option<Span> {
    let matches = spec.http.iter().flat_map(|rule| &rule.matches);
    let mut headers = matches.flat_map(|it| it.headers.iter().chain(&it.without_headers));
    Some(
        headers
            .find(|it| {
                it.key
                    .to_ascii_lowercase()
                    .starts_with("@request.auth.claims")
            })?
            .span,
    )
}
