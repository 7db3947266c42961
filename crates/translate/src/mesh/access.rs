//! Which AuthorizationPolicies and RequestAuthentications are for a pod.

use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, PolicyTarget, Resource};
use smol_str::SmolStr;

use super::{Mesh, Pod, Role};

const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";

/// By namespace, oldest first.
pub(super) type AccessPolicies = HashMap<SmolStr, Vec<Rc<Resource>>>;

pub(super) fn index(resources: &[Rc<Resource>]) -> AccessPolicies {
    let mut index = AccessPolicies::default();
    for resource in resources {
        if let Kind::AuthorizationPolicy(_) | Kind::RequestAuthentication(_) = resource.kind {
            let namespace = resource.meta.namespace.clone();
            index.entry(namespace).or_default().push(resource.clone());
        }
    }
    index
}

impl Mesh {
    /// The AuthorizationPolicies and RequestAuthentications that guard `pod`: those of its own
    /// namespace, then those of the root namespace.
    pub fn access_policies(&self, pod: &Pod) -> Vec<&Resource> {
        let root = Some(&self.settings.root_namespace).filter(|it| **it != pod.namespace);
        let mut found = Vec::new();
        for namespace in [Some(&pod.namespace), root].into_iter().flatten() {
            let near = self.access_policies.get(namespace).into_iter().flatten();
            found.extend(near.map(|it| &**it).filter(|it| guards(it, pod)));
        }
        found
    }
}

fn guards(policy: &Resource, pod: &Pod) -> bool {
    let (selector, target, targets) = match &policy.kind {
        Kind::AuthorizationPolicy(it) => (&it.selector, &it.target_ref, &it.target_refs),
        Kind::RequestAuthentication(it) => (&it.selector, &it.target_ref, &it.target_refs),
        _ => return false,
    };
    if target.is_none() && targets.is_empty() {
        let picks = (selector.as_ref()).is_none_or(|it| it.match_labels.selects(&pod.labels));
        return picks && pod.role != Role::Plain;
    }
    // Targets of the other kinds are served by waypoints.
    let gateway = pod.labels.text(GATEWAY_NAME);
    let is_own = |it: &PolicyTarget| it.kind.value == "Gateway" && gateway == Some(&it.name);
    policy.meta.namespace == pod.namespace && target.iter().chain(targets).any(is_own)
}
