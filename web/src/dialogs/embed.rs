//! Writes the snippet that embeds the lab as it stands, and previews it.

use xdslab::Panel;
use yew::prelude::*;

use super::snippet::Wishes;
use super::{DialogProps, notices, use_clipboard};
use crate::controls::{Choice, button, checkbox};
use crate::options::PANELS;

const THEMES: [(&str, &str); 3] = [
    ("", "Follow the page's theme"),
    ("light", "Light"),
    ("dark", "Dark"),
];
const FORMS: [(&str, &str); 2] = [("element", "As an element"), ("iframe", "As an iframe")];

#[function_component]
pub fn Embed(DialogProps { page, .. }: &DialogProps) -> Html {
    let shared = use_memo((), |()| {
        let shareable = page.state.snapshot().shareable();
        let (yaml, link) = (shareable.scenario.to_yaml(), shareable.scenario.to_link());
        (shareable.notices, yaml, link)
    });
    let (remarks, yaml, link) = &*shared;
    let wishes = use_state(|| {
        let usual = |panel| matches!(panel, Panel::Editor | Panel::Chain | Panel::Request);
        let named = !page.state.scenario.panels.is_empty();
        let shown = PANELS.iter().filter(|(_, panel)| {
            if named {
                page.shows(*panel)
            } else {
                usual(*panel)
            }
        });
        Wishes {
            panels: shown.map(|(name, _)| *name).collect(),
            read_only: false,
            theme: String::new(),
            iframe: false,
        }
    });
    let (said, copy) = use_clipboard(&page.host);
    let snippet = match (wishes.iframe, link) {
        (false, _) => Ok(wishes.element(&page.host.loader_url(), yaml)),
        (true, Ok(link)) => Ok(wishes.frame(&page.host.page_url(), link)),
        (true, Err(why)) => Err(why.to_string()),
    };
    html! {<>
        {choices(&wishes)}
        {match snippet {
            Ok(snippet) => html! {<>
                <textarea aria-label="Snippet" readonly=true rows="5" value={snippet.clone()} />
                <div class="row">
                    {button("primary", "Copy snippet", copy.reform(move |_| ("Snippet", snippet.clone())))}
                    <p class="said" role="status">{said}</p>
                </div>
            </>},
            Err(why) => html!(<p class="warning" role="alert">{why}</p>),
        }}
        {notices(remarks)}
        <h3>{"Preview"}</h3>
        <xds-lab panels={wishes.panels.join(" ")} readonly={wishes.read_only} theme={wishes.theme.clone()}>
            <pre>{yaml}</pre>
        </xds-lab>
    </>}
}

fn choices(wishes: &UseStateHandle<Wishes>) -> Html {
    let change = |apply: fn(&mut Wishes, String)| {
        let wishes = wishes.clone();
        Callback::from(move |value: String| {
            let mut changed = Wishes::clone(&wishes);
            apply(&mut changed, value);
            wishes.set(changed);
        })
    };
    let toggle = change(|wishes, toggled| {
        let names = PANELS.iter().map(|(name, _)| *name);
        wishes.panels = names
            .filter(|name| wishes.panels.contains(name) != (*name == toggled))
            .collect();
    });
    let panel = |(name, _): (&'static str, Panel)| {
        checkbox(
            name,
            wishes.panels.contains(&name),
            toggle.reform(move |_| name.to_owned()),
        )
    };
    let options = |pairs: &[(&str, &str)]| -> Vec<(String, String)> {
        pairs
            .iter()
            .map(|(value, text)| ((*value).to_owned(), (*text).to_owned()))
            .collect()
    };
    let read_only = change(|wishes, _| wishes.read_only ^= true).reform(|_| String::new());
    html! {<>
        <div class="row" role="group" aria-label="Panels"><b>{"Show"}</b>{for PANELS.map(panel)}</div>
        <div class="row">
            <Choice class="form" label="Form" options={options(&FORMS)}
                value={FORMS[usize::from(wishes.iframe)].0} on_choose={change(|it, form| it.iframe = form == "iframe")} />
            <Choice class="theme" label="Theme" options={options(&THEMES)}
                value={wishes.theme.clone()} on_choose={change(|it, theme| it.theme = theme)} />
            {checkbox("read-only YAML", wishes.read_only, read_only)}
        </div>
    </>}
}
