//! Decides what is written, in which order and how it is spelt. Sinks only lay it out.

use std::ptr;
use std::time::Duration;

use smol_str::SmolStr;

use crate::schema::{Field, MessageType, Shape, TYPE_KEY, Type};
use crate::shared::Shared;
use crate::{Message, Node, Origin, Value};

/// Told by its address, so that no field that a user wrote can pass for it.
static CONTENT_KEY: &str = "@content";

/// An `Any` that is written with the fields of `content`, which it does not copy. Only for walking.
pub(super) fn packed(content: &Node, type_url: SmolStr) -> Message {
    (Message::new().set(TYPE_KEY, type_url)).set(CONTENT_KEY, content.clone())
}

/// Where a value stands in what holds it.
#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Root,
    Field(&'a SmolStr),
    Index(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Block {
    Object,
    Array,
}

#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Always finite.
    Float(f64),
    Text(&'a str),
}

pub(super) trait Sink {
    fn scalar(&mut self, slot: Slot, origin: Origin, scalar: Scalar);
    fn open(&mut self, slot: Slot, origin: Origin, block: Block);
    fn close(&mut self, slot: Slot, origin: Origin, block: Block);

    /// Comes before a block that others share. Returns whether the sink has written it from memory.
    fn repeat(&mut self, _: Slot, _: Shared) -> bool {
        false
    }

    /// Comes after a shared block that was not repeated.
    fn remember(&mut self, _: Shared) {}
}

/// Walks an instance of the message with this full name.
pub(super) fn walk(node: &Node, message: &str, sink: &mut dyn Sink) {
    let mut walker = Walker {
        sink,
        pending: Vec::new(),
    };
    walker.value(
        Slot::Root,
        node,
        Type::named(message),
        Shape::Single,
        Origin::Parent,
    );
}

struct Walker<'a> {
    sink: &'a mut dyn Sink,
    /// The fields still to write, of all open messages, with the next one last.
    pending: Vec<Pending<'a>>,
}

struct Pending<'a> {
    rank: usize,
    entry: &'a (SmolStr, Node),
    field: Option<&'static Field>,
}

impl<'a> Walker<'a> {
    fn value(&mut self, slot: Slot, node: &'a Node, of: Type, shape: Shape, enclosing: Origin) {
        let shared = Shared::new(node, of, shape);
        if !shared.is_some_and(|it| self.sink.repeat(slot, it)) {
            self.spell(slot, node, of, shape, enclosing);
            shared.into_iter().for_each(|it| self.sink.remember(it));
        }
    }

    /// What does not fit its type is written as it stands, so that nothing vanishes.
    fn spell(&mut self, slot: Slot, node: &'a Node, of: Type, shape: Shape, enclosing: Origin) {
        let origin = node.origin.or(enclosing);
        let mut write = |scalar: Scalar| self.sink.scalar(slot, origin, scalar);
        match &node.value {
            Value::Null => write(Scalar::Null),
            Value::Bool(flag) => write(Scalar::Bool(*flag)),
            Value::Int(number) if matches!(of, Type::Int64 | Type::Uint64) => {
                write(Scalar::Text(&number.to_string()));
            }
            Value::Int(number) => write(Scalar::Int(*number)),
            Value::Float(number) => write(float(*number)),
            Value::Text(text) => write(Scalar::Text(text)),
            Value::Duration(duration) => write(Scalar::Text(&seconds(*duration))),
            Value::List(items) => {
                self.sink.open(slot, origin, Block::Array);
                for (index, item) in items.iter().enumerate() {
                    self.value(Slot::Index(index), item, of, Shape::Single, origin);
                }
                self.sink.close(slot, origin, Block::Array);
            }
            Value::Fields(entries) => {
                self.sink.open(slot, origin, Block::Object);
                match (shape, of.message_of(node)) {
                    (Shape::Map, _) => self.map(entries, of, origin),
                    (_, Some(message)) => self.message(entries, message, origin),
                    (_, None) => self.map(entries, Type::Json, origin),
                }
                self.sink.close(slot, origin, Block::Object);
            }
        }
    }

    fn map(&mut self, entries: &'a [(SmolStr, Node)], of: Type, origin: Origin) {
        for (key, node) in entries {
            self.value(Slot::Field(key), node, of, Shape::Single, origin);
        }
    }

    fn message(
        &mut self,
        entries: &'a [(SmolStr, Node)],
        message: &'static MessageType,
        origin: Origin,
    ) {
        let base = self.pending.len();
        let (own, content) = match entries {
            [_, (key, content)] if ptr::eq(key.as_str(), CONTENT_KEY) => {
                (&entries[..1], content.fields())
            }
            _ => (entries, &[][..]),
        };
        for entry in (own.iter()).chain(content.iter().filter(|it| it.0 != TYPE_KEY)) {
            let (rank, field) = match message.field(&entry.0) {
                Some((_, field)) if field.is_unset_by(&entry.1) => continue,
                Some((rank, field)) => (rank + 1, Some(field)),
                None if entry.0 == TYPE_KEY => (0, None),
                None => (usize::MAX, None),
            };
            let place = base + self.pending[base..].partition_point(|later| later.rank > rank);
            self.pending.insert(place, Pending { rank, entry, field });
        }
        while self.pending.len() > base
            && let Some(Pending { entry, field, .. }) = self.pending.pop()
        {
            let (of, shape) =
                field.map_or((Type::Json, Shape::Single), |field| (field.of, field.shape));
            self.value(Slot::Field(&entry.0), &entry.1, of, shape, origin);
        }
    }
}

fn float(number: f64) -> Scalar<'static> {
    const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
    match number {
        f64::INFINITY => Scalar::Text("Infinity"),
        f64::NEG_INFINITY => Scalar::Text("-Infinity"),
        _ if number.is_nan() => Scalar::Text("NaN"),
        _ if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT => Scalar::Int(number as i64),
        _ => Scalar::Float(number),
    }
}

/// Protobuf prints 0, 3, 6 or 9 decimals.
fn seconds(duration: Duration) -> String {
    let whole = duration.as_secs();
    match duration.subsec_nanos() {
        0 => format!("{whole}s"),
        nanos if nanos % 1_000_000 == 0 => format!("{whole}.{:03}s", nanos / 1_000_000),
        nanos if nanos % 1_000 == 0 => format!("{whole}.{:06}s", nanos / 1_000),
        nanos => format!("{whole}.{nanos:09}s"),
    }
}
