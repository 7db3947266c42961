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
    match scalar {
        Scalar::Text(plain) if !needs_escaping(plain.as_bytes()) => {
            text.push('"');
            text.push_str(plain);
            text.push('"');
        }
        Scalar::Bool(flag) => text.push_str(if flag { "true" } else { "false" }),
        Scalar::Int(number) => text.push_str(&number.to_smolstr()),
        _ => text.push_str(&Json::from(scalar).to_string()),
    }
}

/// Most texts are too short for a vectorised loop, so their bytes are tested eight at a time.
fn needs_escaping(text: &[u8]) -> bool {
    let in_each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let has_less = |word: u64, byte| word.wrapping_sub(in_each(byte)) & !word & in_each(0x80) != 0;
    let in_word = |bytes: &[u8; 8]| {
        let word = u64::from_ne_bytes(*bytes);
        has_less(word, b' ')
            | has_less(word ^ in_each(b'"'), 1)
            | has_less(word ^ in_each(b'\\'), 1)
    };
    match text.last_chunk() {
        Some(last) => in_word(last) || text.as_chunks().0.iter().any(in_word),
        None => text
            .iter()
            .any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_character_at_any_place_is_written_as_serde_writes_it() {
        for character in ('\0'..='\u{ff}').chain(['\u{2028}', '😀']) {
            for (before, after) in (0..18).flat_map(|before| [0, 1, 8].map(|it| (before, it))) {
                let text = format!("{}{character}{}", "a".repeat(before), " ".repeat(after));
                let mut written = String::new();
                push_scalar(&mut written, Scalar::Text(&text));
                assert_eq!(written, Json::from(text).to_string());
            }
        }
    }
}
