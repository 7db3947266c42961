//! What the Chain tab draws.

use serde::{Deserialize, Serialize};

use crate::explain::{Lines, Link, NodeId};

/// One proxy's configuration as a graph of four columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub listeners: Vec<Card>,
    pub hosts: Vec<Group>,
    pub clusters: Vec<Group>,
    pub edges: Vec<Edge>,
    /// A request for each route that one is known to reach.
    pub trials: Vec<(NodeId, crate::page::Trial)>,
    /// How many listeners and virtual hosts are left out.
    pub folded: usize,
    /// `folded` counts the services of a large mesh instead, whether or not this proxy has them.
    pub folds_services: bool,
    /// Set where there is more than can be drawn at once.
    pub finder: Option<Finder>,
    /// Why there is nothing to draw.
    pub absence: Option<String>,
}

/// Which part of a crowded chain is drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finder {
    /// As in `9–16 of 111 services`.
    pub summary: String,
    /// The numbers of the pages before and after this one.
    pub earlier: Option<usize>,
    pub later: Option<usize>,
    /// Why a service that was asked for is not drawn.
    pub note: Option<String>,
    /// The card to bring into view. Without one, the top.
    pub opens_on: Option<NodeId>,
}

impl Chain {
    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.hosts.iter().chain(&self.clusters)
    }

    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        let grouped = self
            .groups()
            .flat_map(|group| std::iter::once(&group.head).chain(&group.members));
        self.listeners.iter().chain(grouped)
    }
}

/// A virtual host with its routes in order, or a cluster with its endpoints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub head: Card,
    pub members: Vec<Card>,
    /// How many more members are folded away.
    pub hidden: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: NodeId,
    pub lines: Option<Lines>,
    /// In the learner's words.
    pub title: String,
    /// In Envoy's words, or a route's conditions.
    pub detail: String,
    /// Sentences for whoever picks the card.
    pub notes: Vec<String>,
    pub standing: Standing,
    pub assumed: bool,
    /// A word on how its app misbehaves.
    pub badge: Option<String>,
    pub app: Option<App>,
    /// What a listener or cluster asks SDS for.
    pub secrets: Vec<SecretTag>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SecretTag {
    /// As in `default`, `ROOTCA` or `kubernetes://shop-cert`.
    pub name: String,
    /// It checks the peer's certificate, rather than being shown to the peer.
    pub is_authority: bool,
    /// A SPIFFE identity, where it comes from, or why it is missing. Empty if that is not known.
    pub detail: String,
    pub link: Link,
    pub standing: Standing,
    pub assumed: bool,
}

impl Card {
    pub fn link(&self) -> Link {
        Link {
            node: Some(self.id.clone()),
            lines: self.lines,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Live,
    /// Written, but never sent to Envoy.
    Dropped,
    /// Sent to Envoy, but no request reaches it.
    Shadowed,
    /// Needed, but not there.
    Missing,
}

/// The app behind an endpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct App {
    /// Its key in a scenario's `upstreams`.
    pub key: String,
    /// How it answers, as a scenario spells it.
    pub behaviour: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub lines: Option<Lines>,
    /// The part of `from`'s traffic that takes this edge, from 0 to 1.
    pub share: f64,
    pub label: Option<String>,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EdgeKind {
    Traffic,
    Mirror,
    Broken,
}
