//! Random draws that depend on what is asked, never on what was drawn before.

/// What a draw is for. Its name is part of every saved tally, so it must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Purpose(u64);

impl Purpose {
    /// Hashes the name with 64-bit FNV-1a.
    pub const fn named(name: &str) -> Purpose {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut rest = name.as_bytes();
        while let [byte, tail @ ..] = rest {
            hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            rest = tail;
        }
        Purpose(hash)
    }
}

/// The draws of one request at one hop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice(u64);

impl Dice {
    /// The dice of a request's first hop.
    pub fn new(seed: u64, request: u64) -> Dice {
        Dice(split_mix(split_mix(seed) ^ request))
    }

    /// Independent dice, as for the hop that attempt number `index` leads to.
    #[must_use]
    pub(crate) fn fork(self, purpose: Purpose, index: u64) -> Dice {
        Dice(split_mix(split_mix(self.0 ^ purpose.0) ^ index))
    }

    /// A number below `bound`, or 0. `index` tells repeated draws apart, such as those of attempts.
    pub fn below(self, bound: u64, purpose: Purpose, index: u64) -> u64 {
        self.fork(purpose, index).0.checked_rem(bound).unwrap_or(0)
    }
}

/// One step of SplitMix64.
fn split_mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mixers_give_their_published_values() {
        assert_eq!(split_mix(0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(Purpose::named("a"), Purpose(0xaf63_dc4c_8601_ec8c));
    }
}
