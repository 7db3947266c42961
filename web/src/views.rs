//! The tabs over what the YAML compiles to.

use std::rc::Rc;

use xdslab::page::{Level, Run, Views};
use yew::prelude::*;

use crate::chain::{ChainView, Inspector};
use crate::config::ConfigView;
use crate::controls::tab;
use crate::linking::use_linking;
use crate::problems::Problems;
use crate::state::{Action, State, Tab};

#[derive(Properties, PartialEq)]
pub struct ViewsPaneProps {
    pub state: Rc<State>,
    pub views: Views,
    pub run: Rc<Run>,
}

#[function_component]
pub fn ViewsPane(ViewsPaneProps { state, views, run }: &ViewsPaneProps) -> Html {
    let linking = use_linking();
    let view_tab =
        |to: Tab, content| tab(state.tab == to, linking.on(Action::OpenTab(to)), content);
    let problems = &views.input.problems;
    let count = problems.iter().map(|problem| problem.level).max().map(|worst: Level| {
        html!(<span class="count" data-level={worst.as_str()}>{problems.len()}</span>)
    });
    let pinned = state.pin.as_ref().and_then(|pin| pin.link.node.as_ref());
    let card = views.chain.cards().find(|card| Some(&card.id) == pinned);
    let (chain, scenario) = (views.chain.clone(), state.scenario.clone());
    html! {
        <section class={classes!("pane", "views-pane", views.input.stale.then_some("stale"))}
            aria-label="Envoy configuration">
            <nav class="tabs" aria-label="Views">
                {view_tab(Tab::Chain, html!("Chain"))}
                {view_tab(Tab::Config, html!("Config"))}
                {view_tab(Tab::Problems, html!(<>{"Problems"}{count}</>))}
                if views.input.stale {
                    <span class="stale-mark" role="status">{"Stale: showing the last valid YAML"}</span>
                }
            </nav>
            {match state.tab {
                Tab::Chain => html! {<>
                    <ChainView {chain} path={run.path(state.hop)} unfold={state.unfold}
                        burst={run.burst.as_ref().map(|_| state.scenario.requests.len())} />
                    if let Some(card) = card {<Inspector card={card.clone()} {scenario} />}
                </>},
                Tab::Config => html! {
                    <ConfigView config={views.config.clone()} {chain} state={state.clone()} />
                },
                Tab::Problems => html!(<Problems input={views.input.clone()} {scenario} />),
            }}
        </section>
    }
}
