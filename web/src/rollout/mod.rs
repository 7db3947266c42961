//! A change on its way to the proxies, and the requests that it meets.

mod diagram;
mod order;
mod transport;

use std::time::Duration;

use web_sys::HtmlInputElement;
use xdslab::page::{Delay, Entry, FailureWindow, RolloutView, Timeline, clock};
use xdslab::{Panel, Tab};
use yew::prelude::*;

use self::diagram::Diagram;
pub use self::transport::Transport;
use crate::controls::{button, message};
use crate::page::Page;
use crate::state::Action;

impl Page {
    pub fn has_rollout(&self) -> bool {
        self.has_baseline() || self.state.scenario.rollout.is_some()
    }

    fn timeline(&self) -> Option<&Timeline> {
        self.run.rollout.as_ref()?.timeline.as_deref()
    }

    fn seek<E: 'static>(&self, at: Duration) -> Callback<E> {
        self.linking.on(Action::Seek(Some(at)))
    }
}

/// For the Diff tab.
pub fn offer(page: &Page) -> Html {
    let scenario = &page.state.scenario;
    html! {
        if scenario.baseline != scenario.files && page.shows(Panel::Chain) {
            {button("plain", "Roll out this change", page.linking.on(Action::OpenTab(Tab::Rollout)))}
        }
    }
}

/// For the request pane: which of the rollout's requests it traces, and the way to the others.
pub fn traced(page: &Page) -> Option<Html> {
    let moment = page.run.rollout.as_ref()?.moment.as_ref()?;
    let step = |text: &str, to: Option<Duration>| html!(<button type="button" class="quiet" disabled={to.is_none()} onclick={to.map(|at| page.seek(at))}>{text}</button>);
    Some(html! {
        <p class="banner traced">
            <span>{&moment.request}</span>
            {step("Previous request", moment.neighbours[0])}
            {step("Next request", moment.neighbours[1])}
        </p>
    })
}

pub fn draw(page: &Page) -> Html {
    let view = page.run.rollout.as_ref();
    let complaint = view.and_then(|it| it.complaint.as_deref());
    html! {
        <div class="rollout scrolls" aria-busy={(view.is_none_or(|it| it.busy) || !page.current).to_string()}>
            if let Some((view, timeline)) = view.zip(page.timeline()) {
                {body(view, timeline, page)}
            } else {
                <p class="rollout-verdict" role="status">{message(complaint.unwrap_or("Rolling out…"))}</p>
            }
        </div>
    }
}

fn body(view: &RolloutView, timeline: &Timeline, page: &Page) -> Html {
    let window = |it: &FailureWindow| button("window", &it.label, page.seek(it.from));
    html! {<>
        <div class="rollout-head">
            <p class="rollout-verdict" role="status">{&timeline.verdict}</p>
            {for timeline.windows.iter().map(window)}
        </div>
        <Diagram ..page.clone() />
        {view.order.as_ref().map(|it| order::draw(it, page))}
        <h2>{"The requests, sent round and round"}</h2>
        <ul class="traffic">{for view.traffic.iter().map(|it| html!(<li><code>{it}</code></li>))}</ul>
        {status(view)}
        <h2>{"What happened"}</h2>
        <ol class="entries">{for timeline.entries.iter().map(|it| entry(it, page))}</ol>
        if timeline.unlisted > 0 {
            <p class="muted">{format!("{} more are not shown; xdslab rollout prints every push.", timeline.unlisted)}</p>
        }
        if !timeline.delays.is_empty() {
            <h2>{"Delays"}<small>{"a model: each cluster has its own"}</small></h2>
            {for timeline.delays.iter().map(|it| delay(it, page))}
        }
    </>}
}

fn status(view: &RolloutView) -> Html {
    let Some((headings, rows)) = view.status.split_first() else {
        return Html::default();
    };
    let when = (view.moment.as_ref()).map_or("the end".to_owned(), |it| clock(it.at));
    let row = |row: &Vec<String>| {
        let colspan = (row.len() == 1).then(|| headings.len().to_string());
        html!(<tr>{for row.iter().map(|text| html!(<td data-word={text.clone()} colspan={colspan.clone()}>{text}</td>))}</tr>)
    };
    html! {<>
        <h2>{"istioctl proxy-status"}<small>{"at "}{when}</small></h2>
        <div class="proxy-status" tabindex="0" role="group" aria-label="proxy-status">
            <table>
                <thead><tr>{for headings.iter().map(|text| html!(<th>{text}</th>))}</tr></thead>
                <tbody>{for rows.iter().map(row)}</tbody>
            </table>
        </div>
    </>}
}

fn entry(entry: &Entry, page: &Page) -> Html {
    let is_ahead = page.state.view.at.is_some_and(|at| at < entry.at);
    html! {
        <li>
            <button type="button" class={classes!(entry.failed.then_some("failed"), is_ahead.then_some("ahead"))}
                onclick={page.seek(entry.at)}>
                <time>{clock(entry.at)}</time><span>{message(&entry.text)}</span>
            </button>
        </li>
    }
}

fn delay(delay: &Delay, page: &Page) -> Html {
    let (name, act) = (delay.name.clone(), page.linking.act.clone());
    let onchange = move |event: Event| {
        let field = event.target_unchecked_into::<HtmlInputElement>();
        if field.report_validity() {
            let length = Duration::from_micros((field.value_as_number() * 1000.0).round() as u64);
            act.emit(Action::SetDelay(name.clone(), length));
        }
    };
    // Not `value`, which each redraw would write over what is being typed.
    let length = (delay.length.as_micros() as f64 / 1000.0).to_string();
    html! {
        <label class="delay" key={delay.name.clone()}>
            <b>{&delay.name}</b>
            <span><input type="number" min="0" max="60000" step="any" required=true ~defaultValue={length} {onchange} />{" ms"}</span>
            <span class="muted">{&delay.meaning}</span>
        </label>
    }
}
