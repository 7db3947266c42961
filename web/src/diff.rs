//! What the edits since the baseline do to requests, and to the xDS.

use xdslab::ResourceChange;
use xdslab::explain::{Lines, Link, Story};
use xdslab::page::{ChangeView, DiffView, List};
use yew::prelude::*;

use crate::controls::button;
use crate::page::Page;
use crate::request::trace;
use crate::state::Action;
use crate::{baseline, long_list, problems};

pub fn draw(page: &Page) -> Html {
    let scenario = &page.state.scenario;
    let diff = page
        .run
        .diff
        .as_deref()
        .filter(|_| scenario.baseline != scenario.files);
    let verdict = match diff {
        Some(diff) => &diff.verdict,
        None if scenario.baseline == scenario.files => {
            "The files are the baseline. Edit them to see what changes."
        }
        None => "Comparing…",
    };
    html! {
        <div class="diff scrolls">
            <div class="diff-head">
                <p class={classes!("diff-verdict", diff.is_some_and(|it| it.is_equivalent).then_some("same"))} role="status">{verdict}</p>
                {crate::rollout::offer(page)}
                {baseline::controls(page)}
            </div>
            {diff.filter(|it| it.is_compared).map(|diff| body(diff, page))}
        </div>
    }
}

fn body(diff: &DiffView, page: &Page) -> Html {
    html! {<>
        {long_list::rows(page, "div", (diff.changes.len(), 150), |page, index| {
            Some(change(page.run.diff.as_ref()?.changes.get(index)?, page))
        })}
        {sentences("Outside routing, these changes may alter outcomes", &diff.others)}
        {sentences("Not decided", &diff.undecided)}
        <h2>{if diff.resources.is_empty() {"The xDS is the same"} else {"What it compiled to"}}</h2>
        {long_list::rows(page, "div", (diff.resources.len(), 100), |page, index| {
            Some(resource(page.run.diff.as_ref()?.resources.get(index)?, page))
        })}
        {long_list::rest(page, List::Changes, diff.unlisted)}
    </>}
}

fn sentences(heading: &'static str, sentences: &[String]) -> Html {
    html! {
        if !sentences.is_empty() {
            <h2>{heading}</h2>
            {for sentences.iter().map(|it| html!(<p class="warning">{it}</p>))}
        }
    }
}

fn change(change: &ChangeView, page: &Page) -> Html {
    let send = change
        .witness()
        .filter(|_| page.shows(xdslab::Panel::Request));
    html! {
        <div class="change">
            {linked("change-class", change.lines, html!(<b>{&change.class}</b>), page)}
            {for change.differences.iter().map(|it| html!(<p class="difference">{it}</p>))}
            <p class="example">
                <code>{&change.example}</code>
                {send.map(|it| button("plain", "Try it", page.linking.on(Action::Try(it))))}
            </p>
            {story("Before", &change.stories[0], page)}
            {story("After", &change.stories[1], page)}
        </div>
    }
}

fn story(when: &'static str, story: &Story, page: &Page) -> Html {
    html! {
        <details class={classes!(story.failed.then_some("failed"))}>
            <summary>{when}{": "}<strong class="status">{&story.status}</strong>{" "}{&story.verdict}</summary>
            {for story.hops.iter().map(|hop| html! {<>
                <p class="muted">{"In "}{hop.title()}</p>
                {trace::draw(hop, &page.linking)}
            </>})}
        </details>
    }
}

fn resource(resource: &ResourceChange, page: &Page) -> Html {
    let line = |text: &String| html!(<code class={if text.starts_with('-') {"removed"} else {"added"}}>{text}</code>);
    html! {<>
        <h3>{format!("{} {}", resource.kind, resource.name)}<small>{" in "}{&resource.proxy}</small></h3>
        {for resource.hunks.iter().map(|hunk| linked("hunk", hunk.lines, hunk.text.iter().map(line).collect(), page))}
    </>}
}

fn linked(class: &'static str, lines: Option<Lines>, content: Html, page: &Page) -> Html {
    let Some(lines) = lines else {
        return html!(<div {class}>{content}</div>);
    };
    let link = Link::from(lines);
    let lit = page
        .linking
        .focus
        .lines
        .is_some_and(|it| it.contains(lines));
    let place = problems::place(&page.state.scenario, lines);
    page.linking.button(
        class.into(),
        &link,
        lit,
        html!(<>{content}<small>{place}</small></>),
    )
}
