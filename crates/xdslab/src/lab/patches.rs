//! What is wrong with EnvoyFilters, which shows only on the proxies that they select.

use std::rc::Rc;

use engine::{Proxy, Rejection};
use manifest::{Kind, Resource};
use source::{Diagnostic, Level, Order, Span};
use translate::size::TOO_LARGE;
use translate::{Miss, Pod, Role};

use super::{Lab, pod_name, rejected};

/// How many workloads are translated for one EnvoyFilter.
const MOST_WORKLOADS: usize = 12;
pub(super) const NO_MATCH: &str = "patch-matches-nothing";

impl Lab {
    pub(super) fn patch_diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for resource in self.network.mesh().extensions() {
            let Kind::EnvoyFilter(filter) = &resource.kind else {
                continue;
            };
            let mut pods = self.selected_workloads(resource);
            if pods.is_empty() {
                let span = filter
                    .selector
                    .as_ref()
                    .map_or(resource.meta.name.span, |it| it.span);
                let message = "this EnvoyFilter selects no proxy: it reaches only the pods of its own namespace, or from the root namespace, all";
                found.push(Diagnostic::new(Level::Warning, NO_MATCH, span, message));
            }
            // A patch may well be meant for a workload that is not looked at.
            let is_all = pods.len() <= MOST_WORKLOADS;
            pods.truncate(MOST_WORKLOADS);
            if let Some(overrun) = pods.iter().find_map(|pod| self.overrun(pod)) {
                found.extend((!found.contains(&overrun)).then_some(overrun));
                continue;
            }
            for patch in filter.patches.iter().filter(|_| is_all) {
                found.extend(self.never_matches(patch.span, &pods));
            }
            for refusal in pods.iter().flat_map(|pod| self.patch_rejections(pod)) {
                if !found.contains(&refusal) {
                    found.push(refusal);
                }
            }
        }
        found
    }

    fn overrun(&self, pod: &Pod) -> Option<Diagnostic> {
        let span = self.network.translation(pod).patching.overrun?;
        let message = format!(
            "with this one, the patches of {} make too many changes for xdslab, so none of them is applied. Narrow their `match`",
            pod_name(pod)
        );
        Some(Diagnostic::new(Level::Error, TOO_LARGE, span, message))
    }

    /// One pod of each, gateways first.
    fn selected_workloads(&self, resource: &Resource) -> Vec<&Rc<Pod>> {
        let mesh = self.network.mesh();
        let pods = mesh.pods().iter();
        let mut pods: Vec<_> = pods
            .filter(|pod| translate::patches_pod(resource, mesh, pod))
            .collect();
        pods.dedup_by_key(|pod| (pod.namespace.clone(), pod.workload.clone()));
        pods.order_by_key(|pod| pod.role != Role::Gateway);
        pods
    }

    /// Tells of the proxy on which the patch came closest.
    fn never_matches(&self, patch: Span, pods: &[&Rc<Pod>]) -> Option<Diagnostic> {
        let mut closest: Option<(Miss, &Pod)> = None;
        for pod in pods {
            let translation = self.network.translation(pod);
            let mut records = translation.patching.records.iter();
            let miss = records.find(|it| it.span == patch)?.miss.as_ref()?;
            if closest
                .as_ref()
                .is_none_or(|(best, _)| best.progress < miss.progress)
            {
                closest = Some((miss.clone(), pod));
            }
        }
        let (miss, pod) = closest?;
        let message = format!(
            "this patch changes nothing on any proxy that it selects. On {}, {miss}",
            pod_name(pod)
        );
        Some(Diagnostic::new(
            Level::Warning,
            NO_MATCH,
            miss.span,
            message,
        ))
    }

    fn patch_rejections(&self, pod: &Rc<Pod>) -> Vec<Diagnostic> {
        let Err(refused) = self.network.sidecar(pod) else {
            return Vec::new();
        };
        let mut reasons: Vec<&Rejection> = Vec::new();
        for reason in refused.reasons.iter() {
            if reasons.iter().all(|it| it.message != reason.message) {
                reasons.push(reason);
            }
        }
        let blamed = reasons.into_iter().filter_map(|reason| {
            let mut found = rejected(reason);
            found.span = self.culprit(reason, pod)?;
            Some(found)
        });
        blamed.collect()
    }

    /// The text of a patch that Envoy objects to, or else the patch without which it would not.
    fn culprit(&self, reason: &Rejection, pod: &Pod) -> Option<Span> {
        let patching = &self.network.translation(pod).patching;
        let applied = patching.records.iter().filter(|it| it.miss.is_none());
        let mut patches = applied.map(|it| it.span);
        let origin = reason.origin.span();
        let within = origin.filter(|span| patches.clone().any(|it| it.contains(*span)));
        within.or_else(|| {
            patches.rfind(|patch| {
                let others = Proxy::new(&patching.without(*patch, self.network.mesh(), pod)).err();
                others
                    .iter()
                    .flatten()
                    .all(|it| it.message != reason.message)
            })
        })
    }
}
