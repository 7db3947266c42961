//! The proxy's counters, by the names that Envoy's `/stats` gives them.

use xdslab::explain::thousands;
use xdslab::page::Counters;
use yew::prelude::*;

use crate::app::Page;
use crate::controls::button;
use crate::state::Action;

pub fn draw(page: &Page) -> Html {
    let (stats, linking) = (&page.views.config.stats, &page.linking);
    let group = |group: &Counters| {
        let heading = html!(<><strong>{&group.title}</strong><code>{&group.prefix}</code></>);
        html! {
            <li>
                {linking.button("counted".into(), &group.link, linking.focus.lights_step(&group.link), heading)}
                <dl>
                    {for group.values.iter().map(|(name, value)| html! {
                        <div><dt>{name}</dt><dd>{thousands(*value)}</dd></div>
                    })}
                </dl>
            </li>
        }
    };
    html! {
        <div class="stats scrolls">
            <p class="stats-head">
                <span class="muted">
                    {if stats.is_empty() { "Every counter is at zero. Send a request." } else { "Counters above zero." }}
                </span>
                if page.state.view.at.is_none() {{button("plain", "Reset", linking.on(Action::ResetCounters))}}
            </p>
            <ul>{for stats.iter().map(group)}</ul>
        </div>
    }
}
