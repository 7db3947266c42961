//! Proto JSON as indented text, with no value built in between.

use serde_json::Value as Json;
use smol_str::ToSmolStr;

use super::walk::{Block, Scalar, Sink, Slot, walk};
use crate::{Layer, Node, Origin};

/// The text that pretty-printing [`to_json`](crate::to_json) would give, made faster.
pub fn to_json_text(resource: &Node, layer: Layer) -> String {
    message_to_text(resource, layer.message())
}

pub(super) fn message_to_text(node: &Node, message: &str) -> String {
    let mut text = String::new();
    stream(node, message, &mut |piece| text.push_str(piece));
    text
}

/// Hands the text over in pieces, so that it never has to be held whole.
pub(super) fn stream(node: &Node, message: &str, out: &mut dyn FnMut(&str)) {
    let mut printer = Printer {
        text: String::new(),
        depth: 0,
        is_empty: true,
        out,
    };
    walk(node, message, &mut printer);
    (printer.out)(&printer.text);
}

/// The bytes after which a piece is handed over.
const PIECE: usize = 64 << 10;

struct Printer<'a> {
    text: String,
    depth: usize,
    /// The open block has nothing in it yet.
    is_empty: bool,
    out: &'a mut dyn FnMut(&str),
}

impl Printer<'_> {
    fn begin(&mut self, slot: Slot) {
        if self.depth > 0 {
            if !self.is_empty {
                self.text.push(',');
            }
            self.new_line();
        }
        self.is_empty = false;
        push_key(&mut self.text, slot);
    }

    fn new_line(&mut self) {
        const BREAK: &str = "\n                                                ";
        if self.text.len() > PIECE {
            (self.out)(&self.text);
            self.text.clear();
        }
        let length = 1 + 2 * self.depth;
        self.text.push_str(&BREAK[..length.min(BREAK.len())]);
        (BREAK.len()..length).for_each(|_| self.text.push(' '));
    }
}

impl Sink for Printer<'_> {
    fn scalar(&mut self, slot: Slot, _: Origin, scalar: Scalar) {
        self.begin(slot);
        push_scalar(&mut self.text, scalar);
    }

    fn open(&mut self, slot: Slot, _: Origin, block: Block) {
        self.begin(slot);
        self.text.push(brackets(block).0);
        (self.depth, self.is_empty) = (self.depth + 1, true);
    }

    fn close(&mut self, _: Slot, _: Origin, block: Block) {
        self.depth -= 1;
        if !std::mem::take(&mut self.is_empty) {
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

/// Readies `text` for a value that follows it.
pub(super) fn separate(text: &mut String) {
    if !text.ends_with(['{', '[']) {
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
    // Without a way out in the middle, the loop is vectorised.
    let escapes = |any, byte: u8| any | (byte < b' ') | (byte == b'"') | (byte == b'\\');
    match scalar {
        Scalar::Text(plain) if !plain.bytes().fold(false, escapes) => {
            text.push('"');
            text.push_str(plain);
            text.push('"');
        }
        Scalar::Bool(flag) => text.push_str(if flag { "true" } else { "false" }),
        Scalar::Int(number) => text.push_str(&number.to_smolstr()),
        _ => text.push_str(&Json::from(scalar).to_string()),
    }
}
