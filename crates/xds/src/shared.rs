//! Tells when a walk over a tree meets a block again, so that it need not look into it twice.

use std::rc::Rc;

use crate::schema::{Shape, Type};
use crate::{Node, Value};

/// A block that may stand in several places, read as one type. Valid while the tree is borrowed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shared {
    address: *const (),
    of: Type,
    shape: Shape,
}

impl Shared {
    pub fn new(node: &Node, of: Type, shape: Shape) -> Option<Shared> {
        let (address, holders) = match &node.value {
            Value::List(items) => (items.as_ptr().cast(), Rc::strong_count(items)),
            Value::Fields(entries) => (entries.as_ptr().cast(), Rc::strong_count(entries)),
            _ => return None,
        };
        (holders > 1).then_some(Shared { address, of, shape })
    }
}
