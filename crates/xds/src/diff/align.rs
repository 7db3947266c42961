//! Which item of one list stands for which of another.

use foldhash::HashMap;
use serde_json::Value as Json;

pub(super) fn name(item: &Json) -> Option<&str> {
    item.get("name")?.as_str()
}

/// For each of the `new` keys, where `old` has it. Repeated keys pair up in order.
pub(super) fn partners(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::default();
    for (place, key) in old.iter().enumerate().rev() {
        places.entry(key).or_default().push(place);
    }
    new.iter()
        .map(|key| places.get_mut(key.as_str())?.pop())
        .collect()
}

/// Pairs of indexes, which cover both lists in order.
pub(super) fn lists(old: &[Json], new: &[Json]) -> Vec<(Option<usize>, Option<usize>)> {
    let key = |item: &Json| name(item).map_or_else(|| item.to_string(), String::from);
    let keys = |items: &[Json]| items.iter().map(key).collect::<Vec<_>>();
    let mut anchors = unmoved(&partners(&keys(old), &keys(new)));
    anchors.push((old.len(), new.len()));
    let (mut pairs, mut from, mut to) = (Vec::new(), 0, 0);
    for (old_end, new_end) in anchors {
        // Between two anchors, items without names are taken to be edits of each other.
        while from < old_end && to < new_end && name(&old[from]).or(name(&new[to])).is_none() {
            pairs.push((Some(from), Some(to)));
            (from, to) = (from + 1, to + 1);
        }
        pairs.extend((from..old_end).map(|at| (Some(at), None)));
        pairs.extend((to..new_end).map(|at| (None, Some(at))));
        pairs.push((Some(old_end), Some(new_end)));
        (from, to) = (old_end + 1, new_end + 1);
    }
    pairs.pop();
    pairs
}

/// The longest run of partners that are in the same order on both sides.
fn unmoved(partners: &[Option<usize>]) -> Vec<(usize, usize)> {
    let mut tails: Vec<(usize, usize)> = Vec::new();
    let mut previous = vec![None; partners.len()];
    for (new, old) in partners.iter().enumerate() {
        let Some(old) = *old else { continue };
        let length = tails.partition_point(|(tail, _)| *tail < old);
        previous[new] = length.checked_sub(1).map(|last| tails[last]);
        match tails.get_mut(length) {
            Some(tail) => *tail = (old, new),
            None => tails.push((old, new)),
        }
    }
    let backwards = std::iter::successors(tails.last().copied(), |(_, new)| previous[*new]);
    let mut run: Vec<_> = backwards.collect();
    run.reverse();
    run
}
