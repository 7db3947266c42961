//! Ranges of IP addresses.

use std::net::IpAddr;

use crate::compile::{Compiler, Config};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cidr {
    base: IpAddr,
    pub length: u32,
}

impl std::fmt::Display for Cidr {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.base, self.length)
    }
}

impl Cidr {
    /// The list of `CidrRange`s at `path`.
    pub fn compile_all(config: Config<'_>, path: &str, cx: &mut Compiler<'_>) -> Vec<Cidr> {
        let compile = |range| Cidr::compile(range, cx);
        config.children(path).filter_map(compile).collect()
    }

    /// Bits beyond the prefix are cleared, so that equal ranges compare equal.
    pub fn compile(range: Config<'_>, cx: &mut Compiler<'_>) -> Option<Cidr> {
        let text = range.word("address_prefix");
        let Ok(base) = text.parse() else {
            cx.reject(range.origin, format!("\"{text}\" is not an IP address"));
            return None;
        };
        let width = if IpAddr::is_ipv4(&base) { 32 } else { 128 };
        let length = range.number("prefix_len").unwrap_or(0).min(width);
        let mask = u128::MAX.checked_shl(width - length).unwrap_or(0);
        let base = match base {
            IpAddr::V4(base) => IpAddr::V4((base.to_bits() & mask as u32).into()),
            IpAddr::V6(base) => IpAddr::V6((base.to_bits() & mask).into()),
        };
        Some(Cidr { base, length })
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
