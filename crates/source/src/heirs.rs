//! Tells which new document an edit turned an old one into.

use crate::{Order, common_prefix, common_suffix};

/// Comparing texts is quadratic, and a change to more documents than this is no mere edit.
const MOST_PAIRS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Heir {
    /// Index into the new texts.
    pub index: usize,
    /// How many lines down the old text starts in the new.
    pub line_offset: u32,
}

/// Takes the texts that vanished and appeared between the same unchanged neighbours.
/// An old text without an heir was deleted.
pub(crate) fn find(old: &[&str], new: &[&str]) -> Vec<Option<Heir>> {
    let from_top = |index| {
        Some(Heir {
            index,
            line_offset: 0,
        })
    };
    if old.len() == new.len() {
        return (0..old.len()).map(from_top).collect();
    }
    let mut heirs = vec![None; old.len()];
    if old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return heirs;
    }
    let mut pairs: Vec<_> = (0..old.len())
        .flat_map(|from| (0..new.len()).map(move |to| (from, to)))
        .collect();
    pairs.order_by_key(|&(from, to)| std::cmp::Reverse(shared_ends(old[from], new[to])));
    let mut taken = vec![false; new.len()];
    for (from, index) in pairs {
        if heirs[from].is_some() {
            continue;
        }
        // Damaging a `---` joins two documents, and both live on in the result.
        if let Some(at) = new[index].find(old[from].trim_end()) {
            let line_offset = new[index][..at].matches('\n').count() as u32;
            heirs[from] = Some(Heir { index, line_offset });
        } else if !taken[index] {
            heirs[from] = from_top(index);
        }
        taken[index] = true;
    }
    heirs
}

/// How many bytes the texts share at their starts and at their ends.
fn shared_ends(a: &str, b: &str) -> usize {
    common_prefix(a.as_bytes(), b.as_bytes()) + common_suffix(a.as_bytes(), b.as_bytes())
}
