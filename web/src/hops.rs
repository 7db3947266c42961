//! The strip of proxies on the shown request's way, which chooses whose views are shown.

use xdslab::explain::Hop;
use yew::prelude::*;

use crate::controls::button;
use crate::page::Page;
use crate::state::Action;

const PADLOCK: &str = "M1 5h1V3.5a3 3 0 0 1 6 0V5h1v6H1zm2.5 0h3V3.5a1.5 1.5 0 0 0-3 0z";

pub fn draw(page: &Page) -> Html {
    let hops = page.run.story.as_ref().map_or(&[][..], |story| &story.hops);
    let stop = |(index, hop): (usize, &Hop)| {
        let shown = index == page.state.view.hop;
        html! {<>
            if index > 0 {{link(hop.mtls)}}
            <button type="button" class={classes!("hop", hop.failed.then_some("failed"))}
                aria-current={shown.then_some("true")} title={hop.title()}
                onclick={page.linking.on(Action::ShowHop(index))}>
                if hop.failed {<span role="img" aria-label="failed at">{"! "}</span>}
                {&hop.proxy}
            </button>
        </>}
    };
    html! {
        if hops.len() > 1 {
            <nav class="hops" aria-label="Proxies on the way">
                <span class="muted">{"Proxy"}</span>
                {for hops.iter().enumerate().map(stop)}
            </nav>
        }
    }
}

/// Ends a trace with the way on to the next proxy's.
pub fn onward(page: &Page) -> Option<Html> {
    let next = page.state.view.hop + 1;
    let text = format!(
        "Then through {}",
        page.run.story.as_ref()?.hops.get(next)?.title()
    );
    Some(button(
        "quiet onward",
        &text,
        page.linking.on(Action::ShowHop(next)),
    ))
}

fn link(mtls: bool) -> Html {
    html! {
        <span class="hop-link">
            if mtls {
                <svg width="10" height="12" aria-hidden="true"><path d={PADLOCK} fill-rule="evenodd" /></svg>
            }
            {if mtls { "mTLS →" } else { "no mTLS →" }}
        </span>
    }
}
