//! Finds what a resource holds that the engine does not act on.

use crate::schema::{Field, MessageType, Shape, Status, TYPE_KEY, Type, name_in_url};
use crate::{Layer, Node, Origin, Step};

/// A field or extension that could change an outcome, and is not simulated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unmodelled {
    /// A field, as in `RouteAction.hedge_policy`, or an extension's full type name.
    pub what: String,
    /// From the resource's root.
    pub path: Vec<Step>,
    /// Resolved through its parents.
    pub origin: Origin,
}

/// Everything unmodelled in a resource, outermost parts only.
pub fn unmodelled(resource: &Node, layer: Layer) -> Vec<Unmodelled> {
    unmodelled_in(resource, layer.message())
}

/// As [`unmodelled`], for an instance of the message with this full name.
pub fn unmodelled_in(node: &Node, message: &str) -> Vec<Unmodelled> {
    unmodelled_besides(node, message, &[])
}

/// As [`unmodelled_in`], without looking into the fields of `node` that are `skipped`.
pub fn unmodelled_besides(node: &Node, message: &str, skipped: &[&str]) -> Vec<Unmodelled> {
    let mut search = Search {
        skipped,
        ..Search::default()
    };
    search.value(node, Type::named(message), Origin::Parent);
    search.found
}

#[derive(Default)]
struct Search<'a> {
    skipped: &'a [&'a str],
    path: Vec<Step>,
    found: Vec<Unmodelled>,
}

impl Search<'_> {
    fn value(&mut self, node: &Node, of: Type, enclosing: Origin) {
        let origin = node.origin.or(enclosing);
        match of {
            Type::Message(id) => self.message(node, id.get(), origin),
            Type::Any => self.extension(node, origin),
            _ => {}
        }
    }

    fn extension(&mut self, node: &Node, origin: Origin) {
        let Some(mut named) = node.get(TYPE_KEY) else {
            return;
        };
        // A TypedStruct's content stays untyped, so it passes only if it changes nothing.
        let untyped = url_in(named).ends_with(".TypedStruct");
        if untyped {
            named = node.get("type_url").unwrap_or(named);
        }
        match MessageType::at_url(url_in(named)) {
            Some(message) if message.status == Status::Inert => {}
            Some(message) if message.status == Status::Modelled && !untyped => {
                self.message(node, message, origin);
            }
            _ => self.report(name_in_url(url_in(named)).into(), named.origin.or(origin)),
        }
    }

    fn message(&mut self, node: &Node, message: &MessageType, origin: Origin) {
        for (name, child) in node.fields().iter().filter(|(name, _)| name != TYPE_KEY) {
            if self.path.is_empty() && self.skipped.contains(&name.as_str()) {
                continue;
            }
            let origin = child.origin.or(origin);
            self.path.push(Step::Field(name.clone()));
            match message.field(name) {
                Some((_, field)) if field.status == Status::Modelled => {
                    self.field(child, field, origin);
                }
                Some((_, field)) if field.status == Status::Inert || field.is_unset_by(child) => {}
                _ => self.report(format!("{}.{name}", message.name), origin),
            }
            self.path.pop();
        }
    }

    fn field(&mut self, node: &Node, field: &Field, origin: Origin) {
        let mut below = |step, child| {
            self.path.push(step);
            self.value(child, field.of, origin);
            self.path.pop();
        };
        match field.shape {
            Shape::List => {
                for (index, item) in node.items().iter().enumerate() {
                    below(Step::Index(index), item);
                }
            }
            Shape::Map => {
                for (key, entry) in node.fields() {
                    below(Step::Field(key.clone()), entry);
                }
            }
            Shape::Single | Shape::Wrapped => self.value(node, field.of, origin),
        }
    }

    fn report(&mut self, what: String, origin: Origin) {
        let path = self.path.clone();
        self.found.push(Unmodelled { what, path, origin });
    }
}

fn url_in(node: &Node) -> &str {
    node.as_text().map_or("", |url| url)
}
