//! What the web page asks of a lab, and the view-models that it gets. Not a stable interface.

mod bars;
mod callers;
mod chain;
mod chance;
mod checklist;
mod checks;
mod config;
mod diff;
mod excerpt;
mod hints;
mod input;
mod mermaid;
mod message;
mod point;
mod proofs;
mod replay;
mod rollout;
mod session;
mod stats;
mod suggestion;
mod table;
mod trial;
mod view;

pub(crate) use chain::route_summary::conditions as route_conditions;
pub use checklist::{CheckRow, Checklist, CoverageView, Wish};
pub use diff::{ChangeView, DiffView};
pub use hints::Hint;
pub use message::{Answer, ConfigSelection, Export, Garbled, Query, Selection, Views};
pub use rollout::{Axis, clock, view::*};
pub use session::Session;
pub use table::{TABLES, table_kind};
pub use trial::Trial;
pub use view::*;
