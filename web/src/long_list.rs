//! Lists that grow with the mesh. Only the rows in and near view are in the DOM.

use wasm_bindgen::prelude::*;
use web_sys::Element;
use xdslab::explain::thousands;
use xdslab::page::List;
use yew::prelude::*;

use crate::controls::button;
use crate::page::Page;

/// A list this short is drawn whole, so that the browser's own search finds all of it.
const MOST_DRAWN_WHOLE: usize = 150;
const ROWS_IN_A_BLOCK: usize = 30;

#[wasm_bindgen]
extern "C" {
    type IntersectionObserver;

    #[wasm_bindgen(constructor)]
    fn new(callback: &JsValue) -> IntersectionObserver;

    #[wasm_bindgen(method)]
    fn observe(this: &IntersectionObserver, element: &Element);

    #[wasm_bindgen(method)]
    fn disconnect(this: &IntersectionObserver);

    type Sighting;

    #[wasm_bindgen(method, getter)]
    fn target(this: &Sighting) -> Element;

    #[wasm_bindgen(method, getter, js_name = isIntersecting)]
    fn is_intersecting(this: &Sighting) -> bool;
}

#[derive(Properties, PartialEq)]
pub struct LongListProps {
    /// What holds rows, such as `ul` or `tbody`. A long list is a run of these blocks.
    pub tag: &'static str,
    pub count: usize,
    /// A guess in pixels, for rows that have not been drawn yet.
    pub row_height: usize,
    pub row: Callback<usize, Html>,
    /// A row that is drawn even out of view, so that it can be scrolled to.
    #[prop_or_default]
    pub kept: Option<usize>,
}

/// Watches its blocks rather than a scroll position, so rows may wrap and anything may scroll them.
pub struct LongList {
    first: NodeRef,
    observer: IntersectionObserver,
    /// It must live as long as the observer.
    _on_sighting: Closure<dyn Fn(js_sys::Array)>,
    in_view: Vec<usize>,
    /// Of each block, as it was last drawn; 0 if it never was.
    heights: Vec<usize>,
}

/// A shorthand for lists whose rows are drawn from the page alone.
pub fn rows(
    page: &Page,
    tag: &'static str,
    (count, row_height): (usize, usize),
    draw: fn(&Page, usize) -> Option<Html>,
) -> Html {
    let page = page.clone();
    let row = move |index| draw(&page, index).unwrap_or_default();
    html!(<LongList {tag} {count} {row_height} {row} />)
}

/// Ends a list that the lab has cut short.
pub fn rest(page: &Page, list: List, unlisted: usize) -> Html {
    let text = format!("Show the other {}", thousands(unlisted as u64));
    html! {
        if unlisted > 0 {
            {button("quiet rest", &text, page.browse(move |it, _| it.whole.push(list)))}
        }
    }
}

impl LongListProps {
    fn block_size(&self) -> usize {
        match self.count {
            ..=MOST_DRAWN_WHOLE => MOST_DRAWN_WHOLE,
            // Blocks that are out of view cost an element each.
            count => ROWS_IN_A_BLOCK.max(count.isqrt() / 2),
        }
    }
}

impl LongList {
    fn blocks(&self) -> impl Iterator<Item = Element> {
        std::iter::successors(self.first.cast(), Element::next_element_sibling)
            .take(self.heights.len())
    }
}

impl Component for LongList {
    type Message = js_sys::Array;
    type Properties = LongListProps;

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let on_sighting = Closure::<dyn Fn(js_sys::Array)>::new(move |it| link.send_message(it));
        LongList {
            first: NodeRef::default(),
            observer: IntersectionObserver::new(on_sighting.as_ref()),
            _on_sighting: on_sighting,
            in_view: Vec::new(),
            heights: Vec::new(),
        }
    }

    fn update(&mut self, _: &Context<Self>, sightings: js_sys::Array) -> bool {
        let (before, blocks) = (self.in_view.clone(), Vec::from_iter(self.blocks()));
        for sighting in sightings.iter().map(Sighting::unchecked_from_js) {
            let target = sighting.target();
            if let Some(index) = blocks.iter().position(|it| *it == target) {
                self.in_view.retain(|it| *it != index);
                self.in_view
                    .extend(sighting.is_intersecting().then_some(index));
            }
        }
        for (height, block) in self.heights.iter_mut().zip(&blocks) {
            *height = block.client_height() as usize;
        }
        self.in_view != before
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let list = context.props();
        let size = list.block_size();
        let block = |index: usize| {
            let rows = index * size..list.count.min((index + 1) * size);
            // The neighbours are ready for a scroll, and for the Tab key.
            let is_near = self.in_view.iter().any(|it| it.abs_diff(index) <= 1);
            let is_kept = index == 0 || list.kept.is_some_and(|it| rows.contains(&it));
            let measured = self
                .heights
                .get(index)
                .filter(|it| **it > 0 && rows.len() == size);
            let height = measured.copied().unwrap_or(rows.len() * list.row_height);
            let node = if index == 0 {
                self.first.clone()
            } else {
                NodeRef::default()
            };
            html! {
                <@{list.tag} ref={node}>
                    if is_near || is_kept {
                        {for rows.map(|row| list.row.emit(row))}
                    } else {
                        // The policy forbids `style`, and an SVG's height is an attribute.
                        <svg class="spacer" width="1" height={height.to_string()} aria-hidden="true" />
                    }
                </@>
            }
        };
        (0..list.count.div_ceil(size)).map(block).collect()
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let list = context.props();
        let count = list.count.div_ceil(list.block_size());
        if count != self.heights.len() {
            self.observer.disconnect();
            self.in_view.retain(|it| *it < count);
            self.heights = vec![0; count];
            if count > 1 {
                self.blocks().for_each(|it| self.observer.observe(&it));
            }
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.observer.disconnect();
    }
}
