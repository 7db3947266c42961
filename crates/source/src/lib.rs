//! Text to documents: YAML and JSON with spans. Knows nothing of Istio's or Envoy's fields.

mod cut;
mod diagnostic;
mod document;
mod embedded;
mod encoding;
mod fix;
mod heirs;
pub mod limits;
mod line_index;
mod node;
mod order;
mod plain;
mod sources;
mod span;
mod suggest;
mod syntax;

pub use diagnostic::{Diagnostic, Level};
pub use document::Document;
pub use encoding::{EncodingError, decode};
pub use fix::{Edit, Fix, TextEdit};
pub use node::{Entry, Node, Value};
pub use order::Order;
pub use plain::{ParseError, parse, position};
pub use sources::Sources;
pub use span::{DocumentId, LineRange, Location, Position, Span, Spanned};
pub use suggest::closest;
