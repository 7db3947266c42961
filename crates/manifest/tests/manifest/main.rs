//! Manifests in, and the resources and messages that a user would see out.

mod editing;
mod entries;
mod policies;
mod reading;
mod routing;
mod security;
mod validation;

use source::Sources;
use xdslab_manifest::{Contents, Library};

#[derive(Default)]
struct Editor {
    sources: Sources,
    library: Library,
}

impl Editor {
    fn load(&mut self, text: &str, keep_last_good: bool) -> Contents {
        self.sources.update(&[text]);
        self.library.load(&self.sources, keep_last_good)
    }

    /// A line for each resource, stale document and diagnostic, which starts with its line number.
    fn show(&mut self, text: &str, keep_last_good: bool) -> Vec<String> {
        let contents = self.load(text, keep_last_good);
        let line = |span| self.sources.locate(span).unwrap().start.line;
        let resources = contents.resources.iter().map(|resource| {
            let meta = &resource.meta;
            format!(
                "{} {} {}/{}",
                line(resource.span),
                resource.kind.name(),
                meta.namespace,
                meta.name.value
            )
        });
        let stale = contents
            .stale
            .iter()
            .map(|id| format!("{} stale", self.sources.lines(*id).unwrap().first));
        let diagnostics = contents
            .diagnostics
            .iter()
            .map(|found| format!("{} {:?}: {}", line(found.span), found.level, found.message));
        resources.chain(stale).chain(diagnostics).collect()
    }
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(Editor::default().show(text, false), expected, "for {text}");
}

/// `spec` starts on line 5.
fn istio(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "apiVersion: networking.istio.io/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n  {}\n",
        spec.replace('\n', "\n  ")
    )
}

/// A VirtualService with one rule, which starts on line 7.
fn with_rule(rule: &str) -> String {
    istio(
        "VirtualService",
        "a",
        &format!("hosts: [a]\nhttp:\n- {}", rule.replace('\n', "\n  ")),
    )
}
