//! The requests sent so far, which every edit sends again.

use std::rc::Rc;

use xdslab::Request;
use xdslab::explain::thousands;
use xdslab::page::Run;
use yew::prelude::*;

use crate::controls::button;
use crate::linking::use_linking;
use crate::state::{Action, State};

#[derive(Properties, PartialEq)]
pub struct HistoryProps {
    pub state: Rc<State>,
    pub run: Rc<Run>,
}

#[function_component]
pub fn History(HistoryProps { state, run }: &HistoryProps) -> Html {
    let linking = use_linking();
    let requests = &state.scenario.requests;
    let strip = use_node_ref();
    let node = strip.clone();
    use_effect_with(requests.len(), move |_| {
        if let Some(strip) = node.cast::<web_sys::Element>() {
            strip.set_scroll_left(strip.scroll_width());
        }
    });
    let chip = |(index, request): (usize, &Request)| {
        let (status, failed) = run
            .finished
            .get(index)
            .cloned()
            .unwrap_or(("…".into(), false));
        html! {
            <button type="button" class={classes!("chip", failed.then_some("failed"))} title={request.url.clone()}
                aria-current={(state.shown_request() == Some(index)).then_some("true")}
                onclick={linking.on(Action::ShowRequest(index))}>
                <b>{status}</b>{" "}{brief(request)}
            </button>
        }
    };
    html! {
        if requests.len() > 1 || run.busy {
            <div class="history">
                <nav ref={strip} aria-label="Sent requests">{for requests.iter().enumerate().map(chip)}</nav>
                if run.busy {
                    {button("quiet", "Stop", linking.on(Action::KeepRequests(run.finished.len())))}
                } else {
                    {button("quiet", "Clear", linking.on(Action::KeepRequests(0)))}
                }
            </div>
        }
    }
}

/// What tells one request from its neighbours.
fn brief(request: &Request) -> String {
    let after_scheme = request
        .url
        .split_once("://")
        .map_or(&*request.url, |(_, rest)| rest);
    let mut text = after_scheme
        .find('/')
        .map_or(after_scheme, |at| &after_scheme[at..])
        .to_owned();
    if let Some((_, value)) = request.headers.first() {
        text = format!("{text} {value}");
    }
    if request.count > 1 {
        text = format!("{text} ×{}", thousands(request.count));
    }
    text
}
