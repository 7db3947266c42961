//! A subset's labels pick none of its Service's pods, so its clusters have no endpoints.

use std::cell::LazyCell;

use foldhash::HashSet;
use smol_str::SmolStr;
use source::{Diagnostic, Level};

use crate::Mesh;
use crate::mesh::{Traffic, destinations};

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    let routed = LazyCell::new(|| routed_subsets(mesh));
    for rule in mesh.destination_rules() {
        let host = (mesh.settings()).full_host(&rule.spec.host, &rule.id.namespace);
        let Some(service) = mesh.service(&host).filter(|one| one.has_selector) else {
            continue;
        };
        for subset in &rule.spec.subsets {
            let mut pods = service.pods.iter();
            if pods.any(|pod| subset.labels.selects(&pod.labels)) {
                continue;
            }
            let name = &subset.name.value;
            let (level, effect) = if routed.contains(&(host.clone(), name)) {
                (
                    Level::Error,
                    "so requests sent to it get a 503 (UH: no healthy endpoint)",
                )
            } else {
                (
                    Level::Info,
                    "which does no harm while no route sends requests to it",
                )
            };
            let fix = mesh.adding_workload(service, Some(subset), subset.span.document);
            let service = &service.name;
            let message = format!("the subset \"{name}\" selects no pod of {service}, {effect}");
            found.push(Diagnostic::new(level, "IST0173", subset.span, message).with_fix(fix));
        }
    }
}

/// The hosts and subsets that get requests.
fn routed_subsets(mesh: &Mesh) -> HashSet<(SmolStr, &SmolStr)> {
    let mut routed = HashSet::default();
    for routing in mesh.virtual_services() {
        for (destination, traffic) in destinations(routing.spec) {
            if let (Some(subset), Traffic::Requests) = (&destination.subset, traffic) {
                let host = (mesh.settings()).full_host(&destination.host, &routing.id.namespace);
                routed.insert((host, &subset.value));
            }
        }
    }
    routed
}
