//! The chain as SVG.

use xdslab::explain::{Layer, Link, NodeId};
use xdslab::page::{Card, Edge, EdgeKind, Group};
use yew::prelude::*;

use super::layout::{Area, COLUMNS, Curve, Layout, shorten};
use super::{card_classes, folding, secrets_in_brief};
use crate::linking::Linking;
use crate::page::Page;

const PADDING: f64 = 8.0;
/// Roughly how wide a letter is, in a title and in a detail.
const TITLE_LETTER: f64 = 6.9;
const DETAIL_LETTER: f64 = 6.0;
const FOLD_WIDTH: f64 = 24.0;

pub fn draw(page: &Page, path: &[NodeId], width: f64, folds: bool) -> Html {
    let (chain, linking) = (&page.views.chain, &page.linking);
    // A new number sets the dots running again.
    let burst = page
        .run
        .burst
        .as_ref()
        .map(|_| page.state.scenario.requests.len());
    let layout = Layout::new(chain, width);
    let heading = |(layer, (left, _)): (Layer, (f64, f64))| {
        let (kind, service) = layer.names();
        html! {
            <text class="column" x={px(left * width + 2.0)} y="14">{kind}<tspan dx="5">{service}</tspan></text>
        }
    };
    let taken = |edge: &Edge| path.contains(&edge.from) && path.contains(&edge.to);
    let edges: Vec<(&Edge, Curve)> = (chain.edges.iter())
        .filter_map(|edge| Some((edge, layout.curve(edge)?)))
        .collect();
    // The taken ones go last, and so lie on top.
    let (on_top, mut edges): (Vec<_>, Vec<_>) =
        edges.into_iter().partition(|(edge, _)| taken(edge));
    edges.extend(on_top);
    let card = |(card, area): &(&Card, Area)| {
        let mut groups = chain.groups().filter(|_| folds);
        let headed = groups
            .find(|it| it.head.id == card.id)
            .filter(|it| folding::has_foldable_members(it));
        let margin = headed.map_or(0.0, |_| FOLD_WIDTH - PADDING);
        html!(<>{node(card, *area, margin, page, path)}{headed.map(|it| fold(it, *area, page))}</>)
    };
    let (wide, high) = (px(width), px(layout.height()));
    html! {
        <svg class="graph" viewBox={folds.then(|| format!("0 0 {wide} {high}"))} width={wide.clone()} height={high.clone()} role="group"
            aria-label="The chain from listener to endpoint">
            {for Layer::ALL.into_iter().zip(COLUMNS).map(heading)}
            {for layout.frames.iter().map(|area| html! {
                <rect class="frame" x={px(area.x)} y={px(area.y)} width={px(area.width)} height={px(area.height)} rx="8" />
            })}
            <g>{for edges.iter().map(|(edge, curve)| line(edge, curve, taken(edge), linking))}</g>
            <g>
                if let Some(burst) = burst {
                    <g key={burst}>
                        {for edges.iter().filter(|(edge, _)| taken(edge)).map(|(edge, curve)| dots(edge, curve))}
                    </g>
                }
            </g>
            <g>{for edges.iter().filter_map(|(edge, curve)| label(edge, curve))}</g>
            <g>{for layout.cards.iter().map(card)}</g>
            {for layout.stubs.iter().map(|(group, area)| stub(group, *area, page))}
        </svg>
    }
}

fn px(length: f64) -> String {
    (length.round() as i32).to_string()
}

fn line(edge: &Edge, curve: &Curve, taken: bool, linking: &Linking) -> Html {
    let (kind, thickness) = match edge.kind {
        EdgeKind::Traffic => ("traffic", 1.0 + 5.0 * edge.share),
        EdgeKind::Mirror => ("mirror", 1.5),
        EdgeKind::Broken => ("broken", 1.0 + 2.0 * edge.share),
    };
    let link = Link {
        node: Some(edge.to.clone()),
        lines: edge.lines,
    };
    let lit = linking.focus.lights_lines(edge.lines);
    html! {
        <path class={classes!("edge", kind, taken.then_some("taken"), lit.then_some("lit"))}
            d={curve.path()} stroke-width={format!("{thickness:.2}")}
            onmouseenter={linking.point(&link)} onmouseleave={linking.leave()} onclick={linking.pick(&link)} />
    }
}

/// The larger an edge's share, the closer its dots follow one another.
fn dots(edge: &Edge, curve: &Curve) -> Html {
    let gap = px(14.0 / edge.share.max(0.1));
    html!(<path class="dots" d={curve.path()} stroke-dasharray={format!("0 {gap}")} />)
}

fn label(edge: &Edge, curve: &Curve) -> Option<Html> {
    let (text, (x, y)) = (edge.label.as_ref()?, curve.label_place());
    Some(html!(<text class="edge-label" x={px(x)} y={px(y + 4.0)}>{text}</text>))
}

fn node(card: &Card, area: Area, margin: f64, page: &Page, path: &[NodeId]) -> Html {
    let (chain, linking) = (&page.views.chain, &page.linking);
    let link = card.link();
    let is_host = chain.hosts.iter().any(|host| host.head.id == card.id);
    let lit = linking.focus.lights_node(&card.id);
    let class = classes!(
        card_classes(card, path),
        is_host.then_some("host"),
        (chain
            .finder
            .iter()
            .any(|it| it.opens_on.as_ref() == Some(&card.id)))
        .then_some("opening"),
        lit.then_some("lit")
    );
    let onkeydown = on_press(linking.pick(&link));
    let badge_width = card
        .badge
        .as_ref()
        .map_or(0.0, |badge| badge.len() as f64 * TITLE_LETTER);
    let room = area.width - 2.0 * PADDING + 4.0 - badge_width - margin;
    let fitted = |text: &str, letter: f64, tail| shorten(text, (room / letter) as usize, tail);
    let assumed = if card.assumed { " (assumed)" } else { "" };
    html! {
        <g {class} transform={format!("translate({} {})", px(area.x), px(area.y))} tabindex="0" role="button"
            onmouseenter={linking.point(&link)} onmouseleave={linking.leave()}
            onfocus={linking.point(&link)} onblur={linking.leave()}
            onclick={linking.pick(&link)} {onkeydown}>
            <title>{format!("{}{assumed}\n{}", card.title, card.detail)}</title>
            <rect width={px(area.width)} height={px(area.height)} rx="6" />
            <text class="title" x={px(PADDING)} y="16.5">{fitted(&card.title, TITLE_LETTER, 5)}</text>
            if let Some(badge) = &card.badge {
                <text class="badge" x={px(area.width - 5.0)} y="16">{badge}</text>
            }
            {secret_mark(card, area)}
            if area.height > 30.0 {
                <text class="detail" x={px(PADDING)} y="32">{fitted(&card.detail, DETAIL_LETTER, 0)}</text>
            }
        </g>
    }
}

/// An SVG shape takes no keys by itself.
fn on_press(press: Callback<()>) -> Callback<KeyboardEvent> {
    Callback::from(move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            press.emit(());
        }
    })
}

fn fold(group: &Group, head: Area, page: &Page) -> Html {
    let (verb, arrow) = match folding::is_folded(page, group) {
        true => ("Unfold", "M10 16l4 4-4 4"),
        false => ("Fold", "M8 18l4 4 4-4"),
    };
    let area = Area {
        x: head.x + head.width - FOLD_WIDTH,
        width: FOLD_WIDTH,
        ..head
    };
    let label = format!("{verb} {}", group.head.title);
    control(
        area,
        label,
        folding::toggle(page, group),
        html!(<path d={arrow} />),
    )
}

fn stub(group: &Group, area: Area, page: &Page) -> Html {
    let (text, press) = folding::more(page, group);
    let label = format!("{text} of {}", group.head.title);
    control(
        area,
        label,
        press,
        html!(<text x={px(PADDING)} y="16">{text}</text>),
    )
}

fn control(area: Area, label: String, press: Callback<()>, content: Html) -> Html {
    html! {
        <g class="control" transform={format!("translate({} {})", px(area.x), px(area.y))} tabindex="0" role="button"
            onclick={press.reform(|_| ())} onkeydown={on_press(press)}>
            <title>{label}</title>
            <rect width={px(area.width)} height={px(area.height)} rx="6" />
            {content}
        </g>
    }
}

/// A tab on the card's upper edge. The inspector lists the secrets.
fn secret_mark(card: &Card, area: Area) -> Option<Html> {
    let (text, is_missing) = secrets_in_brief(card)?;
    let width = (text.chars().count() as f64 * DETAIL_LETTER + 6.0).min(area.width);
    Some(html! {
        <g class={classes!("secret", is_missing.then_some("absent"))}
            transform={format!("translate({} -7)", px((area.width - width - 4.0).max(0.0)))}>
            <rect width={px(width)} height="12" rx="4" />
            <text x={px(width / 2.0)} y="9.5">{text}</text>
        </g>
    })
}
