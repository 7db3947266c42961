//! The proxy's counters, by the names that Envoy's `/stats` gives them.

use xdslab::explain::thousands;
use yew::prelude::*;

use crate::controls::button;
use crate::long_list;
use crate::page::Page;
use crate::state::Action;

pub fn draw(page: &Page) -> Html {
    let (stats, linking) = (&page.views.config.stats, &page.linking);
    html! {
        <div class="stats scrolls">
            <p class="stats-head">
                <span class="muted">
                    {if stats.is_empty() { "Every counter is at zero. Send a request." } else { "Counters above zero." }}
                </span>
                if page.state.view.at.is_none() {{button("plain", "Reset", linking.on(Action::ResetCounters))}}
            </p>
            {long_list::rows(page, "ul", (stats.len(), 130), group)}
        </div>
    }
}

fn group(page: &Page, index: usize) -> Option<Html> {
    let (group, linking) = (page.views.config.stats.get(index)?, &page.linking);
    let heading = html!(<><strong>{&group.title}</strong><code>{&group.prefix}</code></>);
    Some(html! {
        <li>
            {linking.button("counted".into(), &group.link, linking.focus.lights_step(&group.link), heading)}
            <dl>
                {for group.values.iter().map(|(name, value)| html! {
                    <div><dt>{name}</dt><dd>{thousands(*value)}</dd></div>
                })}
            </dl>
        </li>
    })
}
