//! Folds a virtual host's routes and a cluster's endpoints, and draws more of them.

use xdslab::explain::{Layer, thousands};
use xdslab::page::Group;
use yew::prelude::*;

use crate::controls::button;
use crate::page::Page;

/// How many more members one press draws.
const BATCH: usize = 100;

/// A lone member takes no more room than its count would.
pub fn has_foldable_members(group: &Group) -> bool {
    group.hidden > 0 || group.members.len() > 1
}

/// Folds every group that is drawn, or unfolds them if they all are folded.
pub fn toggle_all(page: &Page) -> Html {
    let groups = page.views.chain.groups();
    let open = groups.filter(|it| has_foldable_members(it) && !is_folded(page, it));
    let open = Vec::from_iter(open.map(|it| it.head.id.clone()));
    let label = match open.is_empty() && !page.state.browsing.members.is_empty() {
        true => "Unfold all",
        false => "Fold all",
    };
    let press = page.browse(move |browsing, _| {
        let members = &mut browsing.members;
        if open.is_empty() {
            return members.clear();
        }
        members.retain(|(id, _)| !open.contains(id));
        members.extend(open.iter().map(|id| (id.clone(), 0)));
    });
    button("quiet", label, press)
}

pub fn is_folded(page: &Page, group: &Group) -> bool {
    let mut chosen = page.state.browsing.members.iter();
    chosen.any(|(id, count)| *id == group.head.id && *count == 0)
}

pub fn toggle(page: &Page, group: &Group) -> Callback<()> {
    draw_members(page, group, (!is_folded(page, group)).then_some(0))
}

/// What stands for the hidden members: its text, and what pressing it does.
pub fn more(page: &Page, group: &Group) -> (String, Callback<()>) {
    let noun = match group.head.id.layer {
        Layer::Cluster => "endpoint",
        _ => "route",
    };
    let plural = if group.hidden == 1 { "" } else { "s" };
    let count = (!is_folded(page, group)).then_some(group.members.len() + BATCH);
    let text = format!("+ {} {noun}{plural}", thousands(group.hidden as u64));
    (text, draw_members(page, group, count))
}

/// Without a count, the usual number.
fn draw_members(page: &Page, group: &Group, count: Option<usize>) -> Callback<()> {
    let id = group.head.id.clone();
    page.browse(move |browsing, ()| {
        browsing.members.retain(|(it, _)| *it != id);
        browsing
            .members
            .extend(count.map(|count| (id.clone(), count)));
    })
}
