//! What an edit does: to requests, to settings outside routing, and to the xDS.
//!
//! Each proxy's two configurations are paired up, from listeners down to virtual hosts. Where two
//! routes act differently, the solver looks for a request that comes to both, and that request is
//! sent through both versions before it is reported.

mod doors;
mod effect;
mod host;
mod overlap;
mod proxies;
mod renumber;
mod resources;
mod routes;
mod settings;
mod side;
mod suspects;
mod unmodelled;
mod witness;
mod wording;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::explain::words::{counted, shell_word};
use crate::explain::{Lines, Story};
use crate::{Lab, Outcome, Request, Scenario};

/// The steps that one diff may take.
const BUDGET: u64 = 40_000_000;

/// How a scenario's `files` differ from its `baseline`.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Diff {
    /// Each class of request whose outcome changes.
    pub changes: Vec<Change>,
    /// In a sentence each, the changes outside routing that may alter outcomes.
    pub others: Vec<String>,
    /// In a sentence each, where `changes` may be incomplete.
    pub undecided: Vec<String>,
    /// How many workloads' sidecars were left out, in a mesh with too many to compare them all.
    pub uncompared: usize,
    pub resources: Vec<ResourceChange>,
}

/// Requests that took one route and now take another, or one that acts differently.
#[derive(Clone)]
#[non_exhaustive]
pub struct Change {
    /// Which requests, as in `reviews:9080 from client, /api*`.
    pub class: String,
    /// What changes for them, as in `timeout: 2 s → 3 s`.
    pub differences: Vec<String>,
    /// One of them. It was sent through both versions, and came where the class says.
    pub witness: Request,
    pub before: Outcome,
    pub after: Outcome,
    /// Of `before` and `after`.
    #[doc(hidden)]
    pub stories: [Story; 2],
    /// The rule that takes them now.
    #[doc(hidden)]
    pub lines: Option<Lines>,
}

/// An xDS resource of one proxy that was added, removed or changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ResourceChange {
    pub proxy: String,
    /// `listener`, `route`, `cluster`, `endpoint`, `secret` or `extension`.
    pub kind: String,
    pub name: String,
    pub hunks: Vec<Hunk>,
}

/// One value of a resource that differs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hunk {
    /// Laid out like YAML, each line starting with `-` or `+`.
    pub text: Vec<String>,
    /// What caused the new value, or holds the place of a removed one.
    #[doc(hidden)]
    pub lines: Option<Lines>,
}

impl Lab {
    /// Compares the scenario's `baseline` with its `files`, around one assumed cluster.
    ///
    /// ```
    /// use xdslab::{File, Lab, Scenario};
    ///
    /// let rules = "
    /// apiVersion: networking.istio.io/v1
    /// kind: VirtualService
    /// metadata: {name: reviews}
    /// spec:
    ///   hosts: [reviews]
    ///   http: [{route: [{destination: {host: reviews}}], timeout: 2s}]
    /// ";
    /// let mut scenario = Scenario::of_text("mesh.yaml", rules.replace("2s", "3s"));
    /// scenario.baseline = vec![File::new("mesh.yaml", rules)];
    /// assert_eq!(Lab::diff(&scenario).changes[0].differences, ["timeout: 2 s → 3 s"]);
    /// ```
    pub fn diff(scenario: &Scenario) -> Diff {
        Differ::default().diff(scenario)
    }
}

/// Keeps both labs, so that the next diff parses only what was edited.
#[derive(Default)]
pub(crate) struct Differ([Lab; 2]);

impl Differ {
    /// The old version's and the new one's, as of the last diff.
    pub fn labs(&mut self) -> &mut [Lab; 2] {
        &mut self.0
    }

    pub fn diff(&mut self, scenario: &Scenario) -> Diff {
        let [before, after] = &mut self.0;
        let mut versions = [(before, &*scenario.baseline), (after, &*scenario.files)];
        Lab::load_versions(&mut versions, scenario);
        match scenario.baseline == scenario.files {
            true => Diff::default(),
            false => proxies::compare(&mut self.0, &mut analyze::proof::Budget::new(BUDGET)),
        }
    }
}

impl Change {
    /// The witness on one line, with the flags of `xdslab request`.
    pub fn example(&self) -> String {
        on_one_line(&self.witness)
    }
}

pub(crate) fn on_one_line(request: &Request) -> String {
    let mut words = vec![shell_word(&request.url)];
    for (flag, value) in [
        ("-X", Some(&request.method).filter(|it| *it != "GET")),
        ("--sni", request.sni.as_ref()),
        ("--cert", request.cert.as_ref()),
    ] {
        words.extend(value.map(|it| format!("{flag} {}", shell_word(it))));
    }
    for (name, value) in &request.headers {
        words.push(format!("-H {}", shell_word(&format!("{name}: {value}"))));
    }
    words.join(" ")
}

impl Diff {
    /// Whether `changes` is proven to be complete, for every proxy.
    pub fn is_decided(&self) -> bool {
        self.undecided.is_empty() && self.uncompared == 0
    }

    /// Whether no request changes its route, and nothing else changes that may alter an outcome.
    pub fn is_equivalent(&self) -> bool {
        self.is_decided() && self.changes.is_empty() && self.others.is_empty()
    }

    /// The result in a sentence or two.
    pub fn verdict(&self) -> String {
        let mut verdict = match (self.changes.len() as u64, self.is_decided()) {
            (0, false) => "Not decided: a request may change its route.".to_owned(),
            (0, true) if self.others.is_empty() => {
                "No request changes its route: proven.".to_owned()
            }
            (0, true) => "Every request keeps its route, but outcomes may change.".to_owned(),
            (count, is_decided) => format!(
                "The outcome changes for {}{}.",
                counted(count, "kind") + " of request",
                if is_decided { "" } else { ", and perhaps more" }
            ),
        };
        if self.uncompared > 0 {
            let workloads = counted(self.uncompared as u64, "more workload");
            verdict += &format!(" The sidecars of {workloads} were not compared.");
        }
        verdict
    }

    /// What `xdslab diff -o json` prints.
    pub fn to_json(&self) -> Value {
        let change = |change: &Change| {
            json!({
                "witness": change.witness,
                "before": change.before,
                "after": change.after,
                "class": change.class,
                "differences": change.differences,
            })
        };
        let resource = |it: &ResourceChange| {
            let text: Vec<_> = it.hunks.iter().flat_map(|hunk| &hunk.text).collect();
            json!({"proxy": it.proxy, "kind": it.kind, "name": it.name, "diff": text})
        };
        json!({
            "changes": self.changes.iter().map(change).collect::<Value>(),
            "decided": self.is_decided(),
            "others": self.others,
            "undecided": self.undecided,
            "uncompared": self.uncompared,
            "resources": self.resources.iter().map(resource).collect::<Value>(),
        })
    }

    fn leave_undecided(&mut self, why: String) {
        if !self.undecided.contains(&why) {
            self.undecided.push(why);
        }
    }
}
