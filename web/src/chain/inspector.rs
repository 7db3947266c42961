//! The pinned card in full, with what can be done to it.

use xdslab::explain::Link;
use xdslab::page::{App, Standing};
use xdslab::{Panel, Tab};
use yew::prelude::*;

use crate::controls::{Choice, button, icon_button};
use crate::linking::Linking;
use crate::page::Page;
use crate::problems::{place, try_button};
use crate::state::Action;

const BEHAVIOURS: [(&str, &str); 7] = [
    ("ok", "answers 200"),
    ("status:500", "fails with 500"),
    ("status:503", "fails with 503"),
    ("delay:500ms", "is slow: 0.5 s"),
    ("delay:5s", "is slow: 5 s"),
    ("reset", "resets the connection"),
    ("refuse", "refuses connections"),
];

pub fn inspector(page: &Page) -> Html {
    let (linking, scenario) = (&page.linking, &page.state.scenario);
    let pin = page.state.pin.as_ref().filter(|pin| !pin.from_lesson);
    let pinned = pin.and_then(|pin| pin.link.node.as_ref());
    let Some(card) = page
        .views
        .chain
        .cards()
        .find(|card| Some(&card.id) == pinned)
    else {
        return Html::default();
    };
    let source = card
        .lines
        .filter(|_| page.shows(Panel::Editor))
        .map(|lines| {
            let line = Link::from(lines);
            button("plain", &place(scenario, lines), linking.pick(&line))
        });
    let trial = page
        .views
        .chain
        .trials
        .iter()
        .find(|(id, _)| *id == card.id);
    html! {
        <aside class="inspector" aria-label="Pinned node">
            <div class="about">
                <p><strong>{&card.title}</strong><code>{&card.detail}</code></p>
                {for card.notes.iter().map(|note| html!(<p class="muted">{note}</p>))}
                {for card.secrets.iter().map(|secret| html! {
                    <p class="muted">
                        {if secret.is_authority { "Trusts (SDS) " } else { "Shows (SDS) " }}
                        <code>{&secret.name}</code>{" "}{&secret.detail}
                    </p>
                })}
            </div>
            <div class="actions">
                {card.app.as_ref().map(|app| app_choice(app, linking))}
                {trial.and_then(|(_, it)| try_button(page, "Try this route", it))}
                {source}
                if matches!(card.standing, Standing::Live | Standing::Shadowed) && page.shows(Panel::Config) {
                    {button("plain", "Show JSON", linking.on(Action::OpenTab(Tab::Config)))}
                }
                {icon_button("×", "Unpin", linking.on(Action::Unpin))}
            </div>
        </aside>
    }
}

fn app_choice(app: &App, linking: &Linking) -> Html {
    let (key, act) = (app.key.clone(), linking.act.clone());
    let on_choose = move |chosen: String| {
        if let Ok(behaviour) = chosen.parse() {
            act.emit(Action::SetApp(key.clone(), behaviour));
        }
    };
    let options = BEHAVIOURS.map(|(value, text)| (value.to_owned(), format!("App {text}")));
    html! {
        <Choice class="behaviour" label="How this app answers" options={options.to_vec()}
            value={app.behaviour.clone()} {on_choose} />
    }
}
