//! Places within a resource.

use smol_str::SmolStr;

/// One step down from a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A field's name or a map's key.
    Field(SmolStr),
    Index(usize),
}
