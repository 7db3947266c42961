//! The one-page reference, whose rows open examples.

use web_sys::Element;
use yew::prelude::*;

use super::DialogProps;
use crate::controls::TextField;

#[function_component]
pub fn Reference(DialogProps { page, close }: &DialogProps) -> Html {
    let parent = use_node_ref();
    let (node, host) = (parent.clone(), page.host.clone());
    use_effect_with((), move |()| {
        if let Some(parent) = node.cast() {
            host.show_reference(&parent);
        }
    });
    let search = use_state(|| (String::new(), true));
    let (node, set) = (parent.clone(), search.setter());
    let on_input = move |text: String| {
        let is_found = node
            .cast()
            .is_none_or(|it| filter(&it, &text.to_lowercase()));
        set.set((text, is_found));
    };
    let close = close.clone();
    let onclick = move |event: MouseEvent| {
        if event.target_unchecked_into::<Element>().tag_name() == "A" {
            close.emit(());
        }
    };
    let (text, is_found) = (*search).clone();
    html! {<>
        <TextField class="search" label="Search the reference" placeholder="Search fields and flags" value={text} {on_input} />
        if !is_found {<p class="muted" role="status">{"No row has all of these words."}</p>}
        <div class="prose reference" ref={parent} {onclick} />
    </>}
}

/// Hides the rows that lack one of the words, and the sections that are left empty. Returns whether
/// any row is shown.
fn filter(reference: &Element, words: &str) -> bool {
    let backwards = |parent: &Element| {
        std::iter::successors(
            parent.last_element_child(),
            Element::previous_element_sibling,
        )
    };
    let show = |element: &Element, is_shown: bool| {
        drop(element.toggle_attribute_with_force("hidden", !is_shown))
    };
    let (mut is_section_shown, mut is_found) = (true, false);
    // A section's heading and introduction stand before its table.
    for part in backwards(reference) {
        if part.tag_name() == "TABLE" {
            is_section_shown = false;
            for row in backwards(&part).filter(|it| it.previous_element_sibling().is_some()) {
                let text = row.text_content().unwrap_or_default().to_lowercase();
                let has_all = words.split_whitespace().all(|word| text.contains(word));
                show(&row, has_all);
                is_section_shown |= has_all;
            }
            is_found |= is_section_shown;
        }
        show(&part, is_section_shown);
    }
    is_found
}
