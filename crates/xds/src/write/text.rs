//! Proto JSON as indented text, with no value built in between.

use serde_json::Value as Json;

use super::walk::{Block, Scalar, Sink, Slot, walk};
use crate::{Layer, Node, Origin};

/// The text that pretty-printing [`to_json`](crate::to_json) would give, made faster.
pub fn to_json_text(resource: &Node, layer: Layer) -> String {
    message_to_text(resource, layer.message())
}

pub(super) fn message_to_text(node: &Node, message: &str) -> String {
    let mut printer = Printer::default();
    walk(node, message, &mut printer);
    printer.text
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn begin(&mut self, slot: Slot) {
        if self.depth > 0 {
            separate(&mut self.text);
            self.new_line();
        }
        push_key(&mut self.text, slot);
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.depth));
    }
}

impl Sink for Printer {
    fn scalar(&mut self, slot: Slot, _: Origin, scalar: Scalar) {
        self.begin(slot);
        push_scalar(&mut self.text, scalar);
    }

    fn open(&mut self, slot: Slot, _: Origin, block: Block) {
        self.begin(slot);
        self.text.push(brackets(block).0);
        self.depth += 1;
    }

    fn close(&mut self, _: Slot, _: Origin, block: Block) {
        self.depth -= 1;
        if !just_opened(&self.text) {
            self.new_line();
        }
        self.text.push(brackets(block).1);
    }
}

pub(super) fn brackets(block: Block) -> (char, char) {
    match block {
        Block::Object => ('{', '}'),
        Block::Array => ('[', ']'),
    }
}

fn just_opened(text: &str) -> bool {
    text.ends_with(['{', '['])
}

/// Readies `text` for a value that follows it.
pub(super) fn separate(text: &mut String) {
    if !just_opened(text) {
        text.push(',');
    }
}

pub(super) fn push_key(text: &mut String, slot: Slot) {
    if let Slot::Field(name) = slot {
        push_scalar(text, Scalar::Text(name));
        text.push_str(": ");
    }
}

pub(super) fn push_scalar(text: &mut String, scalar: Scalar) {
    let needs_escape = |byte| matches!(byte, ..b' ' | b'"' | b'\\');
    match scalar {
        Scalar::Text(plain) if !plain.bytes().any(needs_escape) => text.extend(["\"", plain, "\""]),
        _ => text.push_str(&Json::from(scalar).to_string()),
    }
}
