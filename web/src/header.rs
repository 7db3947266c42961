//! The full page's top bar.

use yew::prelude::*;

use crate::controls::icon_button;
use crate::host::Host;

#[derive(Properties, PartialEq)]
pub struct HeaderProps {
    pub host: Host,
}

#[function_component]
pub fn Header(props: &HeaderProps) -> Html {
    let host = props.host.clone();
    html! {
        <header class="top">
            <h1>{"xdslab"}</h1>
            <p class="tagline">{"What Istio 1.30 tells Envoy 1.38, and what Envoy does with it"}</p>
            {icon_button("◐", "Switch between light and dark", (move |_| host.toggle_theme()).into())}
        </header>
    }
}
