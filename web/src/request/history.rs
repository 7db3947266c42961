//! The requests sent so far, which every edit sends again.

use xdslab::explain::thousands;
use xdslab::{Request, Scenario};
use yew::prelude::*;

use super::spell;
use crate::controls::button;
use crate::page::Page;
use crate::state::Action;

const EXAMPLE: &str = include_str!("../../example.yaml");

#[function_component]
pub fn History(
    Page {
        state,
        run,
        linking,
        ..
    }: &Page,
) -> Html {
    let requests = &state.scenario.requests;
    let strip = use_node_ref();
    let node = strip.clone();
    use_effect_with((requests.len(), run.busy), move |_| {
        if let Some(strip) = node.cast::<web_sys::Element>() {
            strip.set_scroll_left(strip.scroll_width());
        }
    });
    let one_host = requests
        .windows(2)
        .all(|pair| split(&pair[0].url).0 == split(&pair[1].url).0);
    let chip = |(index, request): (usize, &Request)| {
        let (status, failed) = run
            .finished
            .get(index)
            .cloned()
            .unwrap_or(("…".into(), false));
        html! {
            <button type="button" class={classes!("chip", failed.then_some("failed"))} title={spell(request)}
                aria-current={(state.shown_request() == Some(index)).then_some("true")}
                onclick={linking.on(Action::ShowRequest(index))}>
                <b>{status}</b>{" "}{brief(request, one_host)}
            </button>
        }
    };
    // Either way, checks stay.
    let (label, kept, action) = match run.finished.len() {
        finished if run.busy => ("Stop", finished, Action::Stop(finished)),
        _ => ("Clear", 0, Action::KeepRequests(0)),
    };
    html! {
        if requests.len() > 1 || run.busy {
            <div class="history">
                <nav ref={strip} aria-label="Sent requests">{for requests.iter().enumerate().map(chip)}</nav>
                if requests.iter().skip(kept).any(|request| !state.is_check(request)) {
                    {button("quiet", label, linking.on(action))}
                }
            </div>
        }
    }
}

/// Whether the one request is the first visit's, and misses the rules that replaced that example's.
pub fn has_only_a_leftover(page: &Page) -> bool {
    let (scenario, story) = (&page.state.scenario, page.run.story.as_ref());
    page.full_page
        && scenario.steps.is_empty()
        && story.is_some_and(|story| !story.reached_a_rule)
        && Scenario::read(EXAMPLE).is_ok_and(|example| {
            // The example's apps tell it from a scenario that merely has the same request.
            (example.requests == scenario.requests) && (example.upstreams == scenario.upstreams)
        })
}

/// The host with its port, and the rest.
fn split(url: &str) -> (&str, &str) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split_at(rest.find('/').unwrap_or(rest.len()))
}

/// What tells one request from its neighbours.
fn brief(request: &Request, one_host: bool) -> String {
    let (host, path) = split(&request.url);
    let mut text = if one_host && !path.is_empty() {
        path.to_owned()
    } else {
        format!("{host}{path}")
    };
    if let Some((_, value)) = request.headers.first() {
        text = format!("{text} {value}");
    }
    if let Some(pod) = &request.from {
        text = format!("{text} from {}", pod.rsplit('/').next().unwrap_or(pod));
    }
    if let Some((_, claim)) = request.claims.iter().next_back() {
        text = format!("{text} {claim}");
    }
    if request.count > 1 {
        text = format!("{text} ×{}", thousands(request.count));
    }
    text
}
