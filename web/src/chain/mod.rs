//! The chain: a graph where there is room for one, else a list.

mod graph;
mod inspector;
mod layout;
mod list;

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;
use xdslab::explain::NodeId;
use xdslab::page::{Card, Chain, Standing};
use yew::prelude::*;

pub use self::inspector::Inspector;
use crate::controls::button;
use crate::linking::use_linking;
use crate::state::Action;

/// Below this many pixels, four columns cannot be read.
const NARROWEST_GRAPH: i32 = 540;

#[derive(Properties, PartialEq)]
pub struct ChainProps {
    pub chain: Rc<Chain>,
    /// The nodes that the shown request passed.
    pub path: Vec<NodeId>,
    pub unfold: bool,
    /// Set while a burst is shown. A new number sets the dots running again.
    pub burst: Option<usize>,
}

#[function_component]
pub fn ChainView(props: &ChainProps) -> Html {
    let linking = use_linking();
    let frame = use_node_ref();
    let width = use_width(&frame);
    let chain = &props.chain;
    let unfold = linking.on(Action::Unfold(!props.unfold));
    html! {
        <div class="chain scrolls">
            <div ref={frame}>
                if let Some(absence) = &chain.absence {
                    <p class="empty">{absence}</p>
                } else if width >= NARROWEST_GRAPH {
                    {graph::draw(props, f64::from(width), &linking)}
                } else if width > 0 {
                    {list::draw(props, &linking)}
                }
            </div>
            <p class="chain-foot">
                if props.unfold {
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
fn use_width(node: &NodeRef) -> i32 {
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
