//! Keeps each pod and Service at its address while others come and go.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

#[derive(Default)]
pub(super) struct Addresses {
    by_name: HashMap<(SmolStr, SmolStr), IpAddr>,
    /// None is given out twice, so that a stale endpoint never leads to a stranger.
    taken: HashSet<IpAddr>,
}

impl Addresses {
    /// The address that it has had so far, or else the first free one from `wanted` on.
    pub fn of(&mut self, namespace: &SmolStr, name: &SmolStr, mut wanted: IpAddr) -> IpAddr {
        let key = (namespace.clone(), name.clone());
        if let Some(known) = self.by_name.get(&key) {
            return *known;
        }
        while !self.taken.insert(wanted) {
            wanted = match wanted {
                IpAddr::V4(ip) => Ipv4Addr::from_bits(ip.to_bits().wrapping_add(1)).into(),
                IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits().wrapping_add(1)).into(),
            };
        }
        self.by_name.insert(key, wanted);
        wanted
    }
}
