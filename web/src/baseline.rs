//! Pinning, moving and dropping the baseline, which tabs that compare versions share.

use xdslab::page::Difference;
use yew::prelude::*;

use crate::controls::button;
use crate::page::Page;
use crate::state::{Action, Baseline};

impl Page {
    pub fn has_baseline(&self) -> bool {
        !self.state.scenario.baseline.is_empty()
    }

    fn can_pin(&self) -> bool {
        !self.has_baseline() && !self.options.read_only && self.shows(xdslab::Panel::Config)
    }
}

/// For the editor's row of tabs, once the files differ from those that were opened.
pub fn offer(page: &Page) -> Html {
    let state = &page.state;
    let has_text = state
        .opened_files
        .iter()
        .any(|file| !file.text.trim().is_empty());
    let is_edited = has_text && Difference::exists(&state.opened_files, &state.scenario.files);
    html! {
        if page.can_pin() && is_edited && state.step().is_none() {
            <button type="button" class="tab offer" title="Compare with the files as they were opened"
                onclick={page.linking.on(Action::Baseline(Baseline::AsOpened))}>{"What changed?"}</button>
        }
    }
}

/// For Config's list.
pub fn entry(page: &Page) -> Html {
    html! {
        if page.can_pin() {
            {button("entry", "Pin as baseline, to diff", page.linking.on(Action::Baseline(Baseline::Current)))}
        }
    }
}

pub fn controls(page: &Page) -> Html {
    let (scenario, linking) = (&page.state.scenario, &page.linking);
    html! {
        if !page.options.read_only && page.state.step().is_none() {
            if scenario.baseline != scenario.files {
                {button("plain", "Pin these files", linking.on(Action::Baseline(Baseline::Current)))}
            }
            {button("plain", "Drop baseline", linking.on(Action::Baseline(Baseline::None)))}
        }
    }
}
