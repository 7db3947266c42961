//! The file tabs and the editor below them.

mod code;
mod listing;
mod typing;

use xdslab::ASSUMED_FILE;
use xdslab::page::Level;
use yew::prelude::*;

use self::code::CodeEditor;
use crate::controls::{button, icon_button, tab};
use crate::page::Page;
use crate::state::Action;

/// A larger file opens read-only, since an editor would stall on each keystroke.
const LARGEST_EDITABLE: usize = 5_000_000;

impl Page {
    fn open_text(&self) -> &str {
        let file = self.state.scenario.files.get(self.state.view.file);
        file.map_or(&self.views.input.assumed, |file| &file.text)
    }
}

pub fn draw(page: &Page) -> Html {
    let (state, input, linking) = (&page.state, &page.views.input, &page.linking);
    let (text, editable) = (page.open_text(), !page.options.read_only);
    let files = &state.scenario.files;
    let assuming = state.view.file >= files.len();
    let file_tab = |index: usize, name: &str| {
        let broken = input.problems.iter().any(|problem| {
            problem.level == Level::Error && problem.lines.is_some_and(|lines| lines.file == index)
        });
        let lit = linking.focus.lines.is_some_and(|lines| lines.file == index);
        let content = html! {<>
            <span class={classes!((lit && index != state.view.file).then_some("lit"))}>{name}</span>
            if broken {<span class="count" data-level="error" title="Has errors">{"!"}</span>}
        </>};
        tab(
            index == state.view.file,
            linking.on(Action::OpenFile(index)),
            content,
        )
    };
    html! {
        <section class="pane editor-pane" aria-label="YAML">
            <nav class="tabs" aria-label="Files">
                {for files.iter().enumerate().map(|(index, file)| html! {<>
                    {file_tab(index, &file.name)}
                    if index == state.view.file && files.len() > 1 && editable {
                        {icon_button("×", &format!("Remove {}", file.name), linking.on(Action::RemoveFile))}
                    }
                </>})}
                if assuming || !input.assumed.is_empty() {{file_tab(files.len(), ASSUMED_FILE)}}
                if editable {{icon_button("+", "Add a file", linking.on(Action::AddFile))}}
                {crate::baseline::offer(page)}
            </nav>
            if assuming {
                <p class="banner">
                    if input.assumed.is_empty() {
                        <span>{"Nothing is assumed: your files say it all."}</span>
                    } else {
                        <span>{"A cluster would supply these, so xdslab made them up."}</span>
                        if editable {{button("plain", "Edit a copy", linking.on(Action::Adopt(input.assumed.clone())))}}
                    }
                </p>
            }
            if !editable {
                {listing::draw(text, page)}
            } else if text.len() > LARGEST_EDITABLE {
                <p class="banner">
                    <span>{"This file is over 5 MB, so it is read-only."}</span>
                    {button("plain", "Close it", linking.on(Action::RemoveFile))}
                </p>
                {listing::draw(text, page)}
            } else {
                <CodeEditor key={state.generation} ..page.clone() />
            }
        </section>
    }
}
