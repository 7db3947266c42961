//! Runs a request through Envoy configuration. Sees xDS only: no Istio kinds, no I/O, no clock.
//!
//! [`Proxy::new`] compiles a snapshot. [`Proxy::handle`] takes one [`Call`], sends what it must to
//! an [`Upstream`], and returns what the client got and why. Times are on the caller's clock.

mod call;
mod dice;
mod log;
mod message;
mod proxy;
pub mod trace;

pub use call::{Address, Answer, Call, Connection, Dispatch, Payload, Reply, Tls, Upstream};
pub use dice::{Dice, Purpose};
pub use log::{Flag, Flags, Handled, Log, Mirrored};
pub use message::{Headers, Request, Response};
pub use proxy::{Proxy, Rejection};
pub use trace::{Event, Step};
