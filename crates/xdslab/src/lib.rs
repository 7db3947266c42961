//! Istio YAML to Envoy configuration to request outcomes. Does no I/O: callers bring the text.
//!
//! ```
//! use xdslab::{Lab, Request, Scenario};
//!
//! let rules = "
//! apiVersion: networking.istio.io/v1
//! kind: VirtualService
//! metadata: {name: reviews}
//! spec:
//!   hosts: [reviews]
//!   http: [{directResponse: {status: 418}}]
//! ";
//! let mut lab = Lab::new();
//! lab.load(&Scenario::of_text("mesh.yaml", rules));
//! assert_eq!(lab.send(&Request::get("http://reviews/"))?.status(), 418);
//! # Ok::<(), xdslab::LabError>(())
//! ```

mod checks;
mod config;
#[doc(hidden)]
pub mod describe;
mod diff;
#[doc(hidden)]
pub mod explain;
mod export;
mod findings;
mod lab;
mod lesson;
mod order;
#[doc(hidden)]
pub mod page;
mod reach;
mod result;
#[doc(hidden)]
pub mod rollout;
mod scenario;
mod share;
mod typed;

pub use checks::{Coverage, Gap};
pub use config::{Filter, ProxyConfig, Row, Section, Selection, Table};
pub use diff::{Change, Diff, Hunk, ResourceChange};
pub use lab::{Burst, Lab, LabError, Level, Problem, UnreadableText, decode};
pub use lesson::StepReport;
pub use order::{SafeOrder, Safety, Stage, safe_order};
pub use result::{Mismatch, Outcome};
pub use scenario::{
    Behaviour, Choice, Delays, File, Istiod, Panel, Point, Prediction, Request, Rollout,
    RolloutStep, Scenario, ScenarioError, Solution, Step, Tab, View,
};
pub use share::{LinkError, Shareable};
pub use typed::{Reading, RequestTextError};

/// The name of the file that holds what was assumed. It comes after the scenario's own files.
pub const ASSUMED_FILE: &str = "assumed";
