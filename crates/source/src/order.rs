//! Stable sorting with one copy of the algorithm. The standard one is compiled again for each
//! call, which costs the page's download about 4 kB a time.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Works each key out once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = sorted_indexes(self.len(), &|a, b| compare(&self[a], &self[b]));
        arrange(order, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let order = sorted_indexes(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        arrange(order, &mut |a, b| self.swap(a, b));
    }
}

#[expect(clippy::disallowed_methods, reason = "this is the one copy")]
fn sorted_indexes(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|a, b| compare(*a, *b));
    order
}

/// Brings the item at `order[place]` to each `place`, cycle by cycle.
fn arrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let from = std::mem::replace(&mut order[place], place);
            if from == start || from == place {
                break;
            }
            swap(place, from);
            place = from;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn every_short_list_comes_out_sorted_and_stable() {
        for code in 0..4_u32.pow(6) {
            let mut items: Vec<_> = (0..6)
                .map(|place| (code >> (2 * place) & 3, place))
                .collect();
            items.order_by_key(|(key, _)| *key);
            assert!(items.is_sorted_by(|a, b| a < b), "{items:?}");
        }
    }
}
