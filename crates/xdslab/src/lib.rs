//! Istio YAML to Envoy configuration to request outcomes. Does no I/O: callers bring the text.

mod scenario;

pub use scenario::{Behaviour, File, Request, Scenario, ScenarioError};

/// The name of the file that holds what was assumed. It comes after the scenario's own files.
pub const ASSUMED_FILE: &str = "assumed";
