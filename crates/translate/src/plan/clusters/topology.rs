//! A client's labels, with those that istiod adds to say where it runs.

use crate::mesh::Locality;
use crate::{Pod, Settings};

pub(super) const NETWORK: &str = "topology.istio.io/network";
pub(super) const REGION: &str = "topology.kubernetes.io/region";
pub(super) const ZONE: &str = "topology.kubernetes.io/zone";
pub(super) const SUBZONE: &str = "topology.istio.io/subzone";
pub(super) const NODE: &str = "kubernetes.io/hostname";
const CLUSTER: &str = "topology.istio.io/cluster";

pub(super) struct Topology<'a> {
    pod: &'a Pod,
    cluster: &'a str,
}

impl<'a> Topology<'a> {
    pub fn of(pod: &'a Pod, settings: &'a Settings) -> Self {
        let cluster = &settings.cluster_id;
        Topology { pod, cluster }
    }

    pub fn locality(&self) -> &'a Locality {
        &self.pod.locality
    }

    pub fn label(&self, key: &str) -> Option<&'a str> {
        let added = match key {
            REGION => self.locality().region.as_str(),
            ZONE => self.locality().zone.as_str(),
            SUBZONE => self.locality().subzone.as_str(),
            NODE => self.pod.node.as_str(),
            CLUSTER => self.cluster,
            _ => "",
        };
        Some(added)
            .filter(|value| !value.is_empty())
            .or(self.pod.labels.text(key))
    }
}
