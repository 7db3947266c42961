//! Text in, and what a user would see of it out.

mod editing;
mod fixes;
mod pastes;
mod syntax;

use xdslab_source::{Location, Node, Sources, Value};

fn load(files: &[&str]) -> Sources {
    let mut sources = Sources::default();
    sources.update(files);
    sources
}

/// One line for each document, as its value or error, and one for each range set aside.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let sources = load(&[text]);
    let mut lines = Vec::new();
    for document in sources.documents() {
        let namespace = document
            .default_namespace
            .as_ref()
            .map_or(String::new(), |name| format!(" -n {name}"));
        let (span, text) = match document.tree() {
            Ok(root) => (root.span, show(root) + &namespace),
            Err(error) => (error.span, error.message.clone()),
        };
        let start = sources.locate(span).unwrap().start;
        lines.push(format!("{}:{} {text}", start.line, start.column));
    }
    lines.extend(
        sources
            .set_aside()
            .iter()
            .map(|range| format!("aside {}-{}", range.first, range.last)),
    );
    assert_eq!(lines, expected, "for {text:?}");
}

fn show(node: &Node) -> String {
    match &node.value {
        Value::Null => "null".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Text(text) => format!("'{}'", text.escape_debug()),
        Value::List(items) => format!(
            "[{}]",
            items.iter().map(show).collect::<Vec<_>>().join(", ")
        ),
        Value::Map(entries) => {
            let pairs: Vec<_> = entries
                .iter()
                .map(|entry| format!("{}: {}", entry.key, show(&entry.value)))
                .collect();
            format!("{{{}}}", pairs.join(", "))
        }
    }
}

fn place(Location { file, start, end }: Location) -> String {
    format!(
        "{file}/{}:{}-{}:{}",
        start.line, start.column, end.line, end.column
    )
}
