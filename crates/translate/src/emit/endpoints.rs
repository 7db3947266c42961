//! The addresses behind each cluster (EDS).

use smol_str::{SmolStr, ToSmolStr, format_smolstr};
use xds::{Message, Node};

use super::mtls::sidecar_mark;
use super::proto::only;
use crate::mesh::{CANONICAL_NAME, CANONICAL_REVISION, EndpointHost, Locality};
use crate::plan::{Cluster, Discovery, Group};
use crate::{Endpoint, Settings};

/// `None` for a cluster that does not ask for endpoints.
pub(super) fn assignment(cluster: &Cluster, settings: &Settings) -> Option<Node> {
    match &cluster.discovery {
        Discovery::Endpoints(groups) => Some(load_assignment(cluster, groups, settings)),
        _ => None,
    }
}

pub(super) fn load_assignment(cluster: &Cluster, groups: &[Group], settings: &Settings) -> Node {
    let groups = groups.iter().map(|group| {
        let members = group
            .endpoints
            .iter()
            .map(|one| endpoint(one, cluster, settings));
        let priority = Node::from(group.priority).because(group.priority_origin);
        only("locality", locality(group.locality))
            .set_all("lb_endpoints", members)
            .set(
                "load_balancing_weight",
                Node::from(group.weight).because(group.weight_origin),
            )
            .set_some("priority", (group.priority > 0).then_some(priority))
    });
    only("cluster_name", &cluster.name)
        .set_all("endpoints", groups)
        .because(cluster.origin)
}

fn locality(locality: &Locality) -> Message {
    let known = |part: &SmolStr| (!part.is_empty()).then(|| part.clone());
    Message::new()
        .set_some("region", known(&locality.region))
        .set_some("zone", known(&locality.zone))
        .set_some("sub_zone", known(&locality.subzone))
}

fn endpoint(endpoint: &Endpoint, cluster: &Cluster, settings: &Settings) -> Node {
    let mark = (cluster
        .marking
        .unmarked(cluster.service, endpoint)
        .is_none())
    .then(sidecar_mark);
    let metadata = Message::new()
        .set_some("envoy.transport_socket_match", mark)
        .set("istio", only("workload", workload(endpoint, settings)));
    only("endpoint", only("address", address(endpoint)))
        .set_some("health_status", health(endpoint))
        .set("metadata", only("filter_metadata", metadata))
        .set("load_balancing_weight", endpoint.weight)
        .because(endpoint.span)
}

fn address(endpoint: &Endpoint) -> Message {
    let host = match &endpoint.host {
        EndpointHost::Ip(ip) => ip.to_smolstr(),
        EndpointHost::Name(name) => name.clone(),
        EndpointHost::Socket(path) => return only("pipe", only("path", path.clone())),
    };
    only(
        "socket_address",
        only("address", host).set("port_value", endpoint.port),
    )
}

/// Only Kubernetes vouches for health; Istio's own entries leave it unknown.
fn health(endpoint: &Endpoint) -> Option<&'static str> {
    match endpoint.ready {
        true => (!endpoint.from_entry).then_some("HEALTHY"),
        false => Some("UNHEALTHY"),
    }
}

/// Who is at the address, for the client's metrics.
fn workload(endpoint: &Endpoint, settings: &Settings) -> SmolStr {
    let app = endpoint.label(&[CANONICAL_NAME, "app.kubernetes.io/name", "app"]);
    let version = endpoint.label(&[CANONICAL_REVISION, "app.kubernetes.io/version", "version"]);
    format_smolstr!(
        "{};{};{};{};{}",
        endpoint.workload,
        endpoint.namespace,
        app.unwrap_or(&endpoint.workload),
        version.filter(|name| *name != "latest").unwrap_or_default(),
        settings.cluster_id,
    )
}
