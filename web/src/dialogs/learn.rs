//! One searchable menu of lessons, examples and the user's drafts.

use serde::Deserialize;
use xdslab::page::agreement::{ENVOY, ISTIO, PASSED, RECORDED};
use yew::prelude::*;

use super::DialogProps;
use super::reference::Reference;
use crate::controls::{TextField, button, icon_button};
use crate::host;

#[derive(Clone, Default, PartialEq, Deserialize)]
struct Library {
    lessons: Vec<Entry>,
    examples: Vec<Entry>,
    drafts: Vec<Entry>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Entry {
    id: String,
    title: String,
    #[serde(default)]
    summary: String,
    /// Steps done, of how many.
    progress: Option<(usize, usize)>,
}

/// Those whose titles are questions, or the others.
fn examples(library: &Library, questions: bool) -> Vec<Entry> {
    let mut examples = library.examples.clone();
    examples.retain(|entry| entry.title.ends_with('?') == questions);
    examples
}

#[function_component]
pub fn Learn(DialogProps { page, close }: &DialogProps) -> Html {
    let library = use_state(|| Ok::<_, String>(Library::default()));
    let search = use_state(String::new);
    let referring = use_state(|| false);
    let (host, set) = (page.host.clone(), library.setter());
    let load = Callback::from(move |forgetting: Option<String>| {
        let (host, set) = (host.clone(), set.clone());
        yew::platform::spawn_local(async move {
            let json = host
                .library(forgetting)
                .await
                .map_err(|error| host::describe(&error));
            let read =
                |json: String| serde_json::from_str(&json).map_err(|error| error.to_string());
            set.set(json.and_then(|json| read(json.as_string().unwrap_or_default())));
        });
    });
    let first = load.clone();
    use_effect_with((), move |()| first.emit(None));

    if *referring {
        return html! {<>
            <p>{button("plain", "← Lessons and examples", (move |_| referring.set(false)).into())}</p>
            <Reference page={page.clone()} close={close.clone()} />
        </>};
    }
    let wanted = search.to_lowercase();
    let item = |entry: &Entry, deletable: bool| {
        let (host, id) = (page.host.clone(), entry.id.clone());
        let progress = entry.progress.map(|(done, all)| match done >= all {
            true => "✓ done".to_owned(),
            false => format!("{done} of {all}"),
        });
        let (load, doomed, title) = (load.clone(), entry.id.clone(), entry.title.clone());
        let delete = move |_| {
            if gloo::dialogs::confirm(&format!("Delete the draft \"{title}\" for good?")) {
                load.emit(Some(doomed.clone()));
            }
        };
        html! {
            <li>
                <button type="button" class="menu-entry" onclick={close.reform(move |_| host.go(&id))}>
                    <strong>{&entry.title}</strong><span>{progress}</span><small>{&entry.summary}</small>
                </button>
                if deletable {{icon_button("×", &format!("Delete the draft {}", entry.title), delete.into())}}
            </li>
        }
    };
    let section = |heading: &str, entries: &[Entry], deletable: bool| {
        let fits = |entry: &&Entry| {
            format!("{} {}", entry.title, entry.summary)
                .to_lowercase()
                .contains(&wanted)
        };
        let items: Vec<Html> = entries
            .iter()
            .filter(fits)
            .map(|entry| item(entry, deletable))
            .collect();
        html!(if !items.is_empty() {<h3>{heading}</h3><ul class="menu">{items}</ul>})
    };
    let example = Entry {
        id: "example".to_owned(),
        title: "Four rules on reviews".to_owned(),
        summary: String::new(),
        progress: None,
    };
    let set_search = search.setter();
    html! {<>
        <TextField class="search" label="Search" placeholder="Search lessons, examples and drafts"
            value={(*search).clone()} on_input={move |text| set_search.set(text)} />
        <p>{button("plain", "Reference: Istio's fields and Envoy's flags", (move |_| referring.set(true)).into())}</p>
        <p class="muted">
            {format!("xdslab matches Istio {ISTIO} and Envoy {ENVOY}, and passes {PASSED} of {RECORDED} checks on recordings of them.")}
        </p>
        {match &*library {
            Ok(library) => html! {<>
                {section("Lessons", &library.lessons, false)}
                {section("Examples", &[vec![example], examples(library, false)].concat(), false)}
                {section("Common questions", &examples(library, true), false)}
                {section("Your drafts", &library.drafts, true)}
            </>},
            Err(why) => html!(<p class="warning" role="alert">{format!("The lessons did not load: {why}")}</p>),
        }}
    </>}
}
