//! Proto JSON as indented text, with no value built in between.

use std::ops::Range;

use foldhash::HashMap;
use serde_json::Value as Json;
use smol_str::ToSmolStr;

use super::walk::{Block, Scalar, Sink, Slot, walk};
use crate::shared::Shared;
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
        starts: Vec::new(),
        closed: None,
        written: HashMap::default(),
        out,
    };
    walk(node, message, &mut printer);
    (printer.out)(&printer.text);
}

/// The bytes after which a piece is handed over.
const PIECE: usize = 192 << 10;

struct Printer<'a> {
    text: String,
    depth: usize,
    /// The open block has nothing in it yet.
    is_empty: bool,
    /// Where the open blocks start in `text`, but for those that an earlier piece opened.
    starts: Vec<usize>,
    /// Where the block that has just closed starts, likewise.
    closed: Option<usize>,
    /// Where `text` has each shared block, by its depth. Most of a large dump is such repeats.
    written: HashMap<(Shared, usize), Range<usize>>,
    out: &'a mut dyn FnMut(&str),
}

impl Printer<'_> {
    fn hand_over_if_full(&mut self) {
        if self.text.len() > PIECE {
            (self.out)(&self.text);
            self.text.clear();
            self.starts.clear();
            self.written.clear();
        }
    }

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
        self.hand_over_if_full();
        self.begin(slot);
        self.starts.push(self.text.len());
        self.text.push(brackets(block).0);
        (self.depth, self.is_empty) = (self.depth + 1, true);
    }

    fn close(&mut self, _: Slot, _: Origin, block: Block) {
        self.depth -= 1;
        if !std::mem::take(&mut self.is_empty) {
            self.new_line();
        }
        self.text.push(brackets(block).1);
        self.closed = self.starts.pop();
    }

    fn repeat(&mut self, slot: Slot, shared: Shared) -> bool {
        self.hand_over_if_full();
        let Some(earlier) = self.written.get(&(shared, self.depth)).cloned() else {
            return false;
        };
        self.begin(slot);
        self.text.extend_from_within(earlier);
        true
    }

    fn remember(&mut self, shared: Shared) {
        if let Some(start) = self.closed {
            let place = start..self.text.len();
            self.written.insert((shared, self.depth), place);
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Message;

    #[test]
    fn shared_blocks_are_written_alike_at_any_depth_and_across_pieces() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut blocks = vec![
            Node::from(Message::new()),
            Node::list(["x".repeat(PIECE / 100)]),
        ];
        for _ in 0..22 {
            let [a, b] =
                [(); 2].map(|()| blocks[random.usize(blocks.len() / 2..blocks.len())].clone());
            blocks.push(match random.bool() {
                true => Node::list([a, b]),
                false => Message::new().set("a", a).set("b", b).into(),
            });
        }
        let tree = Node::list(blocks.iter().cycle().take(100).cloned());
        let mut pieces = Vec::new();
        stream(&tree, "", &mut |piece| pieces.push(piece.to_owned()));
        assert!(pieces.len() > 10, "{}", pieces.len());
        assert!(pieces.concat() == format!("{:#}", crate::message_to_json(&tree, "")));
    }

    #[test]
    fn a_block_that_two_types_share_is_written_as_each() {
        let shared = Node::from(Message::new().set("name", ""));
        let route = Message::new().set("unknown", shared.clone());
        let host = Message::new()
            .set_all("routes", [shared])
            .set("unknown", route);
        let table = Message::new().set_all("virtual_hosts", [host]).into();
        let expected = format!("{:#}", crate::to_json(&table, Layer::Route));
        assert!(expected.contains("{}") && expected.contains(r#""name": """#));
        assert_eq!(to_json_text(&table, Layer::Route), expected);
    }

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
