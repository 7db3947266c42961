//! The Checks tab: how each check came out, what none reaches, and the making of new ones.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::replay::Replay;
use super::{List, Selection};
use crate::explain::{Link, flag_words};
use crate::{Coverage, Lab, LabError, Mismatch, Outcome, Request, Scenario};

/// So many checks are made at a time, and so many gaps are listed at first.
const MOST_GAPS: usize = 200;

/// Expectations that the page wants written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wish {
    /// For the request at this index.
    Pin(usize),
    /// For a new request to each rule that no check reaches.
    Cover,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checklist {
    pub rows: Vec<CheckRow>,
    /// While the tab is open, once every request has run.
    pub coverage: Option<CoverageView>,
    /// What a wish came to: the scenario's requests as JSON, or why they stay as they are.
    pub granted: Option<Result<String, String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    /// Its index among the scenario's requests.
    pub request: usize,
    /// None until it has run.
    pub passed: Option<bool>,
    /// What it expects, in one line.
    pub expects: String,
    /// Each as what differs, what was wanted and what it got.
    pub mismatches: Vec<[String; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoverageView {
    pub summary: String,
    pub gaps: Vec<(String, Link)>,
    /// How many more gaps there are.
    pub unlisted: usize,
    /// Whether there is a request for any of them.
    pub can_generate: bool,
}

impl Checklist {
    pub fn failures(&self) -> usize {
        self.rows
            .iter()
            .filter(|row| row.passed == Some(false))
            .count()
    }
}

pub(super) fn draw(
    scenario: &Scenario,
    selection: &Selection,
    replay: &Replay,
    lab: &Lab,
) -> Checklist {
    let mut list = Checklist::default();
    // A lesson's expectations are its own business.
    if !scenario.steps.is_empty() {
        return list;
    }
    let mut outcomes = Vec::new();
    for (index, request) in scenario.requests.iter().enumerate() {
        if request.is_check() {
            let finished = replay.finished.get(index);
            list.rows.push(row(index, request, finished));
            outcomes.extend(finished.and_then(|it| it.as_ref().ok()));
        }
    }
    if !replay.is_busy() {
        let coverage = || lab.coverage(&outcomes);
        let most = selection.browsing.most(List::Gaps, MOST_GAPS);
        list.coverage = selection.coverage.then(|| view(&coverage(), most));
        list.granted = selection.wish.map(|wish| match wish {
            _ if lab.is_stale() => {
                Err("Mend the YAML first: this outcome is of its last valid version.".to_owned())
            }
            Wish::Pin(index) => pin(scenario, index),
            Wish::Cover => cover(scenario, coverage()),
        });
    }
    list
}

fn row(index: usize, request: &Request, finished: Option<&Result<Outcome, LabError>>) -> CheckRow {
    let mismatches: Vec<_> = match finished {
        Some(Ok(outcome)) => outcome.mismatches(request).iter().map(cells).collect(),
        Some(Err(error)) => vec![[
            "request".to_owned(),
            "an outcome".to_owned(),
            error.to_string(),
        ]],
        None => Vec::new(),
    };
    CheckRow {
        request: index,
        passed: finished.map(|_| mismatches.is_empty()),
        expects: in_words(&request.expect),
        mismatches,
    }
}

fn cells(Mismatch { field, wanted, got }: &Mismatch) -> [String; 3] {
    let got = got.as_ref().unwrap_or(&Value::Null);
    match field.strip_prefix("shares.") {
        Some(name) => [
            format!("share of {}", cluster(name)),
            format!("{wanted}%"),
            format!("{got}%"),
        ],
        None => [field.clone(), spell(field, wanted), spell(field, got)],
    }
}

fn in_words(fields: &Map<String, Value>) -> String {
    let mut parts = Vec::new();
    for (field, value) in fields {
        match value.as_object().filter(|_| field == "shares") {
            Some(shares) => {
                for (name, share) in shares {
                    parts.push(format!("{share}% to {}", cluster(name)));
                }
            }
            None => parts.push(format!("{field} {}", spell(field, value))),
        }
    }
    parts.join(", ")
}

fn spell(field: &str, value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(name) if field == "cluster" => cluster(name),
        Value::String(flags) if field == "flags" => flags_in_words(flags),
        Value::String(text) if text.parse::<f64>().is_err() => text.clone(),
        Value::Object(fields) => format!("({})", in_words(fields)),
        other => other.to_string(),
    }
}

fn flags_in_words(codes: &str) -> String {
    let words = |code: &str| match engine::Flag::ALL.iter().find(|flag| flag.code() == code) {
        Some(flag) => flag_words(*flag),
        None if code == "-" => "none".to_owned(),
        None => code.to_owned(),
    };
    codes
        .split(',')
        .map(words)
        .collect::<Vec<_>>()
        .join(" and ")
}

/// As in `reviews.default:9080 · v2`. The cluster may be gone, so only its name is read.
fn cluster(name: &str) -> String {
    let Some(translate::ClusterName { host, port, subset }) = translate::ClusterName::parse(name)
    else {
        return name.to_owned();
    };
    let host = host.strip_suffix(".svc.cluster.local").unwrap_or(&host);
    let dot = if subset.is_empty() { "" } else { " · " };
    format!("{host}:{port}{dot}{subset}")
}

fn view(coverage: &Coverage, most: usize) -> CoverageView {
    let gap = |gap: &crate::Gap| (gap.rule.clone(), Link::from(gap.lines));
    CoverageView {
        summary: coverage.to_string(),
        gaps: coverage.gaps.iter().take(most).map(gap).collect(),
        unlisted: coverage.gaps.len().saturating_sub(most),
        can_generate: coverage.gaps.iter().any(|gap| gap.request.is_some()),
    }
}

/// Trying a request out must not move the page's counters, so it takes a lab of its own.
fn bench(scenario: &Scenario) -> Lab {
    let mut lab = Lab::new();
    lab.load(scenario);
    lab
}

fn pin(scenario: &Scenario, index: usize) -> Result<String, String> {
    let mut requests = scenario.requests.clone();
    if let Some(request) = requests.get_mut(index) {
        let expect = bench(scenario).expectation(request);
        request.expect =
            expect.map_err(|error| format!("This request cannot be pinned: {error}"))?;
        if !request.is_check() {
            return Err(
                "All of this outcome depends on chance, so there is nothing to pin.".to_owned(),
            );
        }
    }
    encode(&requests)
}

fn cover(scenario: &Scenario, coverage: Coverage) -> Result<String, String> {
    let (mut lab, mut requests) = (bench(scenario), scenario.requests.clone());
    let witnesses = coverage.gaps.into_iter().filter_map(|gap| gap.request);
    for mut request in witnesses.take(MOST_GAPS) {
        request.expect = lab.expectation(&request).unwrap_or_default();
        if request.is_check() {
            requests.push(request);
        }
    }
    if requests.len() == scenario.requests.len() {
        return Err("Whether a request reaches these rules depends on chance.".to_owned());
    }
    encode(&requests)
}

fn encode(requests: &[Request]) -> Result<String, String> {
    serde_json::to_string(requests).map_err(|error| error.to_string())
}
