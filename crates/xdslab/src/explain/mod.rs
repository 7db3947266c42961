//! Puts outcomes into words, for the page and the command alike. It decides nothing: every reason
//! comes from the stage that acted on it. Not a stable interface.

mod access;
mod actions;
mod atlas;
mod attempts;
mod balancing;
pub(crate) mod causes;
mod caveats;
mod conditions;
mod connection;
mod credentials;
mod culprit;
mod dead_ends;
pub(crate) mod ends;
pub(crate) mod filter_chains;
mod gateway;
mod in_flight;
mod link;
mod omissions;
mod remarks;
mod routing;
mod sentence;
mod stages;
mod story;
mod titles;
mod tls_faults;
mod verdict;
pub(crate) mod words;

pub use crate::share::markdown_report;
pub(crate) use actions::flag_words;
pub(crate) use atlas::{Atlas, address_of};
pub use link::{Layer, Lines, Link, NodeId};
pub(crate) use routing::route_title;
pub use story::{Diagnosis, Hop, Mark, Row, Side, Stage, Story};
pub(crate) use verdict::status;
pub use words::{percentage, thousands};
