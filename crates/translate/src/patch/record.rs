//! What each patch did to one proxy's configuration.

use std::fmt;

use manifest::{ApplyTo, PatchOperation};
use smol_str::SmolStr;
use source::Span;
use xds::{Node, Snapshot};

use crate::ResourceId;

/// How many of the values that a condition met are named.
pub(super) const MOST_FOUND: usize = 12;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Patching {
    /// The patches of the EnvoyFilters that select the proxy, in istiod's order.
    pub records: Vec<PatchRecord>,
    /// Empty if there are no patches.
    pub unpatched: Snapshot,
    /// The patch at which they had changed too much. Then none is applied.
    pub overrun: Option<Span>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PatchRecord {
    pub resource: ResourceId,
    /// Its place in `configPatches`, from 0.
    pub index: usize,
    pub span: Span,
    pub kind: ApplyTo,
    pub operation: PatchOperation,
    pub edits: Vec<Edit>,
    /// Set if there are no edits.
    pub miss: Option<Miss>,
}

/// One thing that a patch added, removed or changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit {
    /// As in `route configuration 80 › virtual host web:80`.
    pub place: String,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

/// Why a patch changed nothing. Displays as a clause.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Miss {
    /// The condition that got furthest before it failed, or else the text that is responsible.
    pub span: Span,
    pub why: String,
    /// What the condition met instead of what it wants.
    pub found: Vec<SmolStr>,
    /// How far the patch got, to tell which of several proxies came closest.
    pub progress: u8,
}

impl fmt::Display for Miss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.why)?;
        for (index, value) in self.found.iter().enumerate() {
            match index {
                0 => write!(out, "; found `{value}`")?,
                MOST_FOUND => return out.write_str(" and more"),
                _ => write!(out, ", `{value}`")?,
            }
        }
        Ok(())
    }
}
