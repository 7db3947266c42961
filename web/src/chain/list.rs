//! The chain from top to bottom, for narrow screens: the lit path and its neighbours.

use xdslab::explain::{Layer, NodeId};
use xdslab::page::{Card, Group};
use yew::prelude::*;

use super::{card_classes, folding, secrets_in_brief};
use crate::controls::button;
use crate::page::Page;

pub fn draw(page: &Page, path: &[NodeId]) -> Html {
    let (chain, linking) = (&page.views.chain, &page.linking);
    let browsing = &page.state.browsing;
    let has_turned_away =
        browsing.cursor.is_some() || browsing.page > 0 || !browsing.search.is_empty();
    let everything =
        page.state.view.unfold || path.is_empty() || has_turned_away && chain.finder.is_some();
    let shown = |card: &Card| everything || path.contains(&card.id);
    let hosts = chain.hosts.iter().filter(|host| shown(&host.head));
    let offered = |cluster: &&Group| {
        let mut edges = chain.edges.iter().filter(|edge| edge.to == cluster.head.id);
        shown(&cluster.head) || edges.any(|edge| path.contains(&edge.from))
    };
    let clusters: Vec<&Group> = chain.clusters.iter().filter(offered).collect();
    let reached = clusters.iter().filter(|cluster| shown(&cluster.head));
    let item = |card: &Card| {
        let mut edges = chain.edges.iter();
        let taken = edges.find(|edge| edge.to == card.id && path.contains(&edge.from));
        let is_route = chain
            .hosts
            .iter()
            .any(|host| host.members.iter().any(|it| it.id == card.id));
        let class = classes!(card_classes(card, path), is_route.then_some("inner"));
        let content = html! {<>
            <span class="title">{&card.title}</span>
            <span class="share">{card.badge.clone().or(taken.and_then(|edge| edge.label.clone()))}</span>
            <span class="detail">{&card.detail}{secrets_in_brief(card).map(|(text, _)| format!(" · {text}"))}</span>
        </>};
        linking.button(
            class,
            &card.link(),
            linking.focus.lights_node(&card.id),
            content,
        )
    };
    let members = |group: &Group| {
        let (text, press) = folding::more(page, group);
        html! {<>
            {for group.members.iter().map(item)}
            if group.hidden > 0 {{button("quiet", &text, press.reform(|_| ()))}}
        </>}
    };
    let columns: [Vec<Html>; 4] = [
        chain
            .listeners
            .iter()
            .filter(|card| shown(card))
            .map(item)
            .collect(),
        hosts
            .map(|host| html!(<>{item(&host.head)}{members(host)}</>))
            .collect(),
        clusters.iter().map(|cluster| item(&cluster.head)).collect(),
        reached.map(|cluster| members(cluster)).collect(),
    ];
    let step = |(layer, items): (Layer, Vec<Html>)| {
        let (kind, service) = layer.names();
        html! {
            if !items.is_empty() {
                <li><h2>{kind}<small>{service}</small></h2><div>{items}</div></li>
            }
        }
    };
    html!(<ol class="chain-list">{for Layer::ALL.into_iter().zip(columns).map(step)}</ol>)
}
