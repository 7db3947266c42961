//! Random draws that depend on what is asked, never on what was drawn before.

use std::ops::Range;

use crate::Cohort;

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
#[derive(Clone, Copy, Debug)]
pub struct Dice<'a> {
    pub(crate) state: u64,
    /// Hears of every draw, if the request may stand for others.
    cohort: Option<&'a Cohort>,
}

impl<'a> Dice<'a> {
    /// The dice of a request's first hop.
    pub fn new(seed: u64, request: u64) -> Self {
        Dice {
            state: split_mix(split_mix(seed) ^ request),
            cohort: None,
        }
    }

    /// The same dice, thrown on behalf of `cohort`.
    #[must_use]
    pub fn leading(self, cohort: &'a Cohort) -> Self {
        let cohort = Some(cohort);
        Dice { cohort, ..self }
    }

    pub(crate) fn cohort(self) -> Option<&'a Cohort> {
        self.cohort
    }

    /// For a draw that has no bearing on what becomes of the request.
    pub(crate) fn aside(self) -> Self {
        let cohort = None;
        Dice { cohort, ..self }
    }

    /// The outcome turns on more than the dice, such as the requests before, so no other shares it.
    pub(crate) fn stand_alone(self) {
        self.cohort.into_iter().for_each(Cohort::disband);
    }

    /// Independent dice, as for the hop that attempt number `index` leads to.
    #[must_use]
    pub(crate) fn fork(self, purpose: Purpose, index: u64) -> Self {
        let state = split_mix(split_mix(self.state ^ purpose.0) ^ index);
        if let Some(cohort) = self.cohort {
            cohort.note_fork(self.state, (purpose, index), state);
        }
        Dice { state, ..self }
    }

    /// A number below `bound`, or 0. `index` tells repeated draws apart, such as those of attempts.
    pub fn below(self, bound: u64, purpose: Purpose, index: u64) -> u64 {
        self.draw(bound, purpose, index, &mut |number| number..number + 1)
    }

    /// Like [`Dice::below`], where all that matters is which of the `shares`, end to end, holds it.
    pub(crate) fn among(
        self,
        bound: u64,
        shares: &mut dyn Iterator<Item = u64>,
        purpose: Purpose,
        index: u64,
    ) -> u64 {
        self.draw(bound, purpose, index, &mut |number| {
            let mut start = 0;
            for share in &mut *shares {
                if number - start < share {
                    return start..start + share;
                }
                start += share;
            }
            start..bound
        })
    }

    /// `alike` gives the numbers that would do what the drawn one does.
    fn draw(
        self,
        bound: u64,
        purpose: Purpose,
        index: u64,
        alike: &mut dyn FnMut(u64) -> Range<u64>,
    ) -> u64 {
        let state = self.fork(purpose, index).state;
        let number = state.checked_rem(bound).unwrap_or(0);
        if let Some(cohort) = self.cohort {
            cohort.note_draw(state, bound, alike(number));
        }
        number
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
