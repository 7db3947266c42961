//! What xdslab is compared with, and how it does. `tests/conformance/score.rs` holds these to the truth.

pub const ISTIO: &str = "1.30";
pub const ENVOY: &str = "1.38";
/// How many checks the recordings allow, and how many of them xdslab passes.
pub const RECORDED: usize = 613;
pub const PASSED: usize = 613;
