//! Folds a virtual host's routes and a cluster's endpoints, and draws more of them.

use xdslab::explain::{Layer, thousands};
use xdslab::page::Group;
use yew::prelude::*;

use crate::page::Page;

/// How many more members one press draws.
const BATCH: usize = 100;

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
