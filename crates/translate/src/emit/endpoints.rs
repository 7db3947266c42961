//! The addresses behind each cluster (EDS).

use foldhash::HashMap;
use smol_str::{SmolStr, ToSmolStr};
use xds::{Message, Node};

use super::mtls::sidecar_mark;
use super::proto::only;
use crate::mesh::{CANONICAL_NAME, CANONICAL_REVISION, EndpointHost, Locality};
use crate::plan::{Cluster, Discovery, Group};
use crate::{Endpoint, Settings};

pub(super) struct Assignments<'a> {
    settings: &'a Settings,
    /// By whether it is marked, too. An endpoint is in its service's cluster and in its subsets'.
    made: HashMap<(*const Endpoint, bool), Node>,
    mark: Node,
}

impl<'a> Assignments<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        Assignments {
            settings,
            made: HashMap::default(),
            mark: sidecar_mark(),
        }
    }

    /// `None` for a cluster that does not ask for endpoints.
    pub(super) fn of(&mut self, cluster: &Cluster<'a>) -> Option<Node> {
        match &cluster.discovery {
            Discovery::Endpoints(groups) => Some(self.listing(cluster, groups)),
            _ => None,
        }
    }

    pub(super) fn listing(&mut self, cluster: &Cluster, groups: &[Group<'a>]) -> Node {
        let groups = groups.iter().map(|group| {
            let members = group.endpoints.iter().map(|one| self.member(one, cluster));
            let priority = Node::from(group.priority).because(group.priority_origin);
            only("locality", locality(group.locality))
                .set_all("lb_endpoints", members)
                .set(
                    "load_balancing_weight",
                    Node::from(group.weight).because(group.weight_origin),
                )
                .set_some("priority", (group.priority > 0).then_some(priority))
        });
        only("cluster_name", cluster.spelt.clone())
            .set_all("endpoints", groups)
            .because(cluster.origin)
    }

    fn member(&mut self, one: &'a Endpoint, cluster: &Cluster) -> Node {
        let is_marked = cluster.marking.unmarked(cluster.service, one).is_none();
        let make = || endpoint(one, is_marked.then(|| self.mark.clone()), self.settings);
        self.made
            .entry((one, is_marked))
            .or_insert_with(make)
            .clone()
    }
}

fn locality(locality: &Locality) -> Message {
    let known = |part: &SmolStr| (!part.is_empty()).then(|| part.clone());
    Message::new()
        .set_some("region", known(&locality.region))
        .set_some("zone", known(&locality.zone))
        .set_some("sub_zone", known(&locality.subzone))
}

fn endpoint(endpoint: &Endpoint, mark: Option<Node>, settings: &Settings) -> Node {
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
    let parts: [&str; 5] = [
        &endpoint.workload,
        &endpoint.namespace,
        app.unwrap_or(&endpoint.workload),
        version.filter(|name| *name != "latest").unwrap_or_default(),
        &settings.cluster_id,
    ];
    parts.join(";").into()
}
