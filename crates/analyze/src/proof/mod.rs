//! Decides which requests reach which routes.
//!
//! A match is a conjunction of conditions on separate fields, and each condition is a regular
//! language. So a field's values fall into finitely many classes that the conditions tell apart, a
//! match is a box with a set of classes on each side, and a question about routes asks whether
//! some boxes leave part of another uncovered.
//!
//! Fields range over more than a proxy lets through (paths that it would normalise, for one), so
//! "never" is a proof, while an example still has to be confirmed by sending it.

mod boxes;
mod classes;
mod fields;
mod language;
mod table;
#[cfg(test)]
mod tests;

use engine::{Matches, Request};
use smol_str::SmolStr;

use self::boxes::{Found, Shape};
use self::fields::Fields;
pub use self::table::{Overlap, Proof, Prover, Reach};

/// The steps that an analysis may still take. Counted, not timed, so that results repeat.
#[derive(Debug)]
pub struct Budget(u64);

impl Budget {
    pub fn new(steps: u64) -> Budget {
        Budget(steps)
    }

    pub fn left(&self) -> u64 {
        self.0
    }

    /// `None` once it has run out.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(steps as u64);
        (self.0 > 0).then_some(())
    }
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The engine's matchers agree that this request does what was asked.
    Example(Request),
    /// No request does. These earlier routes of the first list take those that might have; with
    /// none, the conditions contradict each other.
    Never(Vec<usize>),
    Undecided,
}

/// A route of one of the lists, by its index, or `None` for falling off the list's end.
pub type Destination = Option<usize>;

/// The requests that can come to a virtual host, divided as some lists of routes divide them.
pub struct Space<'a> {
    lists: &'a [&'a Matches],
    fields: Fields,
    shapes: Vec<Vec<Shape>>,
}

impl<'a> Space<'a> {
    /// `domains` are the virtual host's, and `authority` is a `host` header that leads to it.
    pub fn new(
        lists: &'a [&'a Matches],
        domains: &[SmolStr],
        authority: &str,
        budget: &mut Budget,
    ) -> Self {
        let (fields, shapes) = Fields::divide(lists, domains, authority, budget);
        Space {
            lists,
            fields,
            shapes,
        }
    }

    /// Whether a request comes to `destination` in the first list.
    pub fn reach(&self, destination: Destination, budget: &mut Budget) -> Verdict {
        let (inside, outside) = self.way_to(0, destination);
        let confirm = |request: &Request| self.lists[0].first(request) == destination;
        self.search(inside.as_slice(), &outside, &confirm, budget)
    }

    /// Like [`Space::reach`], but the example also counts on conditions that a request alone does
    /// not settle, such as a token's claims. So only sending it tells whether it holds.
    pub fn attempt(&self, destination: Destination, budget: &mut Budget) -> Verdict {
        let (inside, outside) = self.way_to(0, destination);
        self.search(inside.as_slice(), &outside, &|_| true, budget)
    }

    /// Whether a request matches a route of the first list, whatever stands before it.
    pub fn matching(&self, route: usize, budget: &mut Budget) -> Verdict {
        let confirm = |request: &Request| self.lists[0].accepts(route, request);
        self.search(&[&self.shapes[0][route]], &[], &confirm, budget)
    }

    /// Whether some requests match both routes, and some match `one` alone.
    pub(crate) fn straddles(&self, one: usize, other: usize) -> bool {
        self.fields.are_complete
            && !self.shapes[0][one].misses(&self.shapes[0][other])
            && !self.is_within(one, other)
    }

    /// Whether a request that reaches `earlier` would reach `later` if that came first.
    pub(crate) fn order_decides(
        &self,
        earlier: usize,
        later: usize,
        budget: &mut Budget,
    ) -> Verdict {
        let (list, shapes) = (self.lists[0], &self.shapes[0]);
        let (_, outside) = self.way_to(0, Some(earlier));
        let confirm = |request: &Request| {
            list.first(request) == Some(earlier) && list.accepts(later, request)
        };
        self.search(
            &[&shapes[earlier], &shapes[later]],
            &outside,
            &confirm,
            budget,
        )
    }

    /// Whether a request comes to `before` in the first list, and to `after` in the second.
    pub fn moves(&self, before: Destination, after: Destination, budget: &mut Budget) -> Verdict {
        // Most pairs share no request, and need no list of what stands before them.
        if let (Some(before), Some(after)) = (before, after)
            && self.fields.are_complete
            && self.shapes[0][before].misses(&self.shapes[1][after])
        {
            return budget
                .spend(1)
                .map_or(Verdict::Undecided, |()| Verdict::Never(Vec::new()));
        }
        let ((old, mut outside), (new, more)) = (self.way_to(0, before), self.way_to(1, after));
        outside.extend(more);
        let inside: Vec<_> = old.into_iter().chain(new).collect();
        let confirm = |request: &Request| {
            (self.lists[0].first(request), self.lists[1].first(request)) == (before, after)
        };
        match self.search(&inside, &outside, &confirm, budget) {
            Verdict::Never(_) => Verdict::Never(Vec::new()),
            other => other,
        }
    }

    /// Whether every request that matches `inner` matches `outer` too, whatever stands before them.
    /// A narrow rule above a wide one is an exception that was meant, and no accident of order.
    pub(crate) fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.fields.are_complete
            && self.shapes[0][inner].is_within(&self.shapes[0][outer], self.fields.all())
    }

    /// The box that a request must be in, and those that it must not.
    fn way_to(&self, list: usize, destination: Destination) -> (Option<&Shape>, Vec<&Shape>) {
        let shapes = &self.shapes[list];
        let earlier = &shapes[..destination.unwrap_or(shapes.len())];
        (
            destination.map(|index| &shapes[index]),
            earlier.iter().collect(),
        )
    }

    fn search(
        &self,
        inside: &[&Shape],
        outside: &[&Shape],
        confirm: &dyn Fn(&Request) -> bool,
        budget: &mut Budget,
    ) -> Verdict {
        match boxes::uncovered(self.fields.all(), inside, outside, budget) {
            Some(Found::Point(classes)) => {
                let request = self.fields.request(&classes);
                if confirm(&request) {
                    Verdict::Example(request)
                } else {
                    Verdict::Undecided
                }
            }
            Some(Found::Covered(by)) if self.fields.are_complete => Verdict::Never(by),
            _ => Verdict::Undecided,
        }
    }
}
