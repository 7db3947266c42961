//! The one-page reference, whose rows open examples.

use web_sys::Element;
use yew::prelude::*;

use super::DialogProps;

#[function_component]
pub fn Reference(DialogProps { page, close }: &DialogProps) -> Html {
    let parent = use_node_ref();
    let (node, host) = (parent.clone(), page.host.clone());
    use_effect_with((), move |()| {
        if let Some(parent) = node.cast() {
            host.show_reference(&parent);
        }
    });
    let close = close.clone();
    let onclick = move |event: MouseEvent| {
        if event.target_unchecked_into::<Element>().tag_name() == "A" {
            close.emit(());
        }
    };
    html!(<div class="prose reference" ref={parent} {onclick} />)
}
