//! The resources that never became part of the mesh.

use foldhash::HashMap;
use source::{Diagnostic, Node, Span};

use crate::Lab;
use crate::describe::Fact;

impl Lab {
    /// Those that a cluster would refuse, that a later one replaces, or whose kind is not modelled.
    pub(super) fn refused(&self) -> Vec<Fact> {
        let mut by_document = HashMap::<_, Vec<_>>::default();
        for found in &self.input.contents.diagnostics {
            let all = by_document.entry(found.span.document).or_default();
            all.push(found);
        }
        let mut facts = Vec::new();
        let mut say = |depth, span: Span, text| {
            let lines = self.lines(span);
            facts.push(Fact { depth, text, lines });
        };
        for document in self.input.sources.documents() {
            let Some(all) = by_document.get(&document.id) else {
                continue;
            };
            for node in document.root().into_iter().flat_map(resources) {
                let kind = node.entry("kind").map(source::Entry::span);
                let mut told = false;
                for found in all.iter().filter(|it| node.span.contains(it.span)) {
                    let verdict = match found.code {
                        _ if found.refused => "refused",
                        "duplicate-resource" => "replaced",
                        Diagnostic::NOT_MODELLED if kind == Some(found.span) => "not modelled",
                        _ => continue,
                    };
                    if !std::mem::replace(&mut told, true) {
                        let home = document.default_namespace.as_deref().unwrap_or("default");
                        let span = kind.unwrap_or(node.span);
                        say(0, span, format!("{}: {verdict}", title(node, home)));
                    }
                    say(1, found.span, format!("Why: {}", found.message));
                }
            }
        }
        facts
    }
}

/// The members of a list, or else the document itself.
fn resources(root: &Node) -> &[Node] {
    match root.get("items").unwrap_or(root).items() {
        [] => std::slice::from_ref(root),
        items => items,
    }
}

fn title(node: &Node, home: &str) -> String {
    let meta = |key| node.get("metadata")?.get(key)?.as_str();
    let kind = node.get("kind").and_then(Node::as_str);
    let kind = kind.unwrap_or("A document");
    match meta("name") {
        Some(name) => format!("{kind} {}/{name}", meta("namespace").unwrap_or(home)),
        None => kind.to_owned(),
    }
}
