//! What happened to a request, in words.

use serde::{Deserialize, Serialize};

use super::{Link, NodeId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Story {
    /// The HTTP status, or a word for its absence.
    pub status: String,
    pub failed: bool,
    /// One sentence, to be read after the status.
    pub verdict: String,
    /// What the verdict rests on that was made up.
    pub assumption: Option<String>,
    /// Why a real mesh, or the YAML as it was meant, may do otherwise.
    pub warnings: Vec<String>,
    pub diagnosis: Option<Diagnosis>,
    pub hops: Vec<Hop>,
    /// The pod or outside address that got the request in the end.
    pub app: Option<String>,
    /// Whether another seed could give another outcome.
    pub by_chance: bool,
    /// Whether it came to a virtual host with rules that the user wrote.
    pub reached_a_rule: bool,
}

/// The likely cause of a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub cause: String,
    pub link: Link,
    /// Shows the broken link in a real cluster.
    pub command: Option<String>,
}

/// The request's way through one proxy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hop {
    /// The name of its pod, or `Envoy`.
    pub proxy: String,
    /// As `NS/POD`.
    pub pod: Option<String>,
    pub side: Side,
    /// Whether the link into it is mutual TLS.
    pub mtls: bool,
    /// Whether it made the request fail. At most one hop did, and a diagnosis's link is in it.
    pub failed: bool,
    pub stages: Vec<Stage>,
    /// The nodes that the request passed.
    pub path: Vec<NodeId>,
}

/// The job that a proxy did for a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// An Envoy with no mesh around it.
    #[default]
    Alone,
    Client,
    Server,
    Gateway,
}

impl Side {
    /// To stand beside the proxy's name.
    pub fn words(self) -> Option<&'static str> {
        match self {
            Side::Alone => None,
            Side::Client => Some("the client's sidecar"),
            Side::Server => Some("the server's sidecar"),
            Side::Gateway => Some("a gateway"),
        }
    }
}

impl Hop {
    /// As in `reviews-v1-0, the server's sidecar, over mTLS`.
    pub fn title(&self) -> String {
        let lock = self.mtls.then_some("over mTLS");
        let parts = [Some(self.proxy.as_str()), self.side.words(), lock];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub head: Row,
    pub rows: Vec<Row>,
    /// Whether the rows decided the result, and so are shown unasked.
    pub open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub mark: Mark,
    pub label: String,
    pub text: String,
    pub link: Link,
    /// Where it starts and ends on the stage's time axis, from 0 to 1.
    pub during: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Taken,
    /// Tried, and did not match.
    Missed,
    NotTried,
    Failed,
    Uncertain,
    Plain,
}

impl Mark {
    pub fn symbol(self) -> &'static str {
        match self {
            Mark::Taken => "✓",
            Mark::Missed => "✗",
            Mark::NotTried => "–",
            Mark::Failed => "!",
            Mark::Uncertain => "?",
            Mark::Plain => "·",
        }
    }
}

impl Row {
    pub(crate) fn new(mark: Mark, label: impl Into<String>, text: impl Into<String>) -> Self {
        Row {
            mark,
            label: label.into(),
            text: text.into(),
            link: Link::default(),
            during: None,
        }
    }

    pub(crate) fn linked(self, link: Link) -> Self {
        Row { link, ..self }
    }
}

impl From<Row> for Stage {
    fn from(head: Row) -> Self {
        Stage {
            head,
            rows: Vec::new(),
            open: false,
        }
    }
}
