//! The chain as a Mermaid flowchart, for Markdown.

use super::{Card, Chain, EdgeKind, Standing};
use crate::explain::NodeId;

impl Chain {
    pub fn to_mermaid(&self) -> String {
        let cards: Vec<&Card> = self.cards().collect();
        let place = |id: &NodeId| {
            cards
                .iter()
                .position(|card| card.id == *id)
                .unwrap_or_default()
        };
        let node = |card: &Card| {
            let class = if card.standing == Standing::Live {
                ""
            } else {
                ":::ghost"
            };
            format!(
                "n{}[\"{}<br>{}\"]{class}",
                place(&card.id),
                label(&card.title),
                label(&card.detail)
            )
        };
        let mut chart = "flowchart LR\n".to_owned();
        let mut line = |text: String| chart.extend(["  ", &text, "\n"]);
        for host in &self.hosts {
            line(format!(
                "subgraph n{}[\"{}\"]",
                place(&host.head.id),
                label(&host.head.title)
            ));
            host.members
                .iter()
                .for_each(|route| line(format!("  {}", node(route))));
            line("end".to_owned());
        }
        self.listeners
            .iter()
            .for_each(|listener| line(node(listener)));
        for cluster in &self.clusters {
            line(node(&cluster.head));
            cluster
                .members
                .iter()
                .for_each(|endpoint| line(node(endpoint)));
        }
        let groups = self.groups();
        for group in groups.filter(|it| it.hidden > 0) {
            let (head, hidden) = (place(&group.head.id), group.hidden);
            line(format!("n{head} -.- more{head}[\"{hidden} more\"]:::ghost"));
        }
        let is_drawn = |id: &NodeId| cards.iter().any(|card| card.id == *id);
        for edge in self
            .edges
            .iter()
            .filter(|edge| is_drawn(&edge.from) && is_drawn(&edge.to))
        {
            let arrow = if edge.kind == EdgeKind::Traffic {
                "-->"
            } else {
                "-.->"
            };
            let text = edge
                .label
                .as_ref()
                .map(|text| format!("|\"{}\"|", label(text)));
            line(format!(
                "n{} {arrow}{} n{}",
                place(&edge.from),
                text.unwrap_or_default(),
                place(&edge.to)
            ));
        }
        line("classDef ghost stroke-dasharray: 4 3".to_owned());
        chart
    }
}

/// Mermaid reads markup in a label, so all but plain characters become its entity codes.
fn label(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter.is_alphanumeric() || " .,:/-=()·→".contains(letter) {
            true => safe.push(letter),
            false => safe += &format!("#{};", u32::from(letter)),
        }
    }
    safe
}
