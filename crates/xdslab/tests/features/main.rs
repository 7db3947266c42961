//! Each feature through the library, in one binary: linking many is slow.

mod access;
mod bursts;
mod checks;
mod dice;
mod diff;
mod examples;
mod gateway_api;
mod gateways;
mod glance;
mod hops;
mod inbound;
mod istioctl;
mod large;
mod lessons;
mod mtls;
mod order;
mod page;
mod patches;
mod proofs;
mod questions;
mod traffic;
mod typed;

use xdslab::Scenario;
use xdslab::page::{Difference, Query, Selection};

/// What the page asks once a scenario has changed.
fn query(scenario: Scenario, selection: Selection) -> Query {
    Query::Show {
        revision: 1,
        scenario: Box::new(scenario),
        difference: Difference::Other,
        fresh: false,
        selection,
    }
}
