//! One parsed document.

use std::rc::Rc;

use smol_str::SmolStr;

use crate::content::Content;
use crate::{Diagnostic, DocumentId, Node};

/// It says nothing of where it stands in the files, so it outlives edits around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub id: DocumentId,
    /// `None` if the document is broken.
    pub root: Option<Node>,
    pub diagnostics: Vec<Diagnostic>,
    /// The `-n` of the `kubectl` command that the document is fed to. It may be a `$VARIABLE`.
    pub default_namespace: Option<SmolStr>,
    pub(crate) content: Rc<Content>,
}
