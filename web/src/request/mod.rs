//! The request bar, and the outcome below it.

mod bars;
mod form;
mod history;
mod trace;

use std::rc::Rc;

use xdslab::explain::{Diagnosis, Story, thousands};
use xdslab::page::{Input, Run};
use yew::prelude::*;

use self::bars::Bars;
use self::form::RequestForm;
use self::history::History;
use self::trace::Trace;
use crate::controls::{TextField, button, tab};
use crate::linking::{Linking, use_linking};
use crate::state::{Action, State};

#[derive(Properties, PartialEq)]
pub struct RequestPaneProps {
    pub state: Rc<State>,
    pub input: Rc<Input>,
    pub run: Rc<Run>,
}

#[function_component]
pub fn RequestPane(props: &RequestPaneProps) -> Html {
    let RequestPaneProps { state, input, run } = props;
    let linking = use_linking();
    html! {
        <section class={classes!("pane", "request-pane", input.stale.then_some("stale"))} aria-label="Request">
            <RequestForm draft={state.draft.clone()} input={input.clone()} />
            <History state={state.clone()} run={run.clone()} />
            <div class="outcome scrolls" aria-busy={run.busy.to_string()}>
                if let Some(story) = &run.story {
                    {outcome(story, props, &linking)}
                } else if !run.busy {
                    <p class="empty">{"Send a request to see which way it goes."}</p>
                }
            </div>
        </section>
    }
}

fn outcome(story: &Rc<Story>, props: &RequestPaneProps, linking: &Linking) -> Html {
    let RequestPaneProps { state, input, run } = props;
    let (failed, status, sentence) = match &run.burst {
        Some(burst) => (
            burst.failed,
            format!("{} requests:", thousands(burst.sent)),
            &burst.summary,
        ),
        None => (story.failed, story.status.clone(), &story.verdict),
    };
    let suggestion = input
        .suggested_url
        .as_ref()
        .filter(|_| !story.reached_a_rule);
    let trace = html! {<>
        {hops(story, state.hop, linking)}
        <Trace story={story.clone()} hop={state.hop} />
    </>};
    html! {<>
        <div class="headline">
            <p class={classes!("verdict", failed.then_some("failed"))} role="status">
                <strong class="status">{status}</strong>{" "}{sentence}
            </p>
            if story.by_chance || run.burst.is_some() {<Seed seed={state.scenario.seed} />}
        </div>
        {for story.assumption.iter().map(|text| html!(<p class="caveat">{text}</p>))}
        {for story.warnings.iter().map(|text| html!(<p class="warning">{text}</p>))}
        {story.diagnosis.as_ref().map(|it| diagnosis(it, linking))}
        if let Some(url) = suggestion {
            <p class="suggestion">
                {button("plain", &format!("Try {url}"), linking.on(Action::Try(url.clone())))}
            </p>
        }
        if run.burst.is_some() {
            <Bars run={run.clone()} />
            <details class="first-trace"><summary>{"The first of these requests"}</summary>{trace}</details>
        } else {
            {trace}
        }
    </>}
}

fn diagnosis(diagnosis: &Diagnosis, linking: &Linking) -> Html {
    html! {
        <div class="diagnosis">
            {linking.button("cause".into(), &diagnosis.link, false, html!(&diagnosis.cause))}
            if let Some(command) = &diagnosis.command {
                <p class="muted">{"In a cluster: "}<code>{command}</code></p>
            }
        </div>
    }
}

fn hops(story: &Story, shown: usize, linking: &Linking) -> Html {
    html! {
        if story.hops.len() > 1 {
            <nav class="tabs hops" aria-label="Proxies on the way">
                {for story.hops.iter().enumerate().map(|(index, hop)| {
                    tab(index == shown, linking.on(Action::ShowHop(index)), html!(&hop.proxy))
                })}
            </nav>
        }
    }
}

#[derive(Properties, PartialEq)]
struct SeedProps {
    seed: u64,
}

#[function_component]
fn Seed(&SeedProps { seed }: &SeedProps) -> Html {
    let act = use_linking().act;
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
        <label class="seed" title="The same seed rolls the same dice">
            if unfinished.is_some() {<span role="alert">{"Type a whole number. "}</span>}
            {"Seed"}
            <TextField class="seed-field" label="Seed" {on_input}
                value={(*unfinished).clone().unwrap_or_else(|| seed.to_string())} />
        </label>
    }
}
