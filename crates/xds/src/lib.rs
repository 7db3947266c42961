//! Envoy configuration as a tree with origins. Knows Envoy's messages, but not what they do.

mod node;
mod snapshot;

pub use node::{Message, Node, Origin, Value};
pub use snapshot::{Layer, Snapshot};
