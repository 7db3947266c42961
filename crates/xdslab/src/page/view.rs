//! What the page draws. All of it is ready to show: the page adds only layout.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
pub use source::Level;

use crate::explain::{Lines, Link, NodeId, Story};

/// What the lab made of the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub problems: Vec<Problem>,
    /// The YAML of what was made up to complete the input.
    pub assumed: String,
    /// Whether a broken document stands in its last good version.
    pub stale: bool,
    /// Rules that this proxy never gets, and text that is not configuration.
    pub unused: Vec<Unused>,
    pub hints: Vec<super::Hint>,
    pub senders: Senders,
    pub sender: String,
    /// Whether anything reads a token's claims.
    pub reads_claims: bool,
    /// A URL that the input routes.
    pub suggested_url: Option<String>,
    pub mentions: Mentions,
}

/// The pods that can send.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Senders {
    /// As `NS/POD` and in words.
    pub listed: Vec<(String, String)>,
    /// How many match, listed or not.
    pub matches: usize,
    /// What to ask for to list more, if there are any.
    pub next_page: Option<usize>,
    /// The text that they match. None where they are so few that all are listed.
    pub search: Option<String>,
    /// The scenario's sender, in words.
    pub chosen: String,
}

/// What the shown proxy's routes ask for, for the request box to offer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mentions {
    pub urls: Vec<String>,
    /// Names, each with a value that a route wants or else an empty one.
    pub headers: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub code: String,
    pub level: Level,
    pub message: String,
    pub refused: bool,
    pub lines: Option<Lines>,
    /// In characters from 1: where it starts on its first line, and ends on its last.
    pub columns: (u32, u32),
    /// A request that shows it.
    pub witness: Option<super::Trial>,
    pub fix: Option<Remedy>,
}

impl Problem {
    /// The code of one that stands for those that are not listed.
    pub const MORE: &str = "more";
}

/// A fix that is ready to be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remedy {
    pub title: String,
    pub edit: source::TextEdit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unused {
    pub lines: Lines,
    /// None for prose around the YAML, which needs no explaining.
    pub reason: Option<String>,
}

/// One proxy's configuration as a graph of four columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub listeners: Vec<Card>,
    pub hosts: Vec<Group>,
    pub clusters: Vec<Group>,
    pub edges: Vec<Edge>,
    /// A request for each route that one is known to reach.
    pub trials: Vec<(NodeId, super::Trial)>,
    /// How many listeners and virtual hosts are left out, or of a large mesh how many services.
    pub folded: usize,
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
    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        let groups = self.hosts.iter().chain(&self.clusters);
        let grouped = groups.flat_map(|group| std::iter::once(&group.head).chain(&group.members));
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

/// The proxy's resources, and one of them as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub resources: Vec<Resource>,
    /// For each layer, how many more match the search than are listed.
    pub unlisted: Vec<usize>,
    /// The node that the JSON opens on.
    pub shown: Option<NodeId>,
    pub json: Vec<JsonLine>,
    /// How many items of its long lists are left out.
    pub omitted: usize,
    pub stats: Vec<Counters>,
    pub summary: Summary,
}

/// One of istioctl's tables, or what it says of a pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub headings: Vec<String>,
    pub rows: Vec<SummaryRow>,
    /// How many more rows there are.
    pub unlisted: usize,
    /// Why the filters were not applied, or why there is nothing to say.
    pub complaint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummaryRow {
    /// How far it is indented.
    pub depth: u8,
    pub cells: Vec<String>,
    pub link: Link,
}

/// The counters of one cluster or listener that are above zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub title: String,
    /// What their names start with in Envoy's `/stats`.
    pub prefix: String,
    pub link: Link,
    pub values: Vec<(String, u64)>,
}

/// Whether one of a lesson step's requests meets its `expect`, and what it got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub passed: bool,
    pub outcome: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub title: String,
    pub link: Link,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JsonLine {
    pub depth: usize,
    pub text: String,
    /// The index of the line that closes this one's block; its own if it opens none.
    pub end: usize,
    pub link: Link,
    /// The Istio default that put it there.
    pub default: Option<String>,
    /// What it holds, for when it is folded.
    pub summary: Option<String>,
    pub folded: bool,
}

/// The scenario's requests, as far as they have run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// For each request that has finished, its status in brief and whether it failed.
    pub finished: Vec<(String, bool)>,
    /// The request that the page asked about, once its turn has come.
    pub story: Option<Rc<Story>>,
    /// How that compares with the log line that it replays, and whether they agree.
    pub against_log: Option<(String, bool)>,
    pub burst: Option<Burst>,
    pub comparison: Option<Rc<Comparison>>,
    pub diff: Option<Rc<super::DiffView>>,
    pub rollout: Option<super::RolloutView>,
    pub checks: super::Checklist,
    /// Whether requests remain to be sent.
    pub busy: bool,
}

impl Run {
    /// The nodes that the shown request passed in the proxy at `hop`.
    pub fn path(&self, hop: usize) -> Vec<NodeId> {
        let traced = self.story.iter().filter_map(|story| story.hops.get(hop));
        let tallied = self
            .burst
            .iter()
            .filter(|_| hop == 0)
            .flat_map(|burst| &burst.path);
        traced
            .flat_map(|hop| &hop.path)
            .chain(tallied)
            .cloned()
            .collect()
    }
}

/// One request's outcome for each caller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub callers: Vec<Caller>,
    /// How many more workloads there are.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    /// As `NS/POD`.
    pub pod: String,
    pub title: String,
    pub status: String,
    pub failed: bool,
    pub verdict: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub sent: u64,
    pub count: u64,
    pub summary: String,
    pub failed: bool,
    pub clusters: Vec<Bar>,
    pub pods: Vec<Bar>,
    /// The nodes that any of its requests passed.
    pub path: Vec<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub label: String,
    pub link: Link,
    pub observed: u64,
    /// Of how many.
    pub total: u64,
    pub expected: Option<Expected>,
    /// Whether it counts requests to an app that is set to misbehave.
    pub ailing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// The configured share, from 0 to 1.
    pub share: f64,
    /// The counts between which 99 of 100 such bursts fall.
    pub low: u64,
    pub high: u64,
}
