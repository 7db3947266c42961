//! Finds the secrets of a document that parses.

use std::ops::Range;

use foldhash::HashMap;
use source::{Node, Sources, Value};

use super::{DATA_KEYS, INLINE_KEYS, KEY_FIELDS, KEY_GROUPS, Lines, MARK, Removal};
use super::{is_among, is_blank, loose};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// Anything else in a Secret is data, or data with the wrong indentation.
const PUBLIC_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "type", "immutable"];

pub(super) fn find(root: &Node, sources: &Sources, lines: &Lines) -> Vec<Removal> {
    let mut search = Search {
        sources,
        lines,
        removals: Vec::new(),
        aliases: HashMap::default(),
    };
    search.visit(root, false);
    if !search.aliases.is_empty() {
        search.remove_anchored(root);
    }
    search.removals
}

struct Search<'a> {
    sources: &'a Sources,
    lines: &'a Lines<'a>,
    removals: Vec<Removal>,
    /// The anchors that secret values refer to, and the words for each.
    aliases: HashMap<&'a str, String>,
}

impl Search<'_> {
    fn visit(&mut self, node: &Node, in_key_group: bool) {
        if let Some(text) = node.as_str() {
            return self.visit_string(node, text);
        }
        if in_key_group {
            self.remove_inline(node);
        }
        if is_secret(node) {
            self.remove_secret(node);
        } else if has_kind(node, "SecretList") {
            // The API server leaves the kind out of a list's items.
            let items = node.get("items").map_or(&[][..], Node::items);
            items.iter().for_each(|item| self.remove_secret(item));
        }
        node.items()
            .iter()
            .for_each(|item| self.visit(item, in_key_group));
        for entry in node.entries() {
            let key = entry.key.as_str();
            let in_key_group = in_key_group || is_among(key, KEY_GROUPS);
            if is_among(key, KEY_FIELDS) {
                self.remove_inline(&entry.value);
            }
            self.visit(&entry.value, in_key_group);
        }
    }

    /// A string may hold a file of its own, as in a ConfigMap.
    fn visit_string(&mut self, node: &Node, text: &str) {
        if !loose::is_suspect(text) {
            return;
        }
        let Some(range) = self.bytes(node) else {
            return;
        };
        let written = &self.lines.text[range.clone()];
        if written.starts_with(['"', '\'', '*']) || !written.contains('\n') {
            let line = self.lines.number(range.start);
            self.remove_all(node, &format!("a string with secret values (line {line})"));
        } else {
            self.removals.extend(loose::in_text(self.lines, range));
        }
    }

    fn remove_secret(&mut self, secret: &Node) {
        let metadata = secret.get("metadata");
        let what = match metadata.and_then(|metadata| metadata.get("name")?.as_str()) {
            Some(name) => format!("the values of the Secret {name}"),
            None => "the values of a Secret".to_owned(),
        };
        for entry in secret.entries() {
            if !is_among(&entry.key, PUBLIC_FIELDS) {
                self.remove_all(&entry.value, &what);
            }
        }
        metadata
            .iter()
            .for_each(|node| self.remove_from_metadata(node, &what));
    }

    fn remove_from_metadata(&mut self, node: &Node, what: &str) {
        for entry in node.entries() {
            if entry.key == LAST_APPLIED {
                self.remove_all(
                    &entry.value,
                    &format!("the last-applied-configuration with {what}"),
                );
            } else if is_among(&entry.key, DATA_KEYS) {
                self.remove_all(&entry.value, what);
            } else {
                self.remove_from_metadata(&entry.value, what);
            }
        }
    }

    fn remove_inline(&mut self, source: &Node) {
        for entry in source
            .entries()
            .iter()
            .filter(|entry| is_among(&entry.key, INLINE_KEYS))
        {
            let line = self
                .bytes(&entry.value)
                .map_or(0, |range| self.lines.number(range.start));
            self.remove_all(
                &entry.value,
                &format!("an inline key or password (line {line})"),
            );
        }
    }

    fn remove_all(&mut self, node: &Node, what: &str) {
        for_each_scalar(node, &mut |scalar| {
            let Some(range) = self.bytes(scalar) else {
                return;
            };
            let written = &self.lines.text[range.clone()];
            // A block scalar's own text may start with a `*` too.
            let is_literal = written.contains(char::is_whitespace)
                || scalar.as_str().is_some_and(|text| text.trim() == written);
            match written.strip_prefix('*').filter(|_| !is_literal) {
                Some(anchor) => drop(self.aliases.insert(anchor, what.to_owned())),
                None => self.remove(range, what),
            }
        });
    }

    /// An alias of a scalar has its own place, so the text is found by its anchor.
    fn remove_anchored(&mut self, root: &Node) {
        let mut previous_end = self.bytes(root).map_or(0, |range| range.start);
        for_each_scalar(root, &mut |scalar| {
            let Some(range) = self
                .bytes(scalar)
                .filter(|range| range.start >= previous_end)
            else {
                return;
            };
            let before = &self.lines.text[previous_end..range.start];
            previous_end = range.end;
            let anchors = before.split('&').skip(1);
            let mut names = anchors.filter_map(|rest| rest.split_whitespace().next());
            if let Some(what) = names.find_map(|name| self.aliases.get(name)).cloned() {
                self.remove(range, &what);
            }
        });
    }

    fn remove(&mut self, range: Range<usize>, what: &str) {
        // JSON has to stay JSON.
        let is_quoted = self.lines.text[range.clone()].starts_with('"');
        self.removals.push(Removal {
            range,
            replacement: if is_quoted { "\"REDACTED\"" } else { MARK },
            what: what.to_owned(),
        });
    }

    fn bytes(&self, node: &Node) -> Option<Range<usize>> {
        let location = self.sources.locate(node.span)?;
        let start = self.lines.offset(location.start);
        Some(start..self.lines.offset(location.end).max(start))
    }
}

/// Passes over those with nothing to hide.
fn for_each_scalar(node: &Node, act: &mut dyn FnMut(&Node)) {
    match &node.value {
        Value::Map(entries) => entries
            .iter()
            .for_each(|entry| for_each_scalar(&entry.value, act)),
        Value::List(items) => items.iter().for_each(|item| for_each_scalar(item, act)),
        Value::Null => {}
        Value::Text(text) if is_blank(text) => {}
        _ => act(node),
    }
}

/// A reference to a Secret has its kind too, but neither data nor metadata.
fn is_secret(node: &Node) -> bool {
    let has = |keys| {
        node.entries()
            .iter()
            .any(|entry| is_among(&entry.key, keys))
    };
    has(&["stringData"]) || (has_kind(node, "Secret") && has(&["data", "metadata"]))
}

fn has_kind(node: &Node, kind: &str) -> bool {
    node.entries().iter().any(|entry| {
        is_among(&entry.key, &["kind"])
            && entry
                .value
                .as_str()
                .is_some_and(|own| is_among(own, &[kind]))
    })
}
