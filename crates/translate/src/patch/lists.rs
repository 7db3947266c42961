//! The operations on a list whose order matters.

use manifest::PatchOperation::*;
use xds::Node;

use super::label;
use super::patcher::Patcher;

/// Picks the items that a patch's match names.
pub(super) type Anchor<'a> = Option<&'a dyn Fn(&Node) -> bool>;

/// Does anything but merge. `place` is where the list is.
pub(super) fn edit(list: &mut Vec<Node>, patcher: &Patcher, place: &str, anchor: Anchor) {
    let first = |list: &[Node]| list.iter().position(anchor?);
    let name =
        |list: &[Node], at: usize| format!("{place} › {}", label(patcher.kind, &list[at], at));
    let position = match (patcher.operation, anchor) {
        (Add, _) | (InsertAfter, None) => Some(list.len()),
        (InsertFirst, _) | (InsertBefore, None) => Some(0),
        (InsertBefore, _) => first(list),
        (InsertAfter, _) => first(list).map(|at| at + 1),
        (Replace, _) => {
            if let Some(at) = first(list) {
                patcher.change(&name(list, at), &mut list[at], patcher.value.clone());
            }
            None
        }
        (Remove, _) => {
            while let Some(at) = first(list) {
                patcher.note(name(list, at), Some(&list[at]), None);
                list.remove(at);
            }
            None
        }
        (Merge, _) => None,
    };
    let Some(at) = position else { return };
    let place = match list.get(at) {
        Some(next) => format!("{place}, before {}", label(patcher.kind, next, at)),
        None => format!("{place}, as the last {}", patcher.kind.noun()),
    };
    patcher.note(place, None, Some(&patcher.value));
    list.insert(at, patcher.value.clone());
}
