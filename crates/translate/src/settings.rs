//! Mesh-wide settings, which every stage takes as data.

use std::time::Duration;

use smol_str::SmolStr;

/// The default is Istio's default profile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Where rules for the whole mesh live.
    pub root_namespace: SmolStr,
    /// The suffix of the cluster's DNS names.
    pub cluster_domain: SmolStr,
    pub trust_domain: SmolStr,
    pub cluster_id: SmolStr,
    pub connect_timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            root_namespace: "istio-system".into(),
            cluster_domain: "cluster.local".into(),
            trust_domain: "cluster.local".into(),
            cluster_id: "Kubernetes".into(),
            connect_timeout: Duration::from_secs(10),
        }
    }
}
