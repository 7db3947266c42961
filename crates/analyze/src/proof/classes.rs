//! Splits text into the classes that some languages tell apart, keeping a short example of each.
//!
//! It runs all the languages' automata at once, breadth first, on every text. Two texts that leave
//! them in the same states need not both be followed further.

use std::collections::VecDeque;

use foldhash::HashSet;
use regex_automata::nfa::thompson::{self, NFA, State, WhichCaptures};
use regex_automata::util::primitives::StateID;
use regex_syntax::hir::Hir;

use super::Budget;

const AUTOMATON_LIMIT: usize = 16 << 20;
/// Printable ASCII, with what reads best in an example first.
const LETTERS: &[u8] =
    b"abcdefghijklmnopqrstuvwxyz1234567890-_/ABCDEFGHIJKLMNOPQRSTUVWXYZ.~:@=+,!$'()*&;%?#[]|^`{}<>\"\\ ";

/// The texts that a field can hold.
pub(super) struct Domain<'a> {
    pub start: &'static str,
    /// Letters that never occur.
    pub barred: &'static [u8],
    /// Tried first, so that a class which has one of these takes it as its example.
    pub usual: &'a [&'a str],
}

pub(super) struct Class {
    pub example: String,
    /// The indexes of the languages that it is in.
    pub languages: Vec<u32>,
}

/// Adds the classes to `found`. `None` if they may not be all.
pub(super) fn split(
    languages: &[Hir],
    domain: &Domain,
    found: &mut Vec<Class>,
    budget: &mut Budget,
) -> Option<()> {
    let config = thompson::Config::new()
        .utf8(false)
        .which_captures(WhichCaptures::None);
    let nfa = thompson::Compiler::new()
        .configure(config.nfa_size_limit(Some(AUTOMATON_LIMIT)))
        .build_many_from_hir(languages)
        .ok()?;
    nfa.look_set_any().available().ok()?;
    budget.spend(nfa.states().len() * 10)?;
    let mut walk = Walk {
        marks: vec![0; nfa.states().len()],
        mark: 0,
        nfa: &nfa,
        known: HashSet::default(),
        found,
    };
    for text in domain.usual {
        let states = walk.run(text);
        walk.note(text, &states);
    }
    let letters = distinct_letters(&nfa, domain.barred);
    let mut seen = HashSet::default();
    let mut queue = VecDeque::from([(domain.start.to_owned(), walk.run(domain.start))]);
    let (mut next, mut last) = (Vec::new(), Vec::new());
    let looks_ahead = nfa.look_set_any().contains_word();
    while let Some((text, states)) = queue.pop_front() {
        // A parser drops the spaces around a value.
        if !text.ends_with(' ') {
            walk.note(&text, &states);
        }
        let mut ready = walk.close(&states, &text, Some(b'a'));
        last.clear();
        for &letter in letters
            .iter()
            .filter(|letter| **letter != b' ' || !text.is_empty())
        {
            if looks_ahead {
                ready = walk.close(&states, &text, Some(letter));
            }
            budget.spend(1 + ready.len())?;
            step(&nfa, &ready, letter, &mut next);
            let is_word = looks_ahead && (letter.is_ascii_alphanumeric() || letter == b'_');
            next.push(u32::from(is_word) + 2 * u32::from(letter == b' '));
            if next != last && !seen.contains(&next) {
                budget.spend(20 + text.len() + 2 * next.len())?;
                seen.insert(next.clone());
                let mut longer = text.clone();
                longer.push(char::from(letter));
                queue.push_back((longer, next[..next.len() - 1].to_vec()));
            }
            std::mem::swap(&mut next, &mut last);
        }
    }
    Some(())
}

/// One letter for each set of them that the automaton treats alike, and the space.
fn distinct_letters(nfa: &NFA, barred: &[u8]) -> Vec<u8> {
    let (mut taken, mut letters) = ([false; 256], Vec::new());
    for &letter in LETTERS.iter().filter(|letter| !barred.contains(letter)) {
        let class = usize::from(nfa.byte_classes().get(letter));
        if !std::mem::replace(&mut taken[class], true) || letter == b' ' {
            letters.push(letter);
        }
    }
    letters
}

/// The states that `letter` leads to, in order.
fn step(nfa: &NFA, ready: &[StateID], letter: u8, next: &mut Vec<u32>) {
    next.clear();
    for &id in ready {
        let target = match nfa.state(id) {
            State::ByteRange { trans } => trans.matches_byte(letter).then_some(trans.next),
            State::Sparse(transitions) => transitions.matches_byte(letter),
            State::Dense(transitions) => transitions.matches_byte(letter),
            _ => None,
        };
        if let Some(target) = target.map(|target| target.as_u32())
            && let Err(place) = next.binary_search(&target)
        {
            next.insert(place, target);
        }
    }
}

struct Walk<'a> {
    nfa: &'a NFA,
    /// For each state, the last closure that met it.
    marks: Vec<u32>,
    mark: u32,
    known: HashSet<Vec<u32>>,
    found: &'a mut Vec<Class>,
}

impl Walk<'_> {
    fn run(&mut self, text: &str) -> Vec<u32> {
        let mut states = vec![self.nfa.start_anchored().as_u32()];
        for (place, letter) in text.bytes().enumerate() {
            let ready = self.close(&states, text.get(..place).unwrap_or("?"), Some(letter));
            step(self.nfa, &ready, letter, &mut states);
        }
        states
    }

    /// The states that read a letter or match, and that `states` lead to without reading one.
    fn close(&mut self, states: &[u32], before: &str, ahead: Option<u8>) -> Vec<StateID> {
        let behind = before.bytes().next_back();
        let around: Vec<u8> = behind.into_iter().chain(ahead).collect();
        let place = usize::from(behind.is_some());
        self.mark += 1;
        let mut pending: Vec<_> = states
            .iter()
            .rev()
            .map(|id| StateID::new_unchecked(*id as usize))
            .collect();
        let mut ready = Vec::new();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.marks[id.as_usize()], self.mark) == self.mark {
                continue;
            }
            match self.nfa.state(id) {
                State::Union { alternates } => pending.extend(alternates.iter().rev()),
                State::BinaryUnion { alt1, alt2 } => pending.extend([alt2, alt1]),
                State::Capture { next, .. } => pending.push(*next),
                State::Look { look, next } => {
                    pending.extend(
                        self.nfa
                            .look_matcher()
                            .matches(*look, &around, place)
                            .then_some(next),
                    );
                }
                _ => ready.push(id),
            }
        }
        ready
    }

    fn note(&mut self, text: &str, states: &[u32]) {
        let mut languages = Vec::new();
        for id in self.close(states, text, None) {
            if let State::Match { pattern_id } = self.nfa.state(id)
                && let Err(place) = languages.binary_search(&pattern_id.as_u32())
            {
                languages.insert(place, pattern_id.as_u32());
            }
        }
        if self.known.insert(languages.clone()) {
            self.found.push(Class {
                example: text.to_owned(),
                languages,
            });
        }
    }
}
