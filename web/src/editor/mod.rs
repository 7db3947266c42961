//! The file tabs and the editor below them.

mod code;

use std::rc::Rc;

use xdslab::ASSUMED_FILE;
use xdslab::page::{Level, Views};
use yew::prelude::*;

use self::code::CodeEditor;
use crate::controls::{button, icon_button, tab};
use crate::host::Host;
use crate::linking::use_linking;
use crate::state::{Action, State};

#[derive(Properties, PartialEq)]
pub struct EditorPaneProps {
    pub host: Host,
    pub state: Rc<State>,
    pub views: Views,
}

#[function_component]
pub fn EditorPane(props: &EditorPaneProps) -> Html {
    let linking = use_linking();
    let (state, input) = (&props.state, &props.views.input);
    let files = &state.scenario.files;
    let assuming = state.file >= files.len();
    let file_tab = |index: usize, name: &str| {
        let broken = input.problems.iter().any(|problem| {
            problem.level == Level::Error && problem.lines.is_some_and(|lines| lines.file == index)
        });
        let lit = linking.focus.lines.is_some_and(|lines| lines.file == index);
        let content = html! {<>
            <span class={classes!((lit && index != state.file).then_some("lit"))}>{name}</span>
            if broken {<span class="count" data-level="error" title="Has errors">{"!"}</span>}
        </>};
        tab(
            index == state.file,
            linking.on(Action::OpenFile(index)),
            content,
        )
    };
    html! {
        <section class="pane editor-pane" aria-label="YAML">
            <nav class="tabs" aria-label="Files">
                {for files.iter().enumerate().map(|(index, file)| html! {<>
                    {file_tab(index, &file.name)}
                    if index == state.file && files.len() > 1 {
                        {icon_button("×", &format!("Remove {}", file.name), linking.on(Action::RemoveFile))}
                    }
                </>})}
                if assuming || !input.assumed.is_empty() {{file_tab(files.len(), ASSUMED_FILE)}}
                {icon_button("+", "Add a file", linking.on(Action::AddFile))}
            </nav>
            if assuming {
                <p class="banner">
                    if input.assumed.is_empty() {
                        <span>{"Nothing is assumed: your files say it all."}</span>
                    } else {
                        <span>{"A cluster would supply these, so xdslab made them up."}</span>
                        {button("plain", "Edit a copy", linking.on(Action::Adopt(input.assumed.clone())))}
                    }
                </p>
            }
            <CodeEditor host={props.host.clone()} state={state.clone()} views={props.views.clone()} />
        </section>
    }
}
