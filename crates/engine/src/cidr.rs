//! Ranges of IP addresses.

use std::net::IpAddr;

use crate::compile::{Compiler, Config};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cidr {
    base: IpAddr,
    pub length: u32,
}

impl Cidr {
    /// The list of `CidrRange`s at `path`.
    pub fn compile_all(config: Config<'_>, path: &str, cx: &mut Compiler<'_>) -> Vec<Cidr> {
        let compile = |range: Config<'_>| {
            let (text, length) = (range.word("address_prefix"), range.number("prefix_len"));
            let Ok(base) = text.parse() else {
                cx.reject(range.origin, format!("\"{text}\" is not an IP address"));
                return None;
            };
            let length = length
                .unwrap_or(0)
                .min(if IpAddr::is_ipv4(&base) { 32 } else { 128 });
            Some(Cidr { base, length })
        };
        config.children(path).filter_map(compile).collect()
    }

    pub fn contains(self, address: IpAddr) -> bool {
        let shared_bits = match (self.base, address) {
            (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
            (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
            _ => return false,
        };
        shared_bits >= self.length
    }
}
