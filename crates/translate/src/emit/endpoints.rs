//! The addresses behind each cluster (EDS).

use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node};

use super::mtls::sidecar_mark;
use super::proto::{address, marker, only};
use crate::mesh::{CANONICAL_NAME, CANONICAL_REVISION};
use crate::plan::{Cluster, Discovery};
use crate::{Endpoint, Settings};

/// `None` for a cluster that does not ask for endpoints.
pub(super) fn assignment(cluster: &Cluster, settings: &Settings) -> Option<Node> {
    let Discovery::Endpoints(endpoints) = &cluster.discovery else {
        return None;
    };
    let members = endpoints.iter().filter_map(|one| endpoint(one, settings));
    let weight = u32::try_from(endpoints.len()).unwrap_or(u32::MAX);
    let locality = (weight > 0).then(|| {
        marker("locality")
            .set_all("lb_endpoints", members)
            .set("load_balancing_weight", weight)
    });
    let assignment = only("cluster_name", &cluster.name).set_all("endpoints", locality);
    Some(assignment.because(cluster.origin))
}

fn endpoint(endpoint: &Endpoint, settings: &Settings) -> Option<Node> {
    let mark = endpoint.has_sidecar.then(sidecar_mark);
    let metadata = Message::new()
        .set_some("envoy.transport_socket_match", mark)
        .set("istio", only("workload", workload(endpoint, settings)));
    Some(
        only("endpoint", only("address", address(endpoint.address()?)))
            .set("health_status", "HEALTHY")
            .set("metadata", only("filter_metadata", metadata))
            .set("load_balancing_weight", 1)
            .because(endpoint.span),
    )
}

/// Who is at the address, for the client's metrics.
fn workload(pod: &Endpoint, settings: &Settings) -> SmolStr {
    let app = pod.label(&[CANONICAL_NAME, "app.kubernetes.io/name", "app"]);
    let version = pod.label(&[CANONICAL_REVISION, "app.kubernetes.io/version", "version"]);
    format_smolstr!(
        "{};{};{};{};{}",
        pod.workload,
        pod.namespace,
        app.unwrap_or(&pod.workload),
        version.filter(|name| *name != "latest").unwrap_or_default(),
        settings.cluster_id,
    )
}
