//! Says which instant the views show, and moves it. It stays while other tabs are open.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use web_sys::HtmlInputElement;
use xdslab::Tab;
use xdslab::page::{Axis, clock};
use yew::prelude::*;

use crate::controls::{button, icon_button};
use crate::page::Page;
use crate::state::Action;

/// The slider's positions, and how many of them one frame of playing passes.
const NOTCHES: f64 = 2000.0;
const NOTCHES_A_FRAME: f64 = 12.0;

#[function_component]
pub fn Transport(page: &Page) -> Html {
    let playing = use_state_eq(|| false);
    let at = page.state.view.at;
    use_playing(page, &playing);
    let Some(axis) = page.timeline().map(|it| &it.axis) else {
        let complaint = page
            .run
            .rollout
            .as_ref()
            .and_then(|it| it.complaint.as_deref());
        let said = complaint.map_or(
            "Rolling out…",
            |_| "Nothing is rolled out, so the views show the files.",
        );
        return html!(if at.is_some() {<div class="transport"><span class="instant">{said}</span>{way_back(page)}</div>});
    };
    let now = at.unwrap_or_default();
    let toggle = {
        let (playing, act) = (playing.clone(), page.linking.act.clone());
        let start = at.filter(|at| *at < axis.end()).unwrap_or_default();
        Callback::from(move |_| {
            act.emit(Action::Seek(Some(start)));
            playing.set(!*playing);
        })
    };
    html! {
        <div class={classes!("transport", at.is_some().then_some("away"))} role="group" aria-label="Rollout">
            {button("plain play", if *playing { "Pause" } else { "Play" }, toggle)}
            {icon_button("‹", "Previous event", page.seek(axis.event_before(now)))}
            {icon_button("›", "Next event", page.seek(axis.event_after(now)))}
            if let Some(at) = at {
                <span class="instant">{"All views show the rollout at "}<b>{clock(at.min(axis.end()))}</b></span>
                if page.state.view.tab != Tab::Rollout {{slider(axis, page)}}
                {way_back(page)}
            } else {
                <span class="instant muted">{"Drag along the diagram to see any instant."}</span>
            }
        </div>
    }
}

fn way_back(page: &Page) -> Html {
    button(
        "plain",
        "Back to the files",
        page.linking.on(Action::Seek(None)),
    )
}

/// Each frame waits for the last one's views, so a slow machine plays slowly and skips nothing.
#[hook]
fn use_playing(page: &Page, playing: &UseStateHandle<bool>) {
    let at = page.state.view.at;
    let drawn = (page.run.rollout.as_ref()).and_then(|it| Some(it.moment.as_ref()?.at));
    let (page, playing) = (page.clone(), playing.clone());
    use_effect_with((*playing, at, drawn), move |_| {
        let is_wanted = Rc::new(Cell::new(true));
        let still_wanted = is_wanted.clone();
        let axis = page.timeline().map(|it| it.axis.clone());
        match at.zip(axis).filter(|(at, axis)| *at < axis.end()) {
            Some((at, axis)) if *playing && drawn == Some(at) => {
                wasm_bindgen_futures::spawn_local(async move {
                    let next = match page.host.next_frame().await.is_truthy() {
                        true => axis.event_after(at),
                        false => glide(&axis, at),
                    };
                    if still_wanted.get() {
                        page.linking.act.emit(Action::Seek(Some(next)));
                    }
                });
            }
            Some(_) => {}
            None => playing.set(false),
        }
        move || is_wanted.set(false)
    });
}

fn glide(axis: &Axis, from: Duration) -> Duration {
    let next = axis.time(axis.place(from) + NOTCHES_A_FRAME / NOTCHES);
    Some(next)
        .filter(|next| *next > from)
        .unwrap_or_else(|| axis.event_after(from))
}

/// The arrow keys go from request to request, and Page Up and Page Down from event to event.
pub fn slider(axis: &Axis, page: &Page) -> Html {
    let at = page.state.view.at;
    let now = at.unwrap_or_default();
    let moment = page.run.rollout.as_ref().and_then(|it| it.moment.as_ref());
    let [earlier, later] = moment.map_or([Some(now); 2], |it| it.neighbours);
    let (before, after) = (axis.event_before(now), axis.event_after(now));
    let act = page.linking.act.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let to = match &*event.key() {
            "ArrowLeft" | "ArrowDown" => earlier,
            "ArrowRight" | "ArrowUp" => later,
            "PageDown" => Some(before),
            "PageUp" => Some(after),
            _ => return,
        };
        event.prevent_default();
        act.emit(Action::Seek(Some(to.unwrap_or(now))));
    };
    let scale = axis.clone();
    let oninput = page.linking.act.reform(move |event: InputEvent| {
        let notch = event
            .target_unchecked_into::<HtmlInputElement>()
            .value_as_number();
        Action::Seek(Some(scale.time(notch / NOTCHES)))
    });
    html! {
        <input type="range" class="scrubber" aria-label="Instant" min="0" max={NOTCHES.to_string()}
            value={(axis.place(now) * NOTCHES).round().to_string()}
            aria-valuetext={at.map_or("none: the files as they stand".to_owned(), clock)} {oninput} {onkeydown} />
    }
}
