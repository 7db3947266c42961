//! The generated xDS, one resource at a time, as Envoy's JSON.

use web_sys::HtmlElement;
use xdslab::Tab;
use xdslab::explain::Layer;
use xdslab::page::{Export, JsonLine, List, Resource, Standing};
use yew::prelude::*;

use crate::controls::{TextField, button};
use crate::linking::Linking;
use crate::long_list::{self, LongList};
use crate::page::Page;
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
    let section = |(place, layer): (usize, Layer)| {
        let is_before = |it: &Resource| it.link.node.iter().any(|id| id.layer < layer);
        let is_in = |it: &&Resource| it.link.node.iter().any(|id| id.layer == layer);
        let first = config.resources.partition_point(is_before);
        let count = config.resources[first..].iter().take_while(is_in).count();
        let ((kind, service), listed) = (layer.names(), page.clone());
        let row = move |index: usize| {
            outline_entry(&listed.views.config.resources[first + index], &listed)
        };
        html! {<>
            <h2>{kind}<small>{service}</small></h2>
            <LongList tag="div" {count} row_height=24 {row} />
            {long_list::rest(page, List::Resources(layer), config.unlisted.get(place).map_or(0, |it| *it))}
        </>}
    };
    // Folds are known by their lines, which another excerpt numbers anew.
    let shown = (config.shown.as_ref())
        .map(|id| format!("{:?} {} {}", id.layer, id.resource, config.omitted == 0));
    html! {
        <div class="config">
            <nav class="outline scrolls" aria-label="Resources">
                <TextField class="search" label="Find a resource" placeholder="Find a resource"
                    value={page.state.search.clone()} on_input={linking.act.reform(Action::Search)} />
                <div class="summaries">{for summaries.map(summary_entry)}{crate::baseline::entry(page)}</div>
                {for Layer::WITH_SECRETS.into_iter().enumerate().map(section)}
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

    // Each line that is not inside a folded block, and whether it is folded itself.
    let (mut rows, mut index) = (Vec::new(), 0);
    while let Some(line) = config.json.get(index) {
        let folded = line.end > index && line.folded != toggled.contains(&index);
        rows.push((index, folded));
        index = 1 + if folded { line.end } else { index };
    }
    let (count, kept) = (rows.len(), rows.iter().position(|it| Some(it.0) == target));
    let listed = page.clone();
    let row = move |row: usize| {
        let ((index, folded), lines) = (rows[row], &listed.views.config.json);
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
        let block = lines.get(index..=lines[index].end).unwrap_or_default();
        json_row(
            block,
            folded,
            target == Some(index),
            toggle,
            &listed.linking,
        )
    };
    html! {
        <div class="json scrolls" ref={scroller} tabindex="0" role="group" aria-label="Envoy JSON"
            onmouseleave={linking.leave()}>
            <LongList tag="div" {count} row_height=20 {row} {kept} />
            if config.omitted > 0 {
                <p class="omission">{"Long lists are cut short here. "}{long_list::rest(page, List::Json, config.omitted)}</p>
            }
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
