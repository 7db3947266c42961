//! A link to the lab as it stands, and other ways to take it along.

use web_sys::HtmlInputElement;
use xdslab::explain::{Side, markdown_report};
use yew::prelude::*;

use super::{DialogProps, notices, use_clipboard};
use crate::controls::{button, message};
use crate::page::Page;

#[function_component]
pub fn Share(DialogProps { page, close }: &DialogProps) -> Html {
    let shared = use_memo((), |()| {
        let shareable = page.state.snapshot().shareable();
        let link = shareable.scenario.to_link();
        (
            shareable,
            link.map(|link| format!("{}#{link}", page.host.page_url())),
        )
    });
    let (said, copy) = use_clipboard(&page.host);
    let url = shared.1.as_ref().ok().cloned();
    let copy_link = {
        let (copy, url) = (copy.clone(), url.clone());
        Callback::from(move |()| url.iter().for_each(|url| copy.emit(("Link", url.clone()))))
    };
    let at_once = copy_link.clone();
    use_effect_with((), move |()| at_once.emit(()));
    let copy_markdown = {
        let (shared, story) = (shared.clone(), page.run.story.clone());
        copy.reform(move |_| {
            (
                "Markdown",
                markdown_report(&shared.0.scenario, story.as_deref(), url.as_deref()),
            )
        })
    };
    let command = curl_command(page);
    let copy_curl = |command: String| copy.reform(move |_| ("Command", command.clone()));
    let download = {
        let (shared, host) = (shared.clone(), page.host.clone());
        Callback::from(move |_| host.download("scenario.yaml", &shared.0.scenario.to_yaml()))
    };
    let chain = page.views.chain.clone();
    let copy_mermaid = copy.reform(move |_| ("Mermaid", chain.to_mermaid()));
    let (host, no_graph) = (page.host.clone(), use_state(|| false));
    let set_no_graph = no_graph.setter();
    let download_chain = Callback::from(move |_| set_no_graph.set(!host.download_chain()));
    let host = page.host.clone();
    let choose = close.reform(move |_| host.choose_files());
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {<>
        {match &shared.1 {
            Ok(url) => html! {<>
                <p class="muted">{"The link holds your files, requests and seed. No server sees or stores them."}</p>
                <div class="row">
                    <input class="url" aria-label="Link" readonly=true value={url.clone()} onfocus={select} />
                    {button("primary", "Copy link", copy_link.reform(|_| ()))}
                </div>
            </>},
            Err(why) => html!(<p class="warning" role="alert">{why.to_string()}</p>),
        }}
        {notices(&shared.0.notices)}
        <p class="said" role="status">{said}</p>
        <div class="row">
            {button("plain", "Copy as Markdown", copy_markdown)}
            if let Some(Ok(command)) = &command {{button("plain", "Copy as curl", copy_curl(command.clone()))}}
            {button("plain", "Download", download)}
            {button("plain", "Open a file", choose)}
        </div>
        if let Some(Err(why)) = &command {<p class="muted">{message(why)}</p>}
        <div class="row">
            <span class="muted">{"The chain"}</span>
            {button("plain", "Save as SVG", download_chain)}
            {button("plain", "Copy as Mermaid", copy_mermaid)}
        </div>
        if *no_graph {
            <p class="warning" role="alert">{"Open the Chain tab first, in a window wide enough for its graph."}</p>
        }
    </>}
}

/// For the shown request, if there is one.
fn curl_command(page: &Page) -> Option<Result<String, String>> {
    let state = &page.state;
    let mut request = state.scenario.requests.get(state.shown_request()?)?.clone();
    let first = page.run.story.as_ref().and_then(|story| story.hops.first());
    request.from = match first.map(|hop| hop.side) {
        // The client is outside any pod.
        Some(Side::Gateway | Side::Alone) => None,
        _ => request
            .from
            .or(Some(page.views.input.sender.clone()))
            .filter(|pod| !pod.is_empty()),
    };
    Some(request.to_curl().map_err(|why| why.to_string()))
}
