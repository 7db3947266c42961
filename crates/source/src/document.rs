//! One document, and its tree.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use smol_str::SmolStr;

use crate::content::Content;
use crate::{Diagnostic, DocumentId, Node, syntax};

/// It says nothing of where it stands in the files, so it outlives edits around it.
#[derive(Debug)]
pub struct Document {
    pub id: DocumentId,
    /// The `-n` of the `kubectl` command that the document is fed to. It may be a `$VARIABLE`.
    pub default_namespace: Option<SmolStr>,
    pub(crate) content: Rc<Content>,
    tree: OnceCell<Result<Node, Diagnostic>>,
    is_versioned: OnceCell<bool>,
}

impl Document {
    pub(crate) fn new(id: DocumentId, content: Rc<Content>) -> Document {
        Document {
            id,
            default_namespace: content.namespace.clone(),
            content,
            tree: OnceCell::new(),
            is_versioned: OnceCell::new(),
        }
    }

    /// Parsed when first asked for, and kept.
    pub fn tree(&self) -> &Result<Node, Diagnostic> {
        self.tree.get_or_init(|| self.parse())
    }

    /// `None` if the document is broken.
    pub fn root(&self) -> Option<&Node> {
        self.tree().as_ref().ok()
    }

    /// As [`Self::tree`], but a manifest's is not kept: it is five times the size of its text, and
    /// seldom needed again once it is a resource.
    pub fn tree_in_passing(&self) -> Cow<'_, Result<Node, Diagnostic>> {
        if let Some(kept) = self.tree.get() {
            return Cow::Borrowed(kept);
        }
        let tree = self.parse();
        match self.is_versioned.get_or_init(|| has_version(&tree)) {
            true => Cow::Owned(tree),
            false => Cow::Borrowed(self.tree.get_or_init(|| tree)),
        }
    }

    /// Whether it has an `apiVersion`, as a manifest does.
    pub fn is_versioned(&self) -> bool {
        *self.is_versioned.get_or_init(|| has_version(self.tree()))
    }

    fn parse(&self) -> Result<Node, Diagnostic> {
        syntax::parse_pasted(&self.content.text, self.id)
    }
}

fn has_version(tree: &Result<Node, Diagnostic>) -> bool {
    tree.as_ref().is_ok_and(|it| it.get("apiVersion").is_some())
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (self.id, &self.content) == (other.id, &other.content)
    }
}

#[cfg(test)]
mod tests {
    use crate::Sources;

    #[test]
    fn only_a_manifest_read_in_passing_lets_its_tree_go() {
        let mut sources = Sources::default();
        sources.update(&["apiVersion: v1\n---\nclusters: []\n---\na: [\n"]);
        let read = |it: &std::rc::Rc<super::Document>| {
            let passing = it.tree_in_passing().into_owned();
            let facts = (it.is_versioned(), it.tree.get().is_some());
            assert_eq!(&passing, it.tree());
            facts
        };
        let facts = Vec::from_iter(sources.documents().iter().map(read));
        assert_eq!(facts, [(true, false), (false, true), (false, true)]);
    }
}
