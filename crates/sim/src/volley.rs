//! Sends one request many times. Those that would fare alike are run as one: see [`Cohort`].

use std::ops::Range;
use std::time::Duration;

use engine::{Cohort, Cohorts, Dice, Kinship};

use crate::{Dialled, Errand, Lookout, Network, Rejected, Tally};

/// Near the clock's end, the same run takes less time than it did.
const LATEST_SHARED: Duration = Duration::from_secs(u64::MAX / 4);

pub struct Volley<'a> {
    pub errand: &'a Errand,
    pub resolved: Option<Dialled>,
    pub seed: u64,
    pub tally: &'a mut Tally,
    pub lookout: &'a mut Lookout,
}

/// A request that has been run, and how many more have drawn as it did.
struct Leader {
    number: u64,
    started: Duration,
    took: Duration,
    followers: u64,
}

impl Volley<'_> {
    /// Takes requests from `numbers` until none is left, or no more `runs` through the proxies are.
    /// The tally, the counters and the clock are then as if each had been sent by itself.
    pub fn send(
        mut self,
        network: &mut Network,
        numbers: &mut Range<u64>,
        runs: &mut u64,
    ) -> Result<(), Rejected> {
        let (mut cohorts, mut leaders) = (Cohorts::default(), Vec::<Leader>::new());
        let mut sent = Ok(());
        while *runs > 0
            && sent.is_ok()
            && let Some(number) = numbers.next()
        {
            let (dice, started) = (Dice::new(self.seed, number), network.now);
            match cohorts.find(dice) {
                Kinship::With(leader) if started < LATEST_SHARED => {
                    leaders[leader].followers += 1;
                    network.now += leaders[leader].took;
                    continue;
                }
                Kinship::With(_) | Kinship::Alone => sent = self.run_one(network, dice, false),
                Kinship::Unknown => {
                    let cohort = Cohort::of(1);
                    sent = self.run_one(network, dice.leading(&cohort), true);
                    cohorts.enter(dice, &cohort, leaders.len());
                    leaders.push(Leader {
                        number,
                        started,
                        took: network.now - started,
                        followers: 0,
                    });
                }
            }
            *runs -= 1;
        }
        for leader in leaders.iter().filter(|it| it.followers > 0) {
            let cohort = Cohort::of(leader.followers);
            let dice = Dice::new(self.seed, leader.number).leading(&cohort);
            let now = std::mem::replace(&mut network.now, leader.started);
            let journey = network.send(self.errand, self.resolved, dice, false)?;
            self.tally.add(&journey, leader.followers);
            network.now = now;
        }
        sent
    }

    fn run_one(
        &mut self,
        network: &mut Network,
        dice: Dice,
        is_novel: bool,
    ) -> Result<(), Rejected> {
        let trace = self.lookout.wants(is_novel);
        let journey = network.send(self.errand, self.resolved, dice, trace)?;
        self.tally.add(&journey, 1);
        if trace {
            self.lookout.see(journey);
        }
        Ok(())
    }
}
