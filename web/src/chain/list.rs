//! The chain from top to bottom, for narrow screens: the lit path and its neighbours.

use xdslab::explain::{Layer, NodeId};
use xdslab::page::{Card, Group};
use yew::prelude::*;

use super::{card_classes, secrets_in_brief};
use crate::app::Page;

pub fn draw(page: &Page, path: &[NodeId]) -> Html {
    let (chain, linking) = (&page.views.chain, &page.linking);
    let everything = page.state.view.unfold || path.is_empty();
    let shown = |card: &Card| everything || path.contains(&card.id);
    let hosts = chain.hosts.iter().filter(|host| shown(&host.head));
    let offered = |cluster: &&Group| {
        let mut edges = chain.edges.iter().filter(|edge| edge.to == cluster.head.id);
        shown(&cluster.head) || edges.any(|edge| path.contains(&edge.from))
    };
    let clusters: Vec<&Group> = chain.clusters.iter().filter(offered).collect();
    let reached = clusters.iter().filter(|cluster| shown(&cluster.head));
    let columns: [Vec<&Card>; 4] = [
        chain.listeners.iter().filter(|card| shown(card)).collect(),
        hosts
            .flat_map(|host| std::iter::once(&host.head).chain(&host.members))
            .collect(),
        clusters.iter().map(|cluster| &cluster.head).collect(),
        reached.flat_map(|cluster| &cluster.members).collect(),
    ];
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
    let step = |(layer, cards): (Layer, Vec<&Card>)| {
        let (kind, service) = layer.names();
        html! {
            if !cards.is_empty() {
                <li><h2>{kind}<small>{service}</small></h2><div>{for cards.into_iter().map(item)}</div></li>
            }
        }
    };
    html!(<ol class="chain-list">{for Layer::ALL.into_iter().zip(columns).map(step)}</ol>)
}
