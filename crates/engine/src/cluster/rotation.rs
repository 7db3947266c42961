//! Takes turns among endpoints or localities.

use std::cell::{Cell, RefCell};

use crate::Dice;

#[derive(Default)]
pub(super) struct Rotation {
    last: Cell<Option<usize>>,
    /// For uneven weights: how far each member is behind its share.
    credit: RefCell<Vec<f64>>,
}

impl Rotation {
    /// The next of `count` equals. Like Envoy's, it starts anywhere.
    pub fn next(&self, count: usize, start: usize, dice: Dice) -> usize {
        if count > 1 {
            dice.stand_alone();
        }
        let next = self
            .last
            .get()
            .and_then(|last| (last + 1).checked_rem(count));
        let turn = next.unwrap_or(start);
        self.last.set(Some(turn));
        turn
    }

    /// Smooth weighted round robin, which gives exact shares over each round.
    pub fn most_owed<'a, T>(
        &self,
        members: &'a [T],
        weight: fn(&T) -> f64,
        dice: Dice,
    ) -> Option<&'a T> {
        if members.len() < 2 {
            return members.first();
        }
        dice.stand_alone();
        let mut credit = self.credit.borrow_mut();
        credit.resize(members.len(), 0.0);
        let mut round = 0.0;
        for (owed, member) in credit.iter_mut().zip(members) {
            *owed += weight(member);
            round += weight(member);
        }
        let owed = credit.iter_mut().zip(members);
        let (owed, member) = owed.max_by(|a, b| a.0.total_cmp(b.0))?;
        *owed -= round;
        Some(member)
    }
}
