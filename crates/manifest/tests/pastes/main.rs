//! Pastes in, and the resources, messages and fixes that a user would get out.

mod forms;
mod mistakes;
mod properties;

use source::{Diagnostic, Node, Sources, Value};
use xdslab_manifest::{Contents, Library};

const RULE: &str = "\
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: shop
spec:
  host: shop
  subsets:
  - name: old
    labels:
      version: v1
";

const ROUTES: &str = "\
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: shop
spec:
  hosts:
  - shop
  http:
  - match:
    - headers:
        x-new:
          exact: \"yes\"
    route:
    - destination:
        host: shop
        subset: old
      weight: 100
";

fn clean() -> String {
    format!("{RULE}---\n{ROUTES}")
}

fn margin(text: &str, margin: &str) -> String {
    text.lines()
        .map(|line| format!("{margin}{line}\n"))
        .collect()
}

struct Paste {
    text: String,
    sources: Sources,
    contents: Contents,
}

impl Paste {
    fn new(text: &str) -> Paste {
        let mut sources = Sources::default();
        sources.update(&[text]);
        let contents = Library::default().load(&sources, false);
        let text = text.to_owned();
        Paste {
            text,
            sources,
            contents,
        }
    }

    fn line(&self, found: &Diagnostic) -> u32 {
        self.sources.locate(found.span).unwrap().start.line
    }

    fn messages(&self) -> Vec<String> {
        let all = self.contents.diagnostics.iter();
        all.map(|it| format!("{} {}", self.line(it), it.message))
            .collect()
    }

    fn fixed(&self, found: &Diagnostic) -> Option<String> {
        let edit = self.sources.edit(found.fix.as_ref()?, &[&self.text])?;
        edit.apply(&self.text)
    }

    /// Every key and scalar, after checking that its place in the text as typed holds just that.
    fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        let roots = self.sources.documents().iter().flat_map(|it| it.root());
        roots.for_each(|root| self.collect(root, &mut words));
        words
    }

    fn collect(&self, node: &Node, words: &mut Vec<String>) {
        let typed = |span| {
            let at = self.sources.locate(span).unwrap();
            let line = self.text.lines().nth(at.start.line as usize - 1).unwrap();
            let line = line.trim_start_matches('\u{FEFF}').chars();
            let word = line
                .take(at.end.column as usize - 1)
                .skip(at.start.column as usize - 1);
            word.filter(|it| *it != '"').collect::<String>()
        };
        if let Value::Text(text) = &node.value {
            assert_eq!(typed(node.span), *text, "in\n{}", self.text);
            words.push(text.to_string());
        }
        for entry in node.entries() {
            assert_eq!(typed(entry.key_span), entry.key, "in\n{}", self.text);
            words.push(entry.key.to_string());
            self.collect(&entry.value, words);
        }
        node.items()
            .iter()
            .for_each(|item| self.collect(item, words));
    }

    fn reads_as_clean(&self) -> bool {
        self.contents.diagnostics.is_empty()
            && self.contents.resources.len() == 2
            && self.words() == Paste::new(&clean()).words()
    }
}
