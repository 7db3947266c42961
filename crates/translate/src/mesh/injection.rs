//! Whether a pod has a proxy.

use manifest::{Labels, PodSpec};

use super::Role;

const PROXY_CONTAINER: &str = "istio-proxy";
const INJECT: &str = "sidecar.istio.io/inject";
const REVISION: &str = "istio.io/rev";

/// A Pod, or a workload's template for them.
pub(super) struct Blueprint<'a> {
    pub labels: &'a Labels,
    pub annotations: &'a Labels,
    pub spec: &'a PodSpec,
    /// The injector has had its turn already.
    pub running: bool,
}

/// `namespace` has the labels of the pod's Namespace, if the input has it.
pub(super) fn role(pod: &Blueprint, namespace: Option<&Labels>) -> Role {
    let spec = pod.spec;
    let mut containers = spec.containers.iter().chain(&spec.init_containers);
    if matches!(&spec.containers[..], [only] if *only.name == PROXY_CONTAINER) {
        Role::Gateway
    } else if containers.any(|container| *container.name == PROXY_CONTAINER)
        || pod.labels.text("security.istio.io/tlsMode") == Some("istio")
        || (!pod.running && is_injected(pod, namespace))
    {
        Role::Sidecar
    } else {
        Role::Plain
    }
}

fn is_injected(pod: &Blueprint, namespace: Option<&Labels>) -> bool {
    let wish = pod.labels.text(INJECT).or(pod.annotations.text(INJECT));
    let on_host = pod.spec.host_network.as_ref().is_some_and(|on| on.value);
    if wish == Some("false") || on_host {
        return false;
    }
    namespace.is_none_or(|namespace| match namespace.text("istio-injection") {
        Some(setting) => setting == "enabled",
        None => {
            pod.labels.text(INJECT) == Some("true")
                || pod.labels.get(REVISION).is_some()
                || namespace.get(REVISION).is_some()
        }
    })
}
