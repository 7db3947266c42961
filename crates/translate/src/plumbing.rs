//! The configuration that every sidecar has but nobody asked for, which views fold away.

use foldhash::HashSet;
use smol_str::SmolStr;

use crate::{BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER};

pub(crate) const CAPTURE_LISTENER: &str = "virtualOutbound";
/// Takes every connection that reaches a pod.
pub const INBOUND_LISTENER: &str = "virtualInbound";
/// Leads to the app on a port that no Service lists.
pub const INBOUND_PASSTHROUGH_CLUSTER: &str = "InboundPassthroughCluster";
pub(crate) const ALLOW_ANY: &str = "allow_any";
pub const BLOCK_ALL: &str = "block_all";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plumbing {
    /// Virtual hosts that istiod made for a Service on a port that the Service does not have.
    pub(crate) copies: HashSet<SmolStr>,
}

impl Plumbing {
    pub fn has_listener(&self, name: &str) -> bool {
        [CAPTURE_LISTENER, INBOUND_LISTENER].contains(&name)
    }

    pub fn has_virtual_host(&self, name: &str) -> bool {
        [ALLOW_ANY, BLOCK_ALL].contains(&name)
            || name.starts_with("inbound|")
            || self.copies.contains(name)
    }

    pub fn has_cluster(&self, name: &str) -> bool {
        [
            PASSTHROUGH_CLUSTER,
            BLACK_HOLE_CLUSTER,
            INBOUND_PASSTHROUGH_CLUSTER,
        ]
        .contains(&name)
            || name.starts_with("inbound|")
    }
}
