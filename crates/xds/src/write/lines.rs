//! Proto JSON line by line, for a view that folds blocks and links them to their causes.

use super::text::{brackets, push_key, push_scalar, separate};
use super::walk::{Block, Scalar, Sink, Slot, walk};
use crate::{Layer, Node, Origin, Step};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JsonLine {
    pub depth: usize,
    /// Without indentation, and with its trailing comma.
    pub text: String,
    /// Resolved through its parents.
    pub origin: Origin,
    /// From the resource's root. A closing line has the path of the line that it closes.
    pub path: Vec<Step>,
    /// The index of the line that closes this one's block; its own, if it opens none.
    pub end: usize,
}

pub fn json_lines(resource: &Node, layer: Layer) -> Vec<JsonLine> {
    let mut lister = Lister::default();
    walk(resource, layer.message(), &mut lister);
    lister.lines
}

#[derive(Default)]
struct Lister {
    lines: Vec<JsonLine>,
    /// The lines whose blocks are still open.
    open: Vec<usize>,
}

impl Lister {
    /// Starts a value's line, and returns its text for the caller to finish.
    fn begin(&mut self, slot: Slot, origin: Origin) -> &mut String {
        if let Some(previous) = self.lines.last_mut() {
            separate(&mut previous.text);
        }
        let parent = self.open.last().map(|&line| &self.lines[line]);
        let mut path = parent.map_or_else(Vec::new, |parent| parent.path.clone());
        match slot {
            Slot::Root => {}
            Slot::Field(name) => path.push(Step::Field(name.clone())),
            Slot::Index(index) => path.push(Step::Index(index)),
        }
        let text = self.add(path, origin);
        push_key(text, slot);
        text
    }

    fn add(&mut self, path: Vec<Step>, origin: Origin) -> &mut String {
        let end = self.lines.len();
        self.lines.push(JsonLine {
            depth: path.len(),
            text: String::new(),
            origin,
            path,
            end,
        });
        &mut self.lines[end].text
    }
}

impl Sink for Lister {
    fn scalar(&mut self, slot: Slot, origin: Origin, scalar: Scalar) {
        push_scalar(self.begin(slot, origin), scalar);
    }

    fn open(&mut self, slot: Slot, origin: Origin, block: Block) {
        self.begin(slot, origin).push(brackets(block).0);
        self.open.push(self.lines.len() - 1);
    }

    fn close(&mut self, _: Slot, origin: Origin, block: Block) {
        let Some(start) = self.open.pop() else { return };
        let end = self.lines.len();
        let opening = &mut self.lines[start];
        if start + 1 == end {
            opening.text.push(brackets(block).1);
        } else {
            opening.end = end;
            let path = opening.path.clone();
            self.add(path, origin).push(brackets(block).1);
        }
    }
}
