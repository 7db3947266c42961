//! Proto JSON as a `serde_json::Value`.

use serde_json::Value as Json;

use super::walk::{Block, Scalar, Sink, Slot, walk};
use crate::{Layer, Node, Origin};

pub fn to_json(resource: &Node, layer: Layer) -> Json {
    message_to_json(resource, layer.message())
}

/// As [`to_json`], for an instance of the message with this full name.
pub fn message_to_json(node: &Node, message: &str) -> Json {
    let mut builder = Builder::default();
    walk(node, message, &mut builder);
    builder.root
}

#[derive(Default)]
struct Builder {
    open: Vec<Json>,
    root: Json,
}

impl Builder {
    fn put(&mut self, slot: Slot, value: Json) {
        match (self.open.last_mut(), slot) {
            (Some(Json::Object(fields)), Slot::Field(name)) => {
                fields.insert(name.to_string(), value);
            }
            (Some(Json::Array(items)), _) => items.push(value),
            _ => self.root = value,
        }
    }
}

impl Sink for Builder {
    fn scalar(&mut self, slot: Slot, _: Origin, scalar: Scalar) {
        self.put(slot, scalar.into());
    }

    fn open(&mut self, _: Slot, _: Origin, block: Block) {
        self.open.push(match block {
            Block::Object => Json::Object(serde_json::Map::new()),
            Block::Array => Json::Array(Vec::new()),
        });
    }

    fn close(&mut self, slot: Slot, _: Origin, _: Block) {
        let finished = self.open.pop().unwrap_or_default();
        self.put(slot, finished);
    }
}

impl From<Scalar<'_>> for Json {
    fn from(scalar: Scalar) -> Json {
        match scalar {
            Scalar::Null => Json::Null,
            Scalar::Bool(flag) => flag.into(),
            Scalar::Int(number) => number.into(),
            Scalar::Float(number) => number.into(),
            Scalar::Text(text) => text.into(),
        }
    }
}
