//! The request being written.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use xdslab::Request;
use xdslab::explain::thousands;
use yew::prelude::*;

use super::paste::{Reader, Remark};
use crate::controls::{Choice, TextField, button, icon_button};
use crate::page::Page;
use crate::state::Action;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const COUNTS: [u64; 7] = [1, 10, 40, 100, 1_000, 10_000, 100_000];

/// Turns a change to the draft into a handler.
struct Editing {
    draft: Rc<Request>,
    act: Callback<Action>,
}

impl Editing {
    fn on<E: 'static>(&self, change: impl Fn(&mut Request, E) + 'static) -> Callback<E> {
        let draft = self.draft.clone();
        self.act.reform(move |event| {
            let mut changed = Request::clone(&draft);
            change(&mut changed, event);
            Action::Draft(changed)
        })
    }
}

#[function_component]
pub fn RequestForm(page: &Page) -> Html {
    let (draft, input, act) = (&page.state.draft, &page.views.input, &page.linking.act);
    let form = use_node_ref();
    let node = form.clone();
    // A blank last row has just been added, to be typed in.
    let blank = draft
        .headers
        .last()
        .is_some_and(|(name, value)| name.is_empty() && value.is_empty());
    use_effect_with(draft.headers.len(), move |_| {
        let field =
            |form: web_sys::Element| form.query_selector(".header-row:last-child input").ok()?;
        if let Some(field) = node.cast().filter(|_| blank).and_then(field) {
            drop(field.unchecked_into::<web_sys::HtmlElement>().focus());
        }
    });
    let edit = Editing {
        draft: draft.clone(),
        act: act.clone(),
    };
    let reader = Reader {
        page: page.clone(),
        remark: use_state(Remark::default),
    };
    let (submitted, generation) = (reader.clone(), page.state.generation);
    let remark = reader.remark.setter();
    let is_held = matches!(*reader.remark, Remark::Held(..));
    // Whoever turns to another URL has given up on a paste that could not be read.
    use_effect_with((generation, draft.url.clone()), move |_| {
        if is_held {
            remark.set(Remark::None);
        }
    });
    let resumed = reader.clone();
    use_effect_with(input.senders.search.clone(), move |_| resumed.resume());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        submitted.submit();
    };
    let mentions = &input.mentions;
    let methods = METHODS
        .map(|method| (method.to_owned(), method.to_owned()))
        .to_vec();
    let own_count = Some(draft.count).filter(|it| !COUNTS.contains(it));
    let counts: Vec<_> = (COUNTS.into_iter().chain(own_count))
        .map(|count| (count.to_string(), format!("×{}", thousands(count))))
        .collect();
    html! {
        <form class="request" ref={form} {onsubmit}>
            <div class="request-line">
                {super::sender::draw(page)}
                <Choice class="method" label="Method" options={methods} value={draft.method.clone()}
                    on_choose={edit.on(|draft, method| (draft.method, draft.logged) = (method, None))} />
                <TextField class="url" label="URL" placeholder="A URL, a curl command or an access-log line"
                    list="urls" on_paste={reader.on_paste(None)} value={draft.url.clone()}
                    on_input={edit.on(|draft, url| (draft.url, draft.logged) = (url, None))} />
                {button("plain add-header", "+ header", edit.on(|draft, _| draft.headers.push(Default::default())))}
                <span class="send">
                    <button type="submit" class="primary">{"Send"}</button>
                    <Choice class="times" label="How many times" options={counts} value={draft.count.to_string()}
                        on_choose={edit.on(|draft, count: String| draft.count = count.parse().unwrap_or(1))} />
                </span>
            </div>
            {reader.draw()}
            <div class="header-rows">{for (0..draft.headers.len()).map(|index| header_row(index, &edit, &reader))}</div>
            {datalist("urls", &mut mentions.urls.iter())}
            {datalist("header-names", &mut mentions.headers.iter().map(|(name, _)| name))}
            {super::extras::draw(page)}
        </form>
    }
}

fn datalist(id: &str, values: &mut dyn Iterator<Item = &String>) -> Html {
    let mut values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
    values.dedup();
    html! {
        <datalist id={id.to_owned()}>{for values.into_iter().map(|value| html!(<option value={value.clone()} />))}</datalist>
    }
}

fn header_row(index: usize, edit: &Editing, reader: &Reader) -> Html {
    let (name, value) = edit.draft.headers[index].clone();
    let number = index + 1;
    let list = format!("header-values-{number}");
    let mentioned = reader.page.views.input.mentions.headers.iter();
    let named = mentioned.filter(|(it, _)| it.eq_ignore_ascii_case(&name));
    let values = datalist(&list, &mut named.map(|(_, value)| value));
    let remove = edit.on(move |draft, _| drop(draft.headers.remove(index)));
    html! {
        <div class="header-row">
            <TextField class="header-name" label={format!("Name of header {number}")} placeholder="name"
                list="header-names" on_paste={reader.on_paste(Some(index))}
                value={name} on_input={edit.on(move |draft, name| draft.headers[index].0 = name)} />
            <TextField class="header-value" label={format!("Value of header {number}")} placeholder="value"
                {list} {value} on_input={edit.on(move |draft, value| draft.headers[index].1 = value)} />
            {values}
            {icon_button("×", &format!("Remove header {number}"), remove)}
        </div>
    }
}
