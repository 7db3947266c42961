//! A workload's labels, with those that istiod adds to say where it runs.

use manifest::Labels;

use crate::mesh::Locality;
use crate::{Endpoint, Pod, Settings};

pub(super) const NETWORK: &str = "topology.istio.io/network";
pub(super) const REGION: &str = "topology.kubernetes.io/region";
pub(super) const ZONE: &str = "topology.kubernetes.io/zone";
pub(super) const SUBZONE: &str = "topology.istio.io/subzone";
pub(super) const NODE: &str = "kubernetes.io/hostname";
const CLUSTER: &str = "topology.istio.io/cluster";

pub(super) struct Topology<'a> {
    labels: &'a Labels,
    pub locality: &'a Locality,
    node: &'a str,
    network: &'a str,
    pub cluster: &'a str,
}

impl<'a> Topology<'a> {
    pub fn of_pod(pod: &'a Pod, settings: &'a Settings) -> Self {
        Topology {
            labels: &pod.labels,
            locality: &pod.locality,
            node: &pod.node,
            network: "",
            cluster: &settings.cluster_id,
        }
    }

    pub fn of_endpoint(endpoint: &'a Endpoint, cluster: &'a str) -> Self {
        Topology {
            labels: &endpoint.labels,
            locality: &endpoint.locality,
            node: &endpoint.node,
            network: &endpoint.network,
            cluster,
        }
    }

    pub fn label(&self, key: &str) -> Option<&'a str> {
        let written = self.labels.text(key);
        let added = match key {
            REGION => self.locality.region.as_str(),
            ZONE => self.locality.zone.as_str(),
            SUBZONE => self.locality.subzone.as_str(),
            NODE => self.node,
            CLUSTER => self.cluster,
            NETWORK if written.is_none() => self.network,
            _ => "",
        };
        Some(added).filter(|value| !value.is_empty()).or(written)
    }

    pub fn has(&self, labels: &Labels) -> bool {
        (labels.iter()).all(|pair| self.label(&pair.key) == Some(pair.value.as_str()))
    }
}
