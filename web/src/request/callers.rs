//! One request's outcome for each caller, side by side.

use xdslab::explain::thousands;
use xdslab::page::{Caller, Comparison};
use yew::prelude::*;

use crate::linking::Linking;
use crate::state::Action;

pub fn draw(comparison: &Comparison, linking: &Linking) -> Html {
    let row = |caller: &Caller| {
        html! {
            <li>
                <button type="button" class={classes!("caller", caller.failed.then_some("failed"))}
                    onclick={linking.on(Action::ChooseSender(caller.pod.clone()))}>
                    <span class="who">{"from "}{&caller.title}</span>
                    <span><strong class="status">{&caller.status}</strong>{" "}{&caller.verdict}</span>
                </button>
            </li>
        }
    };
    html! {<>
        <p class="caveat" role="status">{"The same request from each workload. Pick one to see its trace."}</p>
        <ul class="callers">{for comparison.callers.iter().map(row)}</ul>
        if comparison.unlisted > 0 {
            <p class="muted">{format!("{} more are left out: choose one as the sender.", thousands(comparison.unlisted as u64))}</p>
        }
    </>}
}
