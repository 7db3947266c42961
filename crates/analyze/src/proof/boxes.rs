//! Finds a point of a box that other boxes leave uncovered.

use source::Order;

use super::Budget;

/// Bounds the stack. Each level sets one more box aside.
const DEEPEST: usize = 1000;

/// A set of one field's classes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Classes(Vec<u64>);

impl Classes {
    pub fn none(count: usize) -> Classes {
        Classes(vec![0; count.div_ceil(64)])
    }

    pub fn all(count: usize) -> Classes {
        let mut all = Classes::none(count);
        (0..count).for_each(|class| all.flip(class));
        all
    }

    pub fn flip(&mut self, class: usize) {
        self.0[class / 64] ^= 1 << (class % 64);
    }

    fn has(&self, class: usize) -> bool {
        self.0[class / 64] >> (class % 64) & 1 == 1
    }

    fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|word| *word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }

    fn meets(&self, other: &Classes) -> bool {
        self.0
            .iter()
            .zip(&other.0)
            .any(|(one, other)| one & other != 0)
    }

    fn exceeds(&self, other: &Classes) -> bool {
        self.0
            .iter()
            .zip(&other.0)
            .any(|(one, other)| one & !other != 0)
    }

    fn keep(&mut self, other: &Classes) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(one, other)| *one &= other);
    }

    pub fn remove(&mut self, other: &Classes) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(one, other)| *one &= !other);
    }
}

/// A box: for each field that it has a condition on, the classes that pass.
#[derive(Default)]
pub(super) struct Shape(Vec<(usize, Classes)>);

impl Shape {
    pub fn narrow(&mut self, field: usize, classes: Classes) {
        match self.0.iter_mut().find(|(own, _)| *own == field) {
            Some((_, own)) => own.keep(&classes),
            None => self.0.push((field, classes)),
        }
    }

    fn side(&self, field: usize) -> Option<&Classes> {
        self.0
            .iter()
            .find(|(own, _)| *own == field)
            .map(|(_, classes)| classes)
    }

    pub fn misses(&self, other: &Shape) -> bool {
        self.0
            .iter()
            .any(|(field, own)| other.side(*field).is_some_and(|side| !own.meets(side)))
    }

    pub fn is_within(&self, other: &Shape, all: &[Classes]) -> bool {
        other
            .0
            .iter()
            .all(|(field, side)| !self.side(*field).unwrap_or(&all[*field]).exceeds(side))
    }

    /// On how many sides `region` sticks out of it. `None` if the two are apart.
    fn gaps(&self, region: &[Classes]) -> Option<usize> {
        let mut gaps = 0;
        for (field, side) in &self.0 {
            if !region[*field].meets(side) {
                return None;
            }
            gaps += usize::from(region[*field].exceeds(side));
        }
        Some(gaps)
    }
}

pub(super) enum Found {
    /// A class of each field.
    Point(Vec<usize>),
    /// By these boxes, in order.
    Covered(Vec<usize>),
}

/// Looks in all of `inside` and none of `outside`, preferring early classes. `None` past the budget.
pub(super) fn uncovered(
    all: &[Classes],
    inside: &[&Shape],
    outside: &[&Shape],
    budget: &mut Budget,
) -> Option<Found> {
    budget.spend(all.len())?;
    let mut region = all.to_vec();
    for (field, side) in inside.iter().flat_map(|shape| &shape.0) {
        region[*field].keep(side);
    }
    if region.iter().any(|side| side.first().is_none()) {
        return Some(Found::Covered(Vec::new()));
    }
    let mut search = Search {
        region,
        outside,
        used: Vec::new(),
        budget,
    };
    let every: Vec<usize> = (0..outside.len()).collect();
    Some(match search.within(&every, 0)? {
        Some(point) => Found::Point(point),
        None => {
            search.used.order_by_key(|index| *index);
            Found::Covered(search.used)
        }
    })
}

struct Search<'a> {
    /// Never empty on any side.
    region: Vec<Classes>,
    outside: &'a [&'a Shape],
    used: Vec<usize>,
    budget: &'a mut Budget,
}

impl Search<'_> {
    /// A point of the region that is in none of the `candidates`, if there is one.
    fn within(&mut self, candidates: &[usize], depth: usize) -> Option<Option<Vec<usize>>> {
        self.budget
            .spend(candidates.len() + self.region.len())
            .filter(|()| depth < DEEPEST)?;
        let corner: Vec<usize> = self.region.iter().filter_map(Classes::first).collect();
        let (mut touching, mut tightest, mut corner_is_free) = (Vec::new(), None, true);
        for &index in candidates {
            let shape = self.outside[index];
            let Some(gaps) = shape.gaps(&self.region) else {
                continue;
            };
            touching.push(index);
            corner_is_free &= shape
                .0
                .iter()
                .any(|(field, side)| !side.has(corner[*field]));
            if tightest.is_none_or(|(fewest, _)| gaps < fewest) {
                tightest = Some((gaps, index));
            }
        }
        let Some((_, index)) = tightest.filter(|_| !corner_is_free) else {
            return Some(Some(corner));
        };
        if !self.used.contains(&index) {
            self.used.push(index);
        }
        touching.retain(|other| *other != index);
        self.around(self.outside[index], &touching, depth)
    }

    /// Cuts off what sticks out of `shape`, one side at a time, and searches each piece.
    fn around(
        &mut self,
        shape: &Shape,
        others: &[usize],
        depth: usize,
    ) -> Option<Option<Vec<usize>>> {
        let mut saved = Vec::new();
        for (field, side) in &shape.0 {
            let whole = self.region[*field].clone();
            if !whole.exceeds(side) {
                continue;
            }
            self.region[*field].remove(side);
            if let Some(point) = self.within(others, depth + 1)? {
                return Some(Some(point));
            }
            self.region[*field].clone_from(&whole);
            self.region[*field].keep(side);
            saved.push((*field, whole));
        }
        for (field, whole) in saved {
            self.region[field] = whole;
        }
        Some(None)
    }
}
