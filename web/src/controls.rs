//! Form controls, so that each is wired to the DOM once.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct TextFieldProps {
    pub class: &'static str,
    pub label: AttrValue,
    pub value: AttrValue,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    /// The id of a `<datalist>`.
    #[prop_or_default]
    pub list: Option<AttrValue>,
    pub on_input: Callback<String>,
    #[prop_or_default]
    pub on_paste: Option<Callback<Event>>,
}

#[function_component]
pub fn TextField(props: &TextFieldProps) -> Html {
    let oninput = (props.on_input)
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <input class={props.class} aria-label={&props.label} value={&props.value} {oninput}
            placeholder={props.placeholder.clone()} list={props.list.clone()} onpaste={props.on_paste.clone()}
            spellcheck="false" autocapitalize="off" autocomplete="off" />
    }
}

#[derive(Properties, PartialEq)]
pub struct ChoiceProps {
    pub class: &'static str,
    pub label: &'static str,
    /// Values, and how each reads.
    pub options: Vec<(String, String)>,
    pub value: AttrValue,
    pub on_choose: Callback<String>,
}

#[function_component]
pub fn Choice(props: &ChoiceProps) -> Html {
    let select = use_node_ref();
    let (node, value) = (select.clone(), props.value.clone());
    // Once the user has chosen, a browser no longer heeds `selected`.
    use_effect(move || {
        if let Some(select) = node.cast::<HtmlSelectElement>()
            && select.value() != *value
        {
            select.set_value(&value);
        }
    });
    let onchange = (props.on_choose)
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    let option = |value: &str, text: &str| html!(<option value={value.to_owned()}>{text}</option>);
    let listed = props
        .options
        .iter()
        .any(|(value, _)| *value == *props.value);
    html! {
        <select ref={select} class={props.class} aria-label={props.label} title={props.label} {onchange}>
            {for props.options.iter().map(|(value, text)| option(value, text))}
            if !listed {{option(&props.value, &props.value)}}
        </select>
    }
}

/// One of a row of buttons, of which one is current.
pub fn tab(current: bool, onclick: Callback<MouseEvent>, content: Html) -> Html {
    html! {
        <button type="button" class="tab" aria-current={current.then_some("true")} {onclick}>
            {content}
        </button>
    }
}

pub fn button(class: &'static str, text: &str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button type="button" {class} {onclick}>{text}</button>)
}

/// A button that shows only a symbol.
pub fn icon_button(symbol: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    let label = AttrValue::from(label.to_owned());
    html! {
        <button type="button" class="icon" aria-label={&label} title={&label} {onclick}>{symbol}</button>
    }
}

pub fn checkbox(label: &'static str, checked: bool, onchange: Callback<Event>) -> Html {
    html!(<label class="checkbox"><input type="checkbox" {checked} {onchange} />{label}</label>)
}

/// A message, with what stands between backticks set as code.
pub fn message(text: &str) -> Html {
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) {
        return html!({ text });
    }
    let piece = |(index, piece): (usize, &&str)| match index % 2 {
        0 => html!({ *piece }),
        _ => html!(<code class="quoted">{*piece}</code>),
    };
    pieces.iter().enumerate().map(piece).collect()
}
