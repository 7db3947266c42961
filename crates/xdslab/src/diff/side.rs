//! One proxy's configuration in both versions.

use std::net::IpAddr;
use std::rc::Rc;

use engine::Address;
use foldhash::{HashMap, HashSet};
use source::Order;
use translate::{Plumbing, Pod, Translation};
use xds::{Layer, Node, Snapshot, Value};

use super::renumber::Renumbering;
use crate::Lab;
use crate::explain::{Atlas, address_of};

const LOCALITY: &str = "envoy.config.endpoint.v3.LocalityLbEndpoints";
const ENDPOINT: &str = "envoy.config.endpoint.v3.LbEndpoint";

pub(super) struct Pair<'a> {
    pub sides: [Side<'a>; 2],
    /// The clusters that appear, vanish or get other endpoints.
    pub moved: HashSet<&'a str>,
}

pub(super) struct Side<'a> {
    /// With the new version's addresses, unlike the atlas's.
    pub snapshot: &'a Snapshot,
    pub atlas: Atlas<'a>,
    pub plumbing: &'a Plumbing,
    /// Each with its endpoints.
    clusters: HashMap<&'a str, (&'a Node, Option<&'a Node>)>,
    renumbering: Option<&'a Renumbering>,
}

impl<'a> Pair<'a> {
    pub fn new(
        labs: &'a [Lab; 2],
        pods: &'a [Option<Rc<Pod>>; 2],
        translations: [&'a Translation; 2],
        renumbered: &'a Snapshot,
        renumbering: &'a Renumbering,
    ) -> Self {
        let snapshots = [renumbered, &translations[1].snapshot];
        let sides = [0, 1].map(|at| Side {
            snapshot: snapshots[at],
            atlas: Atlas::new(&labs[at], pods[at].as_deref(), translations[at], None),
            plumbing: &translations[at].plumbing,
            clusters: index(snapshots[at]),
            renumbering: (at == 0).then_some(renumbering),
        });
        let [old, new] = &sides;
        let has_moved = |name: &&str| {
            old.assignment(name) != new.assignment(name)
                && old.endpoints(name) != new.endpoints(name)
        };
        let clusters = snapshots.into_iter().flat_map(|it| &it.clusters);
        let names = clusters.map(|it| Layer::Cluster.name_of(it));
        let moved = names.filter(has_moved).collect();
        Pair { sides, moved }
    }

    /// A gateway's ports, as its Services and as its pod number them.
    pub fn outer_ports(&self, version: usize) -> Vec<(u16, u16)> {
        let atlas = &self.sides[version].atlas;
        let gateway = atlas.pod.filter(|pod| pod.is_gateway());
        let entrances = gateway
            .map(|pod| atlas.mesh.entrances(pod))
            .unwrap_or_default();
        let mut ports: Vec<_> = entrances
            .iter()
            .map(|(_, outer, inner)| (*outer, *inner))
            .collect();
        ports.order_by_key(|port| *port);
        ports
    }

    pub fn names_moved_cluster(&self, node: &Node) -> bool {
        let mut found = false;
        if !self.moved.is_empty() {
            each_text(node, &mut |_, text| found |= self.moved.contains(text));
        }
        found
    }
}

impl<'a> Side<'a> {
    pub fn cluster(&self, name: &str) -> Option<&'a Node> {
        self.clusters.get(name).map(|(cluster, _)| *cluster)
    }

    fn assignment(&self, cluster: &str) -> Option<Option<&'a Node>> {
        self.clusters
            .get(cluster)
            .map(|(_, assignment)| *assignment)
    }

    /// All that is said of each endpoint, in an order of no meaning. `None` without the cluster.
    pub fn endpoints(&self, cluster: &str) -> Option<Vec<String>> {
        let mut all = Vec::new();
        for locality in self
            .assignment(cluster)?
            .iter()
            .flat_map(|it| it.each("endpoints"))
        {
            let place = xds::message_to_json(&locality.without("lb_endpoints"), LOCALITY);
            for endpoint in locality.each("lb_endpoints") {
                all.push(format!(
                    "{}{place}",
                    xds::message_to_json(endpoint, ENDPOINT)
                ));
            }
        }
        all.order_by_key(|it| it.clone());
        Some(all)
    }

    /// The pods or addresses of the healthy ones. `None` unless the cluster lists its endpoints.
    pub fn endpoint_titles(&self, cluster: &str) -> Option<Vec<String>> {
        let localities = self.assignment(cluster)??.each("endpoints").iter();
        let is_healthy = |it: &&Node| it.text("health_status").is_none_or(|it| it != "UNHEALTHY");
        let healthy = localities
            .flat_map(|it| it.each("lb_endpoints"))
            .filter(is_healthy);
        let title = |mut address: Address| {
            if let Address::Ip(socket) = &mut address {
                socket.set_ip(self.original(socket.ip()));
            }
            self.atlas.endpoint_title(&address)
        };
        Some(healthy.filter_map(address_of).map(title).collect())
    }

    /// The address as this version's own lab knows it.
    pub fn original(&self, ip: IpAddr) -> IpAddr {
        self.renumbering.map_or(ip, |it| it.original(ip))
    }
}

fn index(snapshot: &Snapshot) -> HashMap<&str, (&Node, Option<&Node>)> {
    let assignments = snapshot.endpoints.iter();
    let assignments: HashMap<_, _> = assignments
        .map(|it| (Layer::Endpoint.name_of(it), it))
        .collect();
    let mut clusters = HashMap::default();
    for cluster in &snapshot.clusters {
        let assignment = match xds::assignment_of(cluster) {
            Some(name) => assignments.get(name).copied(),
            None => cluster.get("load_assignment"),
        };
        clusters.insert(Layer::Cluster.name_of(cluster), (cluster, assignment));
    }
    clusters
}

/// Visits each string that is a field's value, with the field's name.
pub(super) fn each_text(node: &Node, visit: &mut dyn FnMut(&str, &str)) {
    node.items().iter().for_each(|item| each_text(item, visit));
    for (name, value) in node.fields() {
        match &value.value {
            Value::Text(text) => visit(name, text),
            _ => each_text(value, visit),
        }
    }
}

pub(super) fn without(node: &Node, fields: &[&str]) -> Node {
    fields
        .iter()
        .fold(node.clone(), |rest, field| rest.without(field))
}
