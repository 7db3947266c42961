//! IST0140: a gateway sends to a whole service, past the subsets that sidecars choose.

use std::cell::LazyCell;

use foldhash::HashMap;
use manifest::Meta;
use smol_str::SmolStr;
use source::Level;
use translate::lookup::{Traffic, destinations};

use super::survey::{MESH, is_for_sidecars, name_of};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let steered = LazyCell::new(|| steered_hosts(survey));
    for (meta, spec) in &survey.routings {
        if spec.gateways.iter().all(|name| name.value == MESH) {
            continue;
        }
        for (destination, traffic) in destinations(spec) {
            let host = survey.full_host(&destination.host, meta);
            let Some(other) = steered.get(&host).filter(|it| it.span != meta.span) else {
                continue;
            };
            if destination.subset.is_some() || traffic != Traffic::Requests {
                continue;
            }
            let pods = survey.mesh.service(&host).map_or(&[][..], |it| &it.pods);
            let is_one_workload = pods
                .first()
                .is_some_and(|first| pods.iter().all(|pod| pod.span == first.span));
            let (level, effect) = match is_one_workload {
                true => (
                    Level::Info,
                    "which does no harm while it has only one workload",
                ),
                false => (
                    Level::Warning,
                    "so they are spread over all its pods: name the subsets here too",
                ),
            };
            let message = format!(
                "requests from the gateway do not go on through {}, which picks subsets of {}, {effect}",
                name_of(other),
                destination.host.value
            );
            found.add(level, "IST0140", destination.host.span, &message);
        }
    }
}

/// The hosts whose subsets sidecars choose between, each with the VirtualService that has them do so.
fn steered_hosts<'a>(survey: &Survey<'a>) -> HashMap<SmolStr, &'a Meta> {
    let mut steered = HashMap::default();
    for (meta, spec) in survey
        .routings
        .iter()
        .filter(|(_, it)| is_for_sidecars(&it.gateways))
    {
        for (destination, traffic) in destinations(spec) {
            let host = survey.full_host(&destination.host, meta);
            let is_own = || {
                spec.hosts
                    .iter()
                    .any(|it| survey.full_host(it, meta) == host)
            };
            if destination.subset.is_some() && traffic == Traffic::Requests && is_own() {
                steered.entry(host).or_insert(*meta);
            }
        }
    }
    steered
}
