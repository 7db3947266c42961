//! Keeps CodeMirror in step with the state.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use xdslab::explain::{Lines, Link};
use xdslab::page::{Hint, Input, Problem, Unused, is_same_text};
use xdslab::{ASSUMED_FILE, Scenario};
use yew::prelude::*;

use super::typing::Typing;
use crate::focus::Focus;
use crate::host::{self, Editor};
use crate::page::Page;
use crate::state::{Action, Pin};

pub enum Message {
    Opened(Result<JsValue, JsValue>),
    Changed(Typing),
    Pointed(u32),
    Picked(u32),
}

#[derive(Default)]
pub struct CodeEditor {
    parent: NodeRef,
    editor: Option<Result<Editor, String>>,
    /// What the editor shows, so that only changes cross into JavaScript.
    shown: Shown,
}

#[derive(Default)]
struct Shown {
    text: Option<(usize, String)>,
    /// What `text` was taken from. While that stays, megabytes need no comparing.
    scenario: Option<Rc<Scenario>>,
    marks: Option<(usize, Rc<Input>)>,
    lit: Option<Lines>,
    pin: Option<Pin>,
}

#[derive(Serialize)]
struct Marks<'a> {
    problems: Vec<&'a Problem>,
    unused: Vec<&'a Unused>,
    hints: Vec<&'a Hint>,
}

impl Component for CodeEditor {
    type Message = Message;
    type Properties = Page;

    fn create(_: &Context<Self>) -> Self {
        CodeEditor::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        let on_line = |line: u32| Link {
            node: None,
            lines: Some(Lines {
                file: props.state.view.file,
                first: line,
                last: line,
            }),
        };
        match message {
            Message::Opened(opened) => {
                let opened = opened.map(JsCast::unchecked_into);
                self.editor = Some(opened.map_err(|error| host::describe(&error)));
                return true;
            }
            Message::Changed(typing) => {
                // Marks go with the lines that a paste replaces, even if the new lines earn the same.
                if typing.from < typing.to && typing.insert.contains('\n') {
                    self.shown.marks = None;
                }
                if let Some((_, text)) = &mut self.shown.text {
                    typing.apply(text);
                    props
                        .linking
                        .act
                        .emit(Action::Edit(text.clone(), typing.line));
                }
            }
            Message::Pointed(line) => props
                .linking
                .on_point
                .emit((line > 0).then(|| on_line(line))),
            Message::Picked(line) => {
                let link = Focus::on(&on_line(line), &props.views).link();
                let is_crowded = props.views.chain.finder.is_some();
                if let Some(lines) = on_line(line).lines.filter(|_| is_crowded) {
                    props.linking.act.emit(Action::PutCursor(lines));
                }
                props.linking.act.emit(match link.node {
                    // What the line causes is about to be drawn, and is lit then.
                    None if is_crowded => Action::PickInEditor(link),
                    Some(_) => Action::PickInEditor(link),
                    None => Action::Unpin,
                });
            }
        }
        false
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! {<>
            if let Some(Err(cause)) = &self.editor {
                <p class="banner" role="alert">{format!("The editor did not load: {cause}")}</p>
            }
            <div class="editor" ref={&self.parent} />
        </>}
    }

    fn rendered(&mut self, context: &Context<Self>, first: bool) {
        if first {
            self.open(context);
        }
        if let Some(Ok(editor)) = &self.editor {
            editor.catch_up();
            self.shown.update(editor, context.props());
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if let Some(Ok(editor)) = &self.editor {
            editor.destroy();
        }
    }
}

impl CodeEditor {
    fn open(&self, context: &Context<Self>) {
        let Some(parent) = self.parent.cast::<web_sys::Element>() else {
            return;
        };
        let link = context.link();
        let on_line = |message: fn(u32) -> Message| {
            let link = link.clone();
            // CodeMirror calls in the midst of its own update, when it cannot take another.
            let defer = move |line| link.send_future(async move { message(line) });
            Closure::<dyn Fn(u32)>::new(defer).into_js_value()
        };
        let (on_point, on_pick) = (on_line(Message::Pointed), on_line(Message::Picked));
        let scope = link.clone();
        let defer = move |from, to, bytes, line| {
            let insert = String::from_utf8(bytes).unwrap_or_default();
            scope.send_future(async move {
                Message::Changed(Typing {
                    from,
                    to,
                    insert,
                    line,
                })
            });
        };
        let on_change = Closure::<dyn Fn(usize, usize, Vec<u8>, u32)>::new(defer).into_js_value();
        let host = context.props().host.clone();
        link.send_future(async move {
            Message::Opened(
                host.open_editor(&parent, &on_change, &on_point, &on_pick)
                    .await,
            )
        });
    }
}

impl Shown {
    fn update(&mut self, editor: &Editor, props: &Page) {
        let focus = &props.linking.focus;
        let (state, input) = (&props.state, &props.views.input);
        let file = state.scenario.files.get(state.view.file);
        let text = props.open_text();
        let old = self.scenario.replace(state.scenario.clone());
        let is_kept = file.is_some() && old.is_some_and(|old| Rc::ptr_eq(&old, &state.scenario));
        let shown = self
            .text
            .as_ref()
            .filter(|(index, _)| *index == state.view.file);
        if !shown.is_some_and(|(_, old)| is_kept || is_same_text(old, text)) {
            self.text = Some((state.view.file, text.to_owned()));
            let name = file.map_or(ASSUMED_FILE, |file| &file.name);
            editor.show(name, text, file.is_none());
            self.lit = None;
            editor.light(0, 0);
        }
        let here = |lines: &Lines| lines.file == state.view.file;
        if replace(&mut self.marks, Some((state.view.file, input.clone()))) {
            let marks = Marks {
                hints: input.hints.iter().filter(|it| here(&it.lines)).collect(),
                problems: input
                    .problems
                    .iter()
                    .filter(|it| it.lines.iter().any(here))
                    .collect(),
                unused: input
                    .unused
                    .iter()
                    .filter(|unused| here(&unused.lines))
                    .collect(),
            };
            editor.mark(&serde_json::to_string(&marks).unwrap_or_default());
        }
        if replace(&mut self.lit, focus.lines.filter(here)) {
            let (first, last) = self.lit.map_or((0, 0), |lines| (lines.first, lines.last));
            editor.light(first, last);
        }
        if replace(&mut self.pin, state.pin.clone())
            && let Some(pin) = self.pin.as_ref().filter(|pin| !pin.from_editor)
            && let Some(lines) = pin.link.lines.filter(here)
        {
            // Only a line that was asked for by itself may take the page away from where it is.
            editor.reveal(
                lines.first,
                lines.last,
                pin.link.node.is_none() && !pin.from_lesson,
            );
        }
    }
}

/// Stores `new`, and says whether it differs.
fn replace<T: PartialEq>(old: &mut T, new: T) -> bool {
    let differs = *old != new;
    *old = new;
    differs
}
