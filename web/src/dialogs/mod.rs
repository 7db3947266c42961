//! The full page's top bar, and the dialogs that it opens.

mod embed;
mod learn;
mod reference;
mod share;
mod snippet;

use web_sys::HtmlDialogElement;
use xdslab::page::agreement::{ENVOY, ISTIO};
use yew::prelude::*;

use self::embed::Embed;
use self::learn::Learn;
use self::share::Share;
use crate::controls::{button, icon_button};
use crate::host::Host;
use crate::page::Page;

const LEARN: &str = "Learn";
const SHARE: &str = "Share";
const EMBED: &str = "Embed";

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    page: Page,
    close: Callback<()>,
}

#[function_component]
pub fn TopBar(page: &Page) -> Html {
    let open = use_state(|| None::<&'static str>);
    let dialog = use_node_ref();
    let node = dialog.clone();
    use_effect_with(*open, move |open| {
        if let Some(dialog) = node.cast::<HtmlDialogElement>() {
            match open {
                Some(_) => drop(dialog.show_modal()),
                None => dialog.close(),
            }
        }
    });
    let setter = open.setter();
    let show = Callback::from(move |name| setter.set(name));
    let opener = |name| button("plain", name, show.reform(move |_| Some(name)));
    let (close, node) = (show.reform(|()| None), dialog.clone());
    // Only the backdrop is the dialog itself: its content covers the rest.
    let dismiss = close.clone();
    let on_backdrop = move |event: MouseEvent| {
        if event.target() == node.get().map(Into::into) {
            dismiss.emit(());
        }
    };
    let (host, page) = (page.host.clone(), page.clone());
    html! {
        <header class="top">
            <h1>{"xdslab"}</h1>
            {opener(LEARN)}
            <p class="tagline">{format!("What Istio {ISTIO} tells Envoy {ENVOY}, and what Envoy does with it")}</p>
            {opener(SHARE)}
            {opener(EMBED)}
            {icon_button("◐", "Switch between light and dark", (move |_| host.toggle_theme()).into())}
            <dialog ref={dialog} aria-label={*open} onclose={show.reform(|_| None)}
                onmousedown={on_backdrop}>
                if let Some(name) = *open {
                    <div class="dialog">
                        <h2>{name}</h2>
                        {match name {
                            LEARN => html!(<Learn {page} {close} />),
                            SHARE => html!(<Share {page} {close} />),
                            _ => html!(<Embed {page} {close} />),
                        }}
                        {icon_button("×", "Close", show.reform(|_| None))}
                    </div>
                }
            </dialog>
        </header>
    }
}

/// Copies text, and says in the returned words how that went. It takes what to call the text.
#[hook]
fn use_clipboard(host: &Host) -> (String, Callback<(&'static str, String)>) {
    let said = use_state(String::new);
    let (host, say) = (host.clone(), said.setter());
    let copy = move |(what, text): (&'static str, String)| {
        let (host, say) = (host.clone(), say.clone());
        yew::platform::spawn_local(async move {
            say.set(match host.copy(&text).await {
                Ok(_) => format!("{what} copied."),
                Err(_) => "The browser would not copy it. Select the text and copy it yourself."
                    .to_owned(),
            });
        });
    };
    ((*said).clone(), copy.into())
}

fn notices(notices: &[String]) -> Html {
    html!(for notice in notices {<p class="warning">{notice}</p>})
}
