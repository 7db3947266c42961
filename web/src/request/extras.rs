//! The parts of a request that only some need: TLS names, and a token's claims.

use xdslab::Request;
use yew::prelude::*;

use crate::controls::TextField;
use crate::page::Page;
use crate::state::Action;

pub fn draw(page: &Page) -> Html {
    let draft = &page.state.draft;
    let name = |label: &'static str,
                placeholder: &'static str,
                field: fn(&mut Request) -> &mut Option<String>| {
        let (mut shown, draft) = (Request::clone(draft), draft.clone());
        let on_input = page.linking.act.reform(move |text: String| {
            let mut changed = Request::clone(&draft);
            *field(&mut changed) = Some(text).filter(|text| !text.is_empty());
            Action::Draft(changed)
        });
        let value = field(&mut shown).take().unwrap_or_default();
        html!(<label>{label}<TextField class="extra" {label} {placeholder} {value} {on_input} /></label>)
    };
    let is_tls = draft.url.trim_start().starts_with("https://");
    let has_claims = page.views.input.reads_claims || !draft.claims.is_empty();
    html! {
        if is_tls || has_claims {
            <div class="extras">
                if is_tls {
                    {name("SNI", "the URL's host", |request| &mut request.sni)}
                    {name("Client certificate", "none", |request| &mut request.cert)}
                }
                if has_claims {<Claims ..page.clone() />}
            </div>
        }
    }
}

#[function_component]
fn Claims(page: &Page) -> Html {
    let (draft, act) = (page.state.draft.clone(), page.linking.act.clone());
    // What is typed stays as typed, for as long as the draft has the claims that it left there.
    let typed = use_state(|| None::<(String, serde_json::Map<String, serde_json::Value>)>);
    let value = match &*typed {
        Some((text, left)) if *left == draft.claims => text.clone(),
        _ if draft.claims.is_empty() => String::new(),
        _ => serde_json::Value::Object(draft.claims.clone()).to_string(),
    };
    let read = |text: &str| match serde_json::from_str(text) {
        Ok(serde_json::Value::Object(claims)) => Some(claims),
        _ => text.trim().is_empty().then(serde_json::Map::new),
    };
    let is_unread = read(&value).is_none();
    let on_input = move |text: String| {
        let mut changed = Request::clone(&draft);
        changed.claims = read(&text).unwrap_or_default();
        typed.set(Some((text, changed.claims.clone())));
        act.emit(Action::Draft(changed));
    };
    html! {<>
        <label>
            {"Token's claims"}
            <TextField class="extra" label="Token's claims" {value} {on_input}
                placeholder={r#"none, or {"iss": "…", "sub": "…"}"#} />
        </label>
        if is_unread {<span class="warning" role="alert">{"Not a JSON object, so no token is sent."}</span>}
    </>}
}
