//! Turns what is pasted or typed into the request that it means.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::HtmlInputElement;
use xdslab::Request;
use yew::prelude::*;

use crate::controls::{button, message};
use crate::page::Page;
use crate::state::Action;

#[wasm_bindgen]
extern "C" {
    type PasteEvent;

    #[wasm_bindgen(method, getter, js_name = clipboardData)]
    fn clipboard_data(this: &PasteEvent) -> Option<Pasted>;

    type Pasted;

    #[wasm_bindgen(method, js_name = getData)]
    fn get_data(this: &Pasted, format: &str) -> String;
}

/// What there is to say of the last text.
#[derive(Clone, Default, PartialEq)]
pub enum Remark {
    #[default]
    None,
    /// They stand for as long as the draft is this request.
    Notes(Rc<Request>, Vec<String>),
    /// Why the URL field's text is not a request, for as long as it holds that text.
    Refused(String, String),
    /// A paste and what is wrong with it. A field would drop its line breaks, so it gets a box.
    Held(String, Option<String>),
    /// A command whose pod the lab is looking for, since the page knows only a few of many.
    Waiting(String),
}

#[derive(Clone)]
pub struct Reader {
    pub page: Page,
    pub remark: UseStateHandle<Remark>,
}

impl Reader {
    pub fn submit(&self) {
        let draft = &self.page.state.draft;
        let typed = draft.url.trim();
        if let Remark::Held(text, _) = &*self.remark {
            return self.take_or_hold(text.clone(), None);
        }
        let is_url = !typed.contains(char::is_whitespace) && !typed.starts_with('{');
        let mut request = Request::clone(draft);
        request.url = match Request::read(typed) {
            Ok(reading) if is_url => reading.request.url,
            // The verdict says what is wrong with it.
            Err(_) if is_url && !typed.contains('$') => Request::complete_url(typed),
            _ => return self.take_typed(typed),
        };
        self.page.linking.act.emit(Action::Draft(request));
        self.page.linking.act.emit(Action::Send);
    }

    /// The listed senders have changed.
    pub fn resume(&self) {
        if let Remark::Waiting(text) = &*self.remark {
            self.take_or_hold(text.clone(), None);
        }
    }

    fn take_typed(&self, typed: &str) {
        // What was typed has taken the place of the URL, so headers go to the last one.
        let last = self
            .page
            .state
            .scenario
            .requests
            .last()
            .map(|it| it.url.as_str());
        if let Err(why) = self.take(typed, last.unwrap_or_default(), None) {
            self.remark.set(Remark::Refused(typed.to_owned(), why));
        }
    }

    /// For the URL field, or the name field of the header in `row`.
    pub fn on_paste(&self, row: Option<usize>) -> Callback<Event> {
        let reader = self.clone();
        Callback::from(move |event: Event| {
            let pasted = event.unchecked_ref::<PasteEvent>().clipboard_data();
            let text = pasted
                .map(|it| it.get_data("text/plain"))
                .unwrap_or_default();
            let text = match text.trim() {
                text if text.contains(char::is_whitespace) || text.starts_with("{\"") => {
                    text.to_owned()
                }
                text if row.is_some() && text.contains(':') => text.replacen(':', ": ", 1),
                // A URL or a name, or a part of one.
                _ => return,
            };
            event.prevent_default();
            reader.take_or_hold(text, row);
        })
    }

    fn take_or_hold(&self, text: String, row: Option<usize>) {
        if let Err(why) = self.take(&text, &self.page.state.draft.url, row) {
            self.remark.set(Remark::Held(text, Some(why)));
        }
    }

    /// A whole request is sent. Headers alone join the draft's, which then goes to `url`.
    fn take(&self, text: &str, url: &str, row: Option<usize>) -> Result<(), String> {
        let mut reading = Request::read(text).map_err(|why| why.to_string())?;
        let senders = &self.page.views.input.senders;
        if let Some((searched, named)) = senders.search.as_ref().zip(reading.request.from.as_ref())
        {
            let is_found = searched == named;
            let search = if is_found {
                String::new()
            } else {
                named.clone()
            };
            self.page
                .browse(|it, search| it.sender = search)
                .emit(search);
            if !is_found {
                self.remark.set(Remark::Waiting(text.to_owned()));
                return Ok(());
            }
        }
        let pods = senders.listed.iter().map(|(pod, _)| pod.as_str());
        reading.choose_sender(&pods.collect::<Vec<_>>());
        let mut request = reading.request;
        let is_whole = !request.url.is_empty();
        if !is_whole {
            request = with_headers(&self.page.state.draft, request.headers, row);
            request.url = url.to_owned();
        }
        self.remark
            .set(Remark::Notes(Rc::new(request.clone()), reading.notes));
        let action = if is_whole { Action::Try } else { Action::Draft };
        self.page.linking.act.emit(action(request));
        Ok(())
    }

    pub fn draw(&self) -> Html {
        let draft = &self.page.state.draft;
        let alert = |why: &String| html!(<p class="warning" role="alert">{message(why)}</p>);
        match &*self.remark {
            Remark::Notes(request, notes) if request == draft && !notes.is_empty() => {
                html!(<p class="caveat" role="status">{message(&notes.join(" "))}</p>)
            }
            Remark::Refused(typed, why) if typed == draft.url.trim() => alert(why),
            Remark::Held(text, why) => {
                let (edited, dropped) = (self.remark.setter(), self.remark.setter());
                let oninput = move |event: InputEvent| {
                    let text = event.target_unchecked_into::<HtmlInputElement>().value();
                    edited.set(Remark::Held(text, None));
                };
                html! {
                    <div class="held">
                        <textarea aria-label="Pasted text" rows="3" spellcheck="false" value={text.clone()} {oninput} />
                        {why.as_ref().map(alert)}
                        <p class="caveat">
                            {"Mend it here and press Send, or "}
                            {button("quiet", "discard it", (move |_| dropped.set(Remark::None)).into())}
                        </p>
                    </div>
                }
            }
            _ => Html::default(),
        }
    }
}

/// They replace the header in `row`, and those of the same names.
fn with_headers(draft: &Request, headers: Vec<(String, String)>, row: Option<usize>) -> Request {
    let mut request = draft.clone();
    request.headers.clear();
    for (index, old) in draft.headers.iter().enumerate() {
        if Some(index) != row && !headers.iter().any(|new| new.0.eq_ignore_ascii_case(&old.0)) {
            request.headers.push(old.clone());
        }
    }
    request.headers.extend(headers);
    request
}
