//! Hands out the IPs that a cluster would have assigned.

use std::net::{IpAddr, Ipv4Addr};

use foldhash::HashSet;

pub(super) const FIRST_POD_IP: Ipv4Addr = Ipv4Addr::new(10, 244, 0, 10);
pub(super) const FIRST_CLUSTER_IP: Ipv4Addr = Ipv4Addr::new(10, 96, 0, 20);

pub(super) struct AddressPool {
    next: u32,
    written: HashSet<IpAddr>,
}

impl AddressPool {
    pub(super) fn new(first: Ipv4Addr, written: HashSet<IpAddr>) -> Self {
        let next = first.to_bits();
        AddressPool { next, written }
    }

    /// The next address that the input does not use, and that does not look like a network's own.
    pub(super) fn take(&mut self) -> IpAddr {
        loop {
            let address = Ipv4Addr::from_bits(self.next);
            self.next = self.next.wrapping_add(1);
            let ordinary = !matches!(address.octets(), [.., 0 | 255]);
            if ordinary && !self.written.contains(&address.into()) {
                return address.into();
            }
        }
    }
}
