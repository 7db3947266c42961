//! The request bar, and the outcome below it.

mod bars;
mod callers;
mod extras;
mod form;
mod history;
mod paste;
mod sender;
pub mod trace;

use xdslab::explain::{Diagnosis, Link, Story, thousands};
use xdslab::{Panel, Request};
use yew::prelude::*;

use self::form::RequestForm;
use self::history::History;
pub use self::history::has_only_a_leftover;
use crate::controls::{TextField, button, message};
use crate::hops;
use crate::page::Page;
use crate::problems::place;
use crate::state::Action;

/// In one line.
pub fn spell(request: &Request) -> String {
    let headers = request
        .headers
        .iter()
        .map(|(name, value)| format!(" · {name}: {value}"));
    let times = (request.count > 1).then(|| format!(" ×{}", thousands(request.count)));
    let from = request
        .from
        .iter()
        .map(|pod| format!(" · from {}", pod.trim_start_matches("default/")));
    format!("{} {}", request.method, request.url)
        + &headers.chain(from).chain(times).collect::<String>()
}

pub fn draw(page: &Page) -> Html {
    let run = &page.run;
    html! {
        <section class={classes!("pane", "request-pane", page.staleness())} aria-label="Request">
            <RequestForm ..page.clone() />
            if let Some(traced) = crate::rollout::traced(page) {{traced}} else {<History ..page.clone() />}
            <div class="outcome scrolls" aria-busy={(run.busy || !page.current).to_string()}>
                if let Some(comparison) = &run.comparison {
                    {callers::draw(comparison, &page.linking)}
                } else if let Some(story) = &run.story {
                    {outcome(story, page)}
                } else if page.state.view.at.is_some() && page.current && !run.busy {
                    <p class="empty">{"No request to trace at this instant."}</p>
                } else if !page.state.scenario.requests.is_empty() {
                    <p class="empty">{"Sending…"}</p>
                } else {
                    <p class="empty">{"Send a request to see which way it goes."}</p>
                }
            </div>
        </section>
    }
}

fn outcome(story: &Story, page: &Page) -> Html {
    let Page {
        state,
        run,
        linking,
        ..
    } = page;
    let input = &page.views.input;
    let (failed, status, sentence) = match &run.burst {
        Some(burst) => (
            burst.failed,
            format!("{} requests:", thousands(burst.sent)),
            &burst.summary,
        ),
        None => (story.failed, story.status.clone(), &story.verdict),
    };
    let shown = (state.shown_request()).and_then(|index| state.scenario.requests.get(index));
    // Of a crowded mesh's hosts, the first says nothing about a request that got somewhere.
    let is_beside_the_point = page.views.chain.finder.is_some() && !story.hops.is_empty();
    let suggestion = input
        .suggested_url
        .as_ref()
        .filter(|_| !is_beside_the_point)
        .filter(|url| !story.reached_a_rule && shown.is_none_or(|it| it.url != **url));
    let trace = html! {<>
        if page.shown_tab().is_none() {{hops::draw(page)}}
        if let Some(hop) = story.hops.get(state.view.hop).filter(|_| story.hops.len() > 1) {
            <h2 class="trace-head">{format!("In {}", hop.title())}</h2>
        }
        {story.hops.get(state.view.hop).map(|hop| trace::draw(hop, linking))}
        {hops::onward(page)}
    </>};
    html! {<>
        <div class="headline">
            <p class={classes!("verdict", failed.then_some("failed"))} role="status">
                <strong class="status">{status}</strong>{" "}{sentence}
            </p>
            if story.by_chance || run.burst.is_some() {<Seed ..page.clone() />}
            if state.view.at.is_none() {{crate::checks::pin(page)}}
        </div>
        if let Some((text, agrees)) = &run.against_log {
            <p class={classes!("against-log", (!agrees).then_some("warning"))}>{message(text)}</p>
        }
        {for story.assumption.iter().map(|text| html!(<p class="caveat">{text}</p>))}
        {for story.warnings.iter().map(|text| html!(<p class="warning">{message(text)}</p>))}
        {story.diagnosis.as_ref().map(|it| diagnosis(it, page))}
        if let Some(failure) = run.burst.as_ref().and_then(|it| it.failure.as_ref()) {
            <p class="one-failure">{"One that failed: "}<b>{&failure.status}</b>{" "}{&failure.verdict}</p>
            {failure.diagnosis.as_ref().map(|it| diagnosis(it, page))}
        }
        if let Some(url) = suggestion {
            <p class="suggestion">
                {button("plain", &format!("Try {url}"), linking.on(Action::Try(Request::get(url))))}
            </p>
        }
        if let Some(burst) = &run.burst {
            {bars::draw(burst, linking)}
            if !story.hops.is_empty() {
                <details class="first-trace"><summary>{"The first of these requests"}</summary>{trace}</details>
            }
            {burst.failure.as_ref().and_then(|it| failed_trace(it, page))}
        } else {
            {trace}
        }
    </>}
}

/// In the proxy that is to blame, or else the first.
fn failed_trace(failure: &Story, page: &Page) -> Option<Html> {
    let hop = (failure.hops.iter().find(|it| it.failed)).or(failure.hops.first())?;
    Some(html! {
        <details class="failed-trace">
            <summary>{format!("The one that failed, in {}", hop.title())}</summary>
            {trace::draw(hop, &page.linking)}
        </details>
    })
}

fn diagnosis(diagnosis: &Diagnosis, page: &Page) -> Html {
    let linking = &page.linking;
    let source = diagnosis
        .link
        .lines
        .filter(|_| page.shows(Panel::Editor))
        .map(|lines| {
            let line = Link::from(lines);
            button(
                "quiet source",
                &format!("Show {}", place(&page.state.scenario, lines)),
                linking.pick(&line),
            )
        });
    html! {
        <div class="diagnosis">
            {linking.button("cause".into(), &diagnosis.link, false, message(&diagnosis.cause))}
            {source}
            if let Some(command) = &diagnosis.command {
                <p class="muted">{"In a cluster: "}<code>{command}</code></p>
            }
        </div>
    }
}

#[function_component]
fn Seed(page: &Page) -> Html {
    let (seed, act) = (page.state.scenario.seed, page.linking.act.clone());
    // What is typed stays as typed, even while it is no number.
    let unfinished = use_state(|| None::<String>);
    let typed = unfinished.clone();
    let on_input = move |text: String| match text.trim().parse::<u32>() {
        Ok(seed) => {
            typed.set(None);
            act.emit(Action::SetSeed(seed.into()));
        }
        Err(_) => typed.set(Some(text)),
    };
    html! {
        <label class="seed" title="Random choices follow from this number. Change it to roll the dice again.">
            if unfinished.is_some() {<span role="alert">{"Type a whole number. "}</span>}
            {"Seed"}
            <TextField class="seed-field" label="Seed" {on_input}
                value={(*unfinished).clone().unwrap_or_else(|| seed.to_string())} />
        </label>
    }
}
