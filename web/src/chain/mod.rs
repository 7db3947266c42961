//! The chain: a graph where there is room for one, else a list.

mod graph;
mod inspector;
mod layout;
mod list;

use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;
use xdslab::explain::NodeId;
use xdslab::page::{Card, Standing};
use yew::prelude::*;

pub use self::inspector::inspector;
use crate::app::Page;
use crate::controls::button;
use crate::state::Action;

/// Below this many pixels, four columns cannot be read.
const NARROWEST_GRAPH: i32 = 540;

#[function_component]
pub fn ChainView(page: &Page) -> Html {
    let frame = use_node_ref();
    let width = use_width(&frame);
    let (chain, unfolded) = (&page.views.chain, page.state.view.unfold);
    let path = page.run.path(page.state.view.hop);
    let unfold = page.linking.on(Action::Unfold(!unfolded));
    html! {
        <div class="chain scrolls">
            <div ref={frame}>
                if let Some(absence) = &chain.absence {
                    <p class="empty">{absence}</p>
                } else if chain.cards().next().is_none() {
                    <p class="empty">{"Translating…"}</p>
                } else if width >= NARROWEST_GRAPH {
                    {graph::draw(page, &path, f64::from(width))}
                } else if width > 0 {
                    {list::draw(page, &path)}
                }
            </div>
            <p class="chain-foot">
                if unfolded {
                    {button("quiet", "Show only what the YAML or the request touches", unfold)}
                } else if chain.folded > 0 {
                    {button("quiet", &format!("Show the rest of this proxy ({} more)", chain.folded), unfold)}
                }
                if chain.cards().any(|card| card.assumed) {
                    <span><i>{"Italic"}</i>{": assumed. Pick a pod to make it fail."}</span>
                }
            </p>
        </div>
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
