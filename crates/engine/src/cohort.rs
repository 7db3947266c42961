//! Requests of a burst that draw alike fare alike, so one run can stand for all of them.
//!
//! A run varies only by its [`Dice`] and by the state of balancers. The dice report every draw, and
//! whatever reads or changes state calls [`Dice::stand_alone`].

use std::cell::{Cell, RefCell};
use std::ops::Range;

use crate::{Dice, Purpose};

/// How one state of the dice leads to the next.
type Fork = (Purpose, u64);

/// The requests for which one is run.
#[derive(Debug)]
pub struct Cohort {
    /// How many the proxies' counters count it as.
    pub(crate) size: u64,
    /// Each with the state before and after it.
    forks: RefCell<Vec<(u64, Fork, u64)>>,
    draws: RefCell<Vec<Drawn>>,
    is_disbanded: Cell<bool>,
}

#[derive(Debug)]
struct Drawn {
    state: u64,
    bound: u64,
    alike: Range<u64>,
}

impl Cohort {
    pub fn of(size: u64) -> Cohort {
        Cohort {
            size,
            forks: RefCell::default(),
            draws: RefCell::default(),
            is_disbanded: Cell::new(false),
        }
    }

    pub(crate) fn disband(&self) {
        self.is_disbanded.set(true);
    }

    pub(crate) fn note_fork(&self, from: u64, fork: Fork, to: u64) {
        self.forks.borrow_mut().push((from, fork, to));
    }

    pub(crate) fn note_draw(&self, state: u64, bound: u64, alike: Range<u64>) {
        let is_certain = alike.start == 0 && alike.end >= bound;
        if !is_certain && !self.is_disbanded.get() {
            self.draws.borrow_mut().push(Drawn {
                state,
                bound,
                alike,
            });
        }
    }

    /// The forks that lead from the first hop's dice to `state`, the last first.
    fn way_to(&self, mut state: u64) -> Vec<Fork> {
        let mut way = Vec::new();
        for (from, fork, to) in self.forks.borrow().iter().rev() {
            if *to == state {
                way.push(*fork);
                state = *from;
            }
        }
        way
    }
}

/// The draws of the runs so far, as a tree that sorts further requests into their cohorts.
#[derive(Default)]
pub struct Cohorts {
    /// The first is the root.
    turns: Vec<Turn>,
}

enum Turn {
    Draw {
        way: Vec<Fork>,
        bound: u64,
        /// For the numbers that have been seen, the place of the turn that follows.
        branches: Vec<(Range<u64>, usize)>,
    },
    /// `None` if such a request has to be run by itself.
    End(Option<usize>),
}

/// What is known of a request before it is run.
pub enum Kinship {
    /// It fares as the run that was entered with this label.
    With(usize),
    Alone,
    /// No run has drawn as it does.
    Unknown,
}

impl Cohorts {
    /// Past this, hardly two requests draw alike, and sorting them would cost more than it saves.
    const MOST_TURNS: usize = 1000;

    pub fn find(&self, dice: Dice) -> Kinship {
        match self.turns.get(self.follow(dice).0) {
            Some(Turn::End(Some(label))) => Kinship::With(*label),
            Some(Turn::End(None)) => Kinship::Alone,
            _ if self.turns.len() >= Self::MOST_TURNS => Kinship::Alone,
            _ => Kinship::Unknown,
        }
    }

    /// Enters a run whose kinship was unknown. `dice` are those that led `cohort`.
    pub fn enter(&mut self, dice: Dice, cohort: &Cohort, label: usize) {
        let (fork_at, passed) = self.follow(dice);
        for (place, drawn) in cohort.draws.take().into_iter().skip(passed).enumerate() {
            let next = self.turns.len();
            match self.turns.get_mut(fork_at) {
                Some(Turn::Draw { branches, .. }) if place == 0 => {
                    branches.push((drawn.alike, next));
                }
                _ => self.turns.push(Turn::Draw {
                    way: cohort.way_to(drawn.state),
                    bound: drawn.bound,
                    branches: vec![(drawn.alike, next + 1)],
                }),
            }
        }
        let label = (!cohort.is_disbanded.get()).then_some(label);
        self.turns.push(Turn::End(label));
    }

    /// The place of the last turn that the dice reach, and how many draws lie before it.
    fn follow(&self, dice: Dice) -> (usize, usize) {
        let (mut place, mut passed) = (0, 0);
        while let Some(Turn::Draw {
            way,
            bound,
            branches,
        }) = self.turns.get(place)
        {
            let forks = way.iter().rev();
            let thrown = forks.fold(dice, |dice, (purpose, index)| dice.fork(*purpose, *index));
            let number = thrown.state % bound;
            match branches.iter().find(|(alike, _)| alike.contains(&number)) {
                Some((_, next)) => (place, passed) = (*next, passed + 1),
                None => break,
            }
        }
        (place, passed)
    }
}
