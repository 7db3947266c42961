//! The search over a crowded chain, and the way through its pages.

use xdslab::page::Finder;
use yew::prelude::*;

use crate::controls::TextField;
use crate::page::Page;

pub fn draw(finder: &Finder, page: &Page) -> Html {
    let on_input = page.browse(|it, text| (it.search, it.page, it.cursor) = (text, 0, None));
    let turn = |symbol: &'static str, label: &'static str, to: Option<usize>| {
        let onclick = to.map(|to| page.browse(move |it, _| (it.page, it.cursor) = (to, None)));
        html! {
            <button type="button" class="icon" aria-label={label} title={label}
                aria-disabled={to.is_none().then_some("true")} {onclick}>{symbol}</button>
        }
    };
    html! {<>
        <TextField class="search" label="Find a service" placeholder="Find a service, host or namespace"
            value={page.state.browsing.search.clone()} {on_input} />
        <span class="pages">
            <span role="status">{&finder.summary}</span>
            if finder.earlier.or(finder.later).is_some() {
                {turn("‹", "Previous page", finder.earlier)}
                {turn("›", "Next page", finder.later)}
            }
        </span>
    </>}
}
