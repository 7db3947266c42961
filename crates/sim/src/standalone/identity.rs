//! Which pod a dump was taken from.

use std::net::IpAddr;

use smol_str::SmolStr;
use xds::Node;

/// What a node id such as `sidecar~10.0.0.7~web-0.shop~shop.svc.cluster.local` says.
#[derive(Clone, Debug)]
pub struct IstioNode {
    pub is_sidecar: bool,
    pub ip: IpAddr,
    pub pod: SmolStr,
    pub namespace: SmolStr,
}

impl IstioNode {
    pub(super) fn of(bootstrap: &Node) -> Option<IstioNode> {
        let mut parts = bootstrap.text("node.id")?.split('~');
        let (role, ip) = (parts.next()?, parts.next()?.parse().ok()?);
        let (pod, namespace) = parts.next()?.rsplit_once('.')?;
        Some(IstioNode {
            is_sidecar: role == "sidecar",
            ip,
            pod: pod.into(),
            namespace: namespace.into(),
        })
    }
}
