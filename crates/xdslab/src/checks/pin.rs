//! Turns a request's outcome into an expectation that holds whatever the seed.

use std::time::Duration;

use serde_json::{Map, Value};
use sim::Side;

use super::chance::Forks;
use crate::{Lab, LabError, Outcome, Request};

/// A request is tried this often at least, and at most while some way remains untaken.
const FEWEST_TRIES: usize = 64;
const MOST_TRIES: usize = 2000;

/// What a route does to a request and its answer, beyond choosing where it goes.
const EFFECTS: [(&str, &str); 4] = [
    ("upstream", "path"),
    ("upstream", "authority"),
    ("responseHeaders", "location"),
    ("responseHeaders", "grpc-status"),
];

impl Lab {
    /// The parts of a request's outcome that do not depend on chance, as its `expect`. It is empty
    /// if all of them do. The request is sent many times, so the proxies are restarted.
    pub fn expectation(&mut self, request: &Request) -> Result<Map<String, Value>, LabError> {
        let mut probe = request.clone();
        (probe.count, probe.after) = (1, Duration::ZERO);
        self.restart();
        let mut outcome = self.send(&probe)?;
        let mut agreed = facts(&outcome);
        let mut forks = Forks::default();
        for tried in 1..MOST_TRIES {
            forks.add(&outcome.journey, &self.network);
            let seen = facts(&outcome);
            agreed.retain(|name, value| seen.get(name) == Some(value));
            if tried >= FEWEST_TRIES && (forks.are_explored() || forks.answer_by_chance) {
                break;
            }
            outcome = self.send(&probe)?;
        }
        self.restart();
        if forks.route_by_chance {
            agreed.clear();
        } else if forks.answer_by_chance || !forks.are_explored() {
            agreed.retain(|name, _| matches!(name.as_str(), "route" | "cluster" | "shares"));
        }
        Ok(match request.count {
            1 => agreed,
            count => for_burst(&agreed, count),
        })
    }
}

/// What is worth expecting of one outcome. That is never the pod, nor a split's cluster.
fn facts(outcome: &Outcome) -> Map<String, Value> {
    let result = outcome.checkable();
    let mut facts = Map::new();
    let mut keep = |name: &str, wanted: bool| {
        if wanted && !result[name].is_null() {
            facts.insert(name.to_owned(), result[name].clone());
        }
    };
    keep("status", true);
    // Without a status, only the flags tell a connection that worked from one that failed.
    keep("flags", result["flags"] != "-" || outcome.status() == 0);
    let first = outcome.journey.hops.first();
    if let Some(hop) = first.filter(|hop| hop.side != Side::Server) {
        let log = &hop.handled.log;
        keep("route", true);
        keep("cluster", log.split.is_none());
        keep("shares", log.split.is_some());
        keep(
            "body",
            result["details"] == "direct_response" && result["body"] != "",
        );
    }
    let sent = outcome.errand.payload.request();
    for (field, key) in EFFECTS {
        let value = &result[field][key];
        let unchanged = sent.is_some_and(|it| *value == *it.path || *value == *it.authority);
        if !value.is_null() && !unchanged {
            facts.entry(field).or_insert(Value::Null)[key] = value.clone();
        }
    }
    facts
}

/// A burst's result has tallies in place of one request's fields.
fn for_burst(single: &Map<String, Value>, count: u64) -> Map<String, Value> {
    let mut expect = Map::new();
    for (name, value) in single {
        let (field, key, number) = match (name.as_str(), value.as_str()) {
            ("status", _) => ("statuses", value.to_string(), count),
            ("flags", Some(flags)) if flags != "-" => ("flags", flags.to_owned(), count),
            ("cluster", Some(cluster)) => ("shares", cluster.to_owned(), 100),
            ("shares", _) => {
                expect.insert(name.clone(), value.clone());
                continue;
            }
            _ => continue,
        };
        expect.entry(field).or_insert(Value::Null)[key] = number.into();
    }
    expect
}
