//! Requests with an `expect`: what one may safely expect, and which rules none of them reaches.

mod chance;
mod coverage;
mod pin;

pub use coverage::{Coverage, Gap};
