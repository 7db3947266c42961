//! The name that ties a route to a cluster and a cluster to its endpoints.

use std::fmt;

use smol_str::SmolStr;
use source::joined;
use xds::Node;

/// Sends a connection on to the address that the app dialled.
pub const PASSTHROUGH_CLUSTER: &str = "PassthroughCluster";
/// Has no endpoints, so whatever reaches it is closed.
pub const BLACK_HOLE_CLUSTER: &str = "BlackHoleCluster";

/// Displays as `outbound|9080|v1|reviews.default.svc.cluster.local`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClusterName {
    pub host: SmolStr,
    pub port: u16,
    /// Empty for the cluster of all the Service's pods.
    pub subset: SmolStr,
}

impl ClusterName {
    /// `None` for any other kind of name, such as `PassthroughCluster`.
    pub fn parse(name: &str) -> Option<ClusterName> {
        let (port, rest) = name.strip_prefix("outbound|")?.split_once('|')?;
        let (subset, host) = rest.split_once('|')?;
        Some(ClusterName {
            host: host.into(),
            port: port.parse().ok()?,
            subset: subset.into(),
        })
    }

    pub(crate) fn whole(host: &SmolStr, port: u16) -> ClusterName {
        ClusterName {
            host: host.clone(),
            port,
            subset: SmolStr::default(),
        }
    }

    /// The same name in characters that TLS allows.
    pub(crate) fn sni(&self) -> SmolStr {
        self.separated_by("_.")
    }

    pub(crate) fn text(&self) -> SmolStr {
        self.separated_by("|")
    }

    fn separated_by(&self, mark: &str) -> SmolStr {
        let port = self.port.to_string();
        joined(&[
            "outbound",
            mark,
            &port,
            mark,
            &self.subset,
            mark,
            &self.host,
        ])
    }
}

impl fmt::Display for ClusterName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text())
    }
}

impl From<&ClusterName> for Node {
    fn from(name: &ClusterName) -> Node {
        name.text().into()
    }
}
