//! IST0174: a DestinationRule's host is no service.

use std::cell::LazyCell;

use foldhash::HashSet;
use manifest::{Kind, Resource};
use source::Level;
use translate::lookup::{covers, destinations};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mesh = survey.mesh;
    let routed = LazyCell::new(|| {
        let mut routed = HashSet::default();
        for (meta, spec) in &survey.routings {
            routed.extend(destinations(spec).map(|(it, _)| survey.full_host(&it.host, meta)));
        }
        routed
    });
    let namespaces: HashSet<_> = survey
        .services
        .iter()
        .map(|it| it.namespace.as_str())
        .collect();
    let has_entries = mesh.services().any(|it| !it.is_kubernetes());
    let suffix = format!(".svc.{}", mesh.settings().cluster_domain);
    for Resource { meta, kind, .. } in &survey.written {
        let Kind::DestinationRule(spec) = kind else {
            continue;
        };
        let host = survey.full_host(&spec.host, meta);
        let is_wildcard = host.starts_with('*');
        if mesh.service(&host).is_some()
            || (is_wildcard && mesh.services().any(|it| covers(&host, &it.host)))
        {
            continue;
        }
        let meant = mesh.service(&format!("{}{suffix}", host.trim_end_matches(".svc")));
        // Of part of a cluster, only a place from which some service was pasted counts as known.
        let is_known = match host.strip_suffix(&suffix).and_then(|it| it.split_once('.')) {
            _ if is_wildcard => false,
            Some((_, namespace)) => namespaces.contains(namespace),
            None => has_entries || meant.is_some(),
        };
        if !is_known && !survey.coverage.is_whole {
            continue;
        }
        let mut message = format!(
            "no Service or ServiceEntry has the host {host}, so this rule applies to no traffic"
        );
        if let Some(meant) = meant {
            message += &format!(
                ": Istio does not complete a name with a dot, so write {}",
                meant.host
            );
        }
        // A route to the host has the graver finding for the same cause.
        let level = if routed.contains(&host) {
            Level::Info
        } else {
            Level::Warning
        };
        found.add(level, "IST0174", spec.host.span, &message);
    }
}
