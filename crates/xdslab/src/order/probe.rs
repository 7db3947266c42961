//! The requests that an order is checked with, and how each fares while nothing changes.

use std::time::Duration;

use serde_json::Value;

use super::Seen;
use crate::diff::on_one_line;
use crate::explain::words::counted;
use crate::{Diff, Lab, Request};

/// Each has a rollout of its own, for each order that is tried.
const MOST_PROBES: usize = 20;

/// Enough to meet a fault that is injected into one request in a hundred.
const SENT_AT_REST: u64 = 1000;

pub(super) struct Probe {
    pub request: Request,
    /// The smallest share that a cluster has of it in either version, in percent.
    pub rarest: f64,
    /// What the two versions do to it between them.
    at_rest: Seen,
}

#[derive(Default)]
pub(super) struct Probes {
    /// Those that can succeed in both versions: the others have nothing to lose.
    pub all: Vec<Probe>,
    pub at_rest: Vec<String>,
    pub caveats: Vec<String>,
}

impl Probes {
    pub fn gather(own: &[Request], diff: &Diff, labs: &mut [Lab; 2]) -> Probes {
        let mut probes = Probes::default();
        let mut requests = Vec::new();
        let witnesses = diff.changes.iter().map(|it| &it.witness);
        for request in witnesses.chain(own) {
            let mut plain = request.clone();
            (plain.after, plain.count) = (Duration::ZERO, 1);
            plain.expect.clear();
            if !requests.contains(&plain) {
                requests.push(plain);
            }
        }
        if requests.len() > MOST_PROBES {
            let more = counted((requests.len() - MOST_PROBES) as u64, "more kind");
            probes
                .caveats
                .push(format!("{more} of request had no turn in the simulation."));
            requests.truncate(MOST_PROBES);
        }
        if !diff.is_decided() {
            probes.caveats.push(
                "The diff is not decided, so a changed route may have had no request.".to_owned(),
            );
        }
        if !diff.others.is_empty() {
            let room = MOST_PROBES - requests.len();
            requests.extend(to_services(&labs[1]).take(room));
            probes.caveats.push("The changes outside routing met only the requests of the scenario, the diff's examples and a GET of the first Services.".to_owned());
        }
        requests
            .into_iter()
            .for_each(|it| probes.try_at_rest(it, labs));
        probes
    }

    fn try_at_rest(&mut self, request: Request, labs: &mut [Lab; 2]) {
        let mut probe = Probe {
            request,
            rarest: 100.0,
            at_rest: Seen::default(),
        };
        let mut burst = probe.request.clone();
        burst.count = SENT_AT_REST;
        let (name, mut can_succeed) = (probe.name(), true);
        for (lab, which) in labs.iter_mut().zip(["old", "new"]) {
            lab.restart();
            let result = match lab.send_untraced(&burst) {
                Ok(outcome) => outcome.to_json(),
                Err(error) => {
                    return self.at_rest.push(format!(
                        "{name} cannot be sent in the {which} version: {error}"
                    ));
                }
            };
            let shares = result["shares"].as_object().into_iter().flatten();
            let shares = shares.filter_map(|(_, share)| share.as_f64());
            probe.rarest = shares.fold(probe.rarest, f64::min);
            if result["uncertain"] == true && which == "new" {
                self.caveats
                    .push(format!("{name} meets something that is not modelled."));
            }
            let seen = Seen::failures(&result, &probe.request);
            let succeeds = succeeds(&result, &seen, &probe.request);
            if !succeeds && seen.is_empty() {
                self.at_rest
                    .push(format!("In the {which} version, {name} reaches no app."));
            } else if !seen.is_empty() {
                let how_often = if succeeds { "sometimes" } else { "always" };
                self.at_rest.push(format!(
                    "In the {which} version, {name} {how_often} gets {}.",
                    seen.in_words()
                ));
            }
            can_succeed &= succeeds;
            probe.at_rest.statuses.extend(seen.statuses);
            probe.at_rest.flags.extend(seen.flags);
        }
        self.all.extend(can_succeed.then_some(probe));
    }
}

impl Probe {
    fn name(&self) -> String {
        let from = self.request.from.as_ref().map(|it| format!(" from {it}"));
        format!(
            "`{}`{}",
            on_one_line(&self.request),
            from.unwrap_or_default()
        )
    }

    /// In a sentence, how it failed in a rollout as it does in neither version.
    pub fn blame(&self, tallies: &Value) -> Option<String> {
        let mut seen = Seen::failures(tallies, &self.request);
        seen.flags.retain(|it| !self.at_rest.flags.contains(it));
        if seen.flags.is_empty() {
            seen.statuses
                .retain(|it| !self.at_rest.statuses.contains(it));
        }
        (!seen.is_empty()).then(|| format!("{} can get {}.", self.name(), seen.in_words()))
    }
}

/// Whether any request of a burst did.
fn succeeds(tallies: &Value, failures: &Seen, request: &Request) -> bool {
    match request.url.starts_with("http") {
        true => Seen::of(tallies).statuses.len() > failures.statuses.len(),
        false => tallies["apps"].as_object().is_some_and(|it| !it.is_empty()),
    }
}

/// From the scenario's sender, to each Service's first port.
fn to_services(lab: &Lab) -> impl Iterator<Item = Request> {
    let services = lab
        .network
        .mesh()
        .services()
        .filter(|it| it.cluster_ip.is_some());
    services.filter_map(|it| {
        Some(Request::get(format!(
            "http://{}:{}/",
            it.host,
            it.ports.first()?.number
        )))
    })
}
