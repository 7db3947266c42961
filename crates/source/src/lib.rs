//! Text to documents: YAML and JSON with spans. Knows nothing of Istio's or Envoy's fields.

mod common;
mod content;
mod cut;
mod diagnostic;
mod document;
mod embedded;
mod encoding;
mod fix;
mod heirs;
mod joined;
pub mod limits;
mod line_index;
#[cfg(test)]
mod mutants;
mod node;
mod order;
mod placeholder;
mod plain;
mod same;
mod sources;
mod span;
mod suggest;
mod syntax;

pub use common::{common_prefix, common_suffix, replace_range};
pub use diagnostic::{Diagnostic, Level};
pub use document::Document;
pub use encoding::{EncodingError, decode};
pub use fix::{Edit, Fix, TextEdit};
pub use joined::joined;
pub use node::{Entry, Node, Value};
pub use order::Order;
pub use placeholder::Placeholder;
pub use plain::{ParseError, parse, position};
pub use same::same;
pub use sources::Sources;
pub use span::{DocumentId, LineRange, Location, Position, Span, Spanned};
pub use suggest::closest;

/// What to say of `kubectl describe`'s output, which may or may not parse.
pub const DESCRIBE_OUTPUT: &str =
    "this is the output of `kubectl describe`, which is not a manifest: use `kubectl get -o yaml`";
