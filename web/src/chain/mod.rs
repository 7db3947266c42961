//! The chain: a graph where there is room for one, else a list.

mod finder;
mod folding;
mod graph;
mod inspector;
mod layout;
mod list;
mod viewport;

use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;
use xdslab::explain::{NodeId, thousands};
use xdslab::page::{Card, Chain, Standing};
use yew::prelude::*;

pub use self::inspector::inspector;
use self::viewport::Viewport;
use crate::controls::button;
use crate::page::Page;
use crate::state::Action;

/// Below this many pixels, four columns cannot be read.
const NARROWEST_GRAPH: i32 = 540;
/// A graph of more cards than this can be folded, panned and zoomed.
const MOST_CARDS_AT_REST: usize = 80;

#[function_component]
pub fn ChainView(page: &Page) -> Html {
    let viewport = Viewport::clone(&use_memo((), |()| Viewport::default()));
    let width = use_width(&viewport.node);
    let chain = &page.views.chain;
    let (finder, is_graph) = (chain.finder.as_ref(), width >= NARROWEST_GRAPH);
    let moves = is_graph && is_large(chain);
    let (revealing, first_host) = (
        viewport.clone(),
        chain.hosts.first().map(|it| it.head.id.clone()),
    );
    use_effect_with(
        (chain.finder.clone(), first_host, moves),
        move |(finder, ..)| {
            if finder.is_some() {
                revealing.reveal();
            }
        },
    );
    let path = page.run.path(page.state.view.hop);
    let note = finder.and_then(|it| it.note.as_ref());
    let content = html! {
        if let Some(absence) = &chain.absence {
            <p class="empty">{absence}</p>
        } else if chain.cards().next().is_none() {
            <p class="empty">{"Translating…"}</p>
        } else if is_graph {
            {graph::draw(page, &path, f64::from(width), moves)}
        } else if width > 0 {
            {list::draw(page, &path)}
        }
    };
    html! {
        <div class={classes!("chain", "scrolls", moves.then_some("large"))}>
            if moves || finder.is_some() {
                <div class="chain-bar">
                    {finder.map(|it| finder::draw(it, page))}
                    if moves {{viewport.buttons(folding::toggle_all(page))}}
                </div>
            }
            if let Some(note) = note {<p class="warning">{note}</p>}
            {viewport.draw(moves, content)}
            {foot(page)}
        </div>
    }
}

/// Hidden members count, or folding would take its own controls away.
fn is_large(chain: &Chain) -> bool {
    let hidden = chain.groups().map(|it| it.hidden);
    chain.finder.is_some() || chain.cards().count() + hidden.sum::<usize>() > MOST_CARDS_AT_REST
}

fn foot(page: &Page) -> Html {
    let (chain, unfolded) = (&page.views.chain, page.state.view.unfold);
    let unfold = page.linking.on(Action::Unfold(!unfolded));
    let touching = if chain.finder.is_some() {
        "cursor"
    } else {
        "YAML"
    };
    let whole = match chain.folds_services {
        true => "the mesh",
        false => "this proxy",
    };
    html! {
        <p class="chain-foot">
            if unfolded {
                {button("quiet", &format!("Show only what the {touching} or the request touches"), unfold)}
            } else if chain.folded > 0 {
                {button("quiet", &format!("Show the rest of {whole} ({} more)", thousands(chain.folded as u64)), unfold)}
            }
            if chain.cards().any(|card| card.assumed) {
                <span><i>{"Italic"}</i>{": assumed. Pick a pod to make it fail."}</span>
            }
        </p>
    }
}

#[hook]
pub fn use_width(node: &NodeRef) -> i32 {
    let width = use_state_eq(|| 0);
    let set = width.setter();
    use_effect_with(node.clone(), move |node| {
        let watching = node.cast::<web_sys::Element>().and_then(|element| {
            let watched = element.clone();
            set.set(element.client_width());
            let resized = Closure::<dyn Fn()>::new(move || set.set(watched.client_width()));
            let observer = ResizeObserver::new(resized.into_js_value().unchecked_ref()).ok()?;
            observer.observe(&element);
            Some(observer)
        });
        move || watching.iter().for_each(ResizeObserver::disconnect)
    });
    *width
}

/// How a card looks, in the graph and in the list alike.
fn card_classes(card: &Card, path: &[NodeId]) -> Classes {
    let standing = match card.standing {
        Standing::Live => None,
        Standing::Dropped => Some("dropped"),
        Standing::Shadowed => Some("shadowed"),
        Standing::Missing => Some("missing"),
    };
    classes!(
        "card",
        standing,
        path.contains(&card.id).then_some("taken"),
        card.assumed.then_some("assumed"),
        card.badge.is_some().then_some("ailing"),
    )
}

/// A word on the secrets that a card uses, and whether one is missing.
fn secrets_in_brief(card: &Card) -> Option<(&'static str, bool)> {
    let is_missing = card
        .secrets
        .iter()
        .any(|secret| secret.standing == Standing::Missing);
    let text = if is_missing { "no secret" } else { "SDS" };
    (!card.secrets.is_empty()).then_some((text, is_missing))
}
