//! Weighted clusters, for routes and TCP proxies alike.

use std::rc::Rc;

use crate::compile::{Compiler, Config};
use crate::run::Run;
use crate::trace::Share;
use crate::{Dice, Event, Purpose};

pub(crate) struct Split<T> {
    origin: xds::Origin,
    shares: Rc<[Share]>,
    targets: Box<[T]>,
    total: u64,
}

impl<T> Split<T> {
    pub fn compile(
        config: Config<'_>,
        cx: &mut Compiler<'_>,
        target: &dyn Fn(Config<'_>, &mut Compiler<'_>) -> T,
    ) -> Split<T> {
        let share = |entry: Config<'_>| Share {
            origin: entry.origin,
            cluster: entry.word("name").into(),
            weight: entry.number::<u32>("weight").unwrap_or(0).into(),
        };
        let shares: Rc<[Share]> = config.children("clusters").map(share).collect();
        let total = shares.iter().map(|share| share.weight).sum();
        if !(1..=u32::MAX.into()).contains(&total) {
            let message = format!("the weights add up to {total}, outside 1 to {}", u32::MAX);
            cx.reject(config.origin, message);
        }
        let targets = config
            .children("clusters")
            .map(|entry| target(entry, cx))
            .collect();
        Split {
            origin: config.origin,
            shares,
            targets,
            total,
        }
    }

    pub fn roll(&self, dice: Dice, purpose: Purpose) -> u64 {
        let weights = &mut self.shares.iter().map(|share| share.weight);
        dice.among(self.total, weights, purpose, 0)
    }

    /// The target whose share holds `roll`, taken modulo the total.
    pub fn pick(&self, roll: u64, run: &mut Run<'_>) -> Option<&T> {
        let (roll, total) = (roll.checked_rem(self.total)?, self.total);
        let mut reached = 0;
        let chosen = self.shares.iter().position(|share| {
            reached += share.weight;
            roll < reached
        })?;
        run.note(self.origin, || Event::Split {
            roll,
            total,
            shares: self.shares.to_vec(),
            chosen,
        });
        run.log.split = Some(self.shares.clone());
        self.targets.get(chosen)
    }
}
