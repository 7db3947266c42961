//! The generated xDS, one resource at a time, as Envoy's JSON.

use web_sys::HtmlElement;
use xdslab::Tab;
use xdslab::explain::Layer;
use xdslab::page::{Export, JsonLine, Resource, Standing};
use yew::prelude::*;

use crate::app::Page;
use crate::controls::{TextField, button};
use crate::linking::Linking;
use crate::state::Action;
use crate::{stats, summary};

pub fn draw(page: &Page) -> Html {
    let (config, linking) = (&page.views.config, &page.linking);
    let open = page.state.view.tab;
    let summary_entry = |(tab, name): (Tab, &str)| {
        button(
            if open == tab { "entry open" } else { "entry" },
            name,
            linking.on(Action::OpenTab(tab)),
        )
    };
    let summaries = [
        (Tab::Applied, "What applied"),
        (Tab::Table, "istioctl's tables"),
        (Tab::Describe, "Describe the pod"),
        (Tab::Stats, "Stats"),
    ];
    let section = |layer: Layer| {
        let of_layer = |resource: &&Resource| resource.link.node.iter().any(|id| id.layer == layer);
        let (kind, service) = layer.names();
        let entries = config.resources.iter().filter(of_layer);
        html! {<>
            <h2>{kind}<small>{service}</small></h2>
            {for entries.map(|resource| outline_entry(resource, page))}
        </>}
    };
    let shown = config
        .shown
        .as_ref()
        .map(|id| format!("{:?} {}", id.layer, id.resource));
    html! {
        <div class="config">
            <nav class="outline scrolls" aria-label="Resources">
                <TextField class="search" label="Find a resource" placeholder="Find a resource"
                    value={page.state.search.clone()} on_input={linking.act.reform(Action::Search)} />
                {for summaries.map(summary_entry)}
                {crate::baseline::entry(page)}
                {for Layer::WITH_SECRETS.map(section)}
                if config.unlisted > 0 {
                    <p class="muted">{format!("and {} more: search to find them", config.unlisted)}</p>
                }
                <h2>{"Download"}</h2>
                {button("entry", "Config dump (JSON)", page.on_export.reform(|_| Export::Dump))}
                {button("entry", "Bootstrap for a real Envoy", page.on_export.reform(|_| Export::Bootstrap))}
            </nav>
            {match open {
                Tab::Stats => stats::draw(page),
                Tab::Applied => summary::applied(page),
                Tab::Table => summary::table(page),
                Tab::Describe => summary::describe(page),
                _ => html!(<Json key={shown.unwrap_or_default()} ..page.clone() />),
            }}
        </div>
    }
}

/// A resource, and under the open one its nodes of the chain.
fn outline_entry(resource: &Resource, page: &Page) -> Html {
    let linking = &page.linking;
    let Some(id) = &resource.link.node else {
        return Html::default();
    };
    let open = page.state.view.tab == Tab::Config
        && page.views.config.shown.iter().any(|shown| id.holds(shown));
    let lit = (linking.focus.nodes.iter()).any(|node| node == id || (!open && id.holds(node)));
    let parts = page.views.chain.cards().filter(|card| {
        open && matches!(card.standing, Standing::Live | Standing::Shadowed)
            && card.id != *id
            && id.holds(&card.id)
    });
    let class = classes!("entry", open.then_some("open"));
    html! {<>
        <div onclick={linking.on(Action::OpenTab(Tab::Config))}>
            {linking.button(class, &resource.link, lit, html!(&resource.title))}
        </div>
        {for parts.map(|card| {
            let class = classes!("entry", if card.id.parts.len() > 1 { "subpart" } else { "part" });
            linking.button(class, &card.link(), linking.focus.lights_node(&card.id), html!(&card.title))
        })}
    </>}
}

#[function_component]
fn Json(page: &Page) -> Html {
    let (config, linking) = (&page.views.config, &page.linking);
    let toggled = use_state(Vec::<usize>::new);
    let scroller = use_node_ref();
    let target = (config.shown.as_ref()).and_then(|opened| {
        config
            .json
            .iter()
            .position(|line| line.link.node.as_ref() == Some(opened))
    });
    let node = scroller.clone();
    use_effect_with(config.shown.clone(), move |_| {
        reveal_target(&node);
    });

    let lines = &config.json;
    let mut rows = Vec::new();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        let block = lines.get(index..=line.end).unwrap_or_default();
        let folded = block.len() > 1 && line.folded != toggled.contains(&index);
        let toggled = toggled.clone();
        let toggle = Callback::from(move |event: MouseEvent| {
            event.stop_propagation();
            let others = toggled.iter().copied().filter(|other| *other != index);
            toggled.set(
                others
                    .chain((!toggled.contains(&index)).then_some(index))
                    .collect(),
            );
        });
        rows.push(json_row(
            block,
            folded,
            target == Some(index),
            toggle,
            linking,
        ));
        index += if folded { block.len() } else { 1 };
    }
    html! {
        <div class="json scrolls" ref={scroller} tabindex="0" role="group" aria-label="Envoy JSON"
            onmouseleave={linking.leave()}>
            {for rows}
        </div>
    }
}

fn reveal_target(scroller: &NodeRef) -> Option<()> {
    let scroller = scroller.cast::<web_sys::Element>()?;
    let target = scroller.query_selector(".target").ok()??;
    let top = wasm_bindgen::JsCast::unchecked_into::<HtmlElement>(target).offset_top();
    // A click in the JSON itself opens a node that is on screen already.
    let (above, height) = (scroller.scroll_top(), scroller.client_height());
    let clicked = scroller.matches(":focus-within").ok()?;
    if !clicked && !(above..above + height / 2).contains(&top) {
        scroller.set_scroll_top(top - 8);
    }
    Some(())
}

/// The first line of `block`, which stands for all of it when folded.
fn json_row(
    block: &[JsonLine],
    folded: bool,
    target: bool,
    toggle: Callback<MouseEvent>,
    linking: &Linking,
) -> Html {
    let (Some(line), Some(last)) = (block.first(), block.last()) else {
        return Html::default();
    };
    let covered = if folded { block } else { &block[..1] };
    let lit = covered
        .iter()
        .any(|line| linking.focus.lights_json(&line.link));
    let (link, indent) = (&line.link, "  ".repeat(line.depth));
    let class = classes!(
        "json-line",
        lit.then_some("lit"),
        target.then_some("target"),
        line.default.is_some().then_some("by-default"),
    );
    let (key, value) = match line.text.find("\": ") {
        Some(end) => line.text.split_at(end + 1),
        None => ("", line.text.as_str()),
    };
    html! {
        <div {class} title={line.default.clone()} onmousemove={linking.point(link)} onclick={linking.pick(link)}>
            if block.len() > 1 {
                <button type="button" class="fold" onclick={toggle} aria-expanded={(!folded).to_string()}
                    aria-label={if key.is_empty() { "Block".to_owned() } else { key.to_owned() }} />
            }
            {indent}<span class="syntax-key">{key}</span>{value}
            if folded {
                <span class="ellipsis">{line.summary.as_deref().or(line.default.as_deref()).unwrap_or("…")}</span>{&last.text}
            }
        </div>
    }
}
