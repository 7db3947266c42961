//! An EnvoyFilter patches every proxy of the mesh, in every later version too.

use manifest::{ConfigPatch, Kind};
use source::{Diagnostic, Level};
use translate::Mesh;

use super::Findings;

pub(super) fn check(mesh: &Mesh, found: &mut Findings) {
    let root = &mesh.settings().root_namespace;
    for resource in mesh.extensions() {
        let Kind::EnvoyFilter(filter) = &resource.kind else {
            continue;
        };
        let has_selector = filter
            .selector
            .as_ref()
            .is_some_and(|it| !it.labels.is_empty());
        if resource.meta.namespace == *root
            && !has_selector
            && filter.target_refs.is_empty()
            && !filter.patches.iter().all(is_guarded)
        {
            let message = format!(
                "in {root}, with no `workloadSelector` and no `proxyVersion` to match, this patches proxies throughout the mesh, and will patch those of the next Istio too: if they reject it, none of them gets another update"
            );
            let span = resource.meta.name.span;
            found.add(
                Diagnostic::new(Level::Info, "mesh-wide-filter", span, message),
                None,
            );
        }
    }
}

fn is_guarded(patch: &ConfigPatch) -> bool {
    let proxy = patch.condition.as_ref().and_then(|it| it.proxy.as_ref());
    proxy.is_some_and(|proxy| proxy.version.is_some() || !proxy.metadata.is_empty())
}
