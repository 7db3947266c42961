//! Text to documents: YAML and JSON with spans. Knows nothing of Istio's or Envoy's fields.

mod diagnostic;
mod document;
mod node;
mod span;

pub use diagnostic::{Diagnostic, Level};
pub use document::Document;
pub use node::{Entry, Node, Value};
pub use span::{DocumentId, Location, Position, Span, Spanned};
