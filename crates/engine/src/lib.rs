//! Runs a request through Envoy configuration. Sees xDS only: no Istio kinds, no I/O, no clock.
//!
//! [`Proxy::new`] compiles a snapshot. [`Proxy::handle`] takes one [`Call`], sends what it must to
//! an [`Upstream`], and returns what the client got and why. [`Proxy::update`] changes a running
//! proxy. Times are on the caller's clock.

mod access_log;
mod authorizer;
mod call;
mod cidr;
mod cluster;
mod cohort;
mod compile;
mod dice;
mod headers;
mod http;
mod listener;
mod log;
mod matcher;
mod message;
mod metadata;
mod proxy;
mod rbac;
pub mod regex;
mod registry;
mod route;
mod run;
mod split;
mod stats;
#[cfg(test)]
mod tests;
mod tls;
mod token;
pub mod trace;
mod update;

pub use call::{Address, Answer, Call, Connection, Dispatch, Payload, Reply, Tls, Upstream};
pub use cohort::{Cohort, Cohorts, Kinship};
pub use dice::{Dice, Purpose};
pub use headers::Headers;
pub use log::{Flag, Flags, Handled, Log, Mirrored};
pub use message::{Request, Response};
pub use proxy::{Proxy, Rejection};
pub use route::{Demand, Matches};
pub use stats::Stats;
pub use tls::PeerCheck;
pub use token::verified_token;
pub use trace::{Event, Step};
pub use update::{File, Update};
