//! One document to resources.

mod identify;
mod shape;

use std::rc::Rc;

use source::{Diagnostic, Document, Node, Order, Value};

use crate::schema::check::slips;
use crate::schema::decode::field;
use crate::validate::validate;
use crate::{Kind, Labels, Meta, Resource, Text, fragment, mesh_config};
use identify::identify;
use shape::check_shape;

/// What could be read, and what was wrong. A refused resource is left out.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub resources: Vec<Rc<Resource>>,
    pub diagnostics: Vec<Diagnostic>,
}

messages! {
    open struct Metadata {
        /// It identifies the resource among those of its kind and namespace.
        name: Text = "name",
        /// The resource's namespace. The default is `default`.
        namespace: Option<Text> = "namespace",
        /// Labels, by which other resources select this one.
        labels: Labels = "labels",
        /// Settings for tools.
        annotations: Labels = "annotations",
        /// When the resource was created. The older of two conflicting resources wins.
        creation_time: Option<Text> = "creationTimestamp",
        /// The resources that this one belongs to.
        owners: Vec<crate::OwnerReference> = "ownerReferences",
    }
}

#[cfg(test)]
pub(crate) const METADATA: crate::schema::Type = <Metadata as crate::schema::decode::Decode>::TYPE;

/// The diagnostics include the document's own, such as a syntax error.
pub fn read(document: &Document) -> Loaded {
    let mut loaded = Loaded::default();
    match &*document.tree_in_passing() {
        Err(error) => loaded.diagnostics.push(error.clone()),
        Ok(root) if root.value == Value::Null => {}
        Ok(root) => match fragment::complete(root) {
            Some((whole, notice)) => {
                loaded.diagnostics.push(notice);
                loaded.add(&whole, document);
            }
            None => loaded.add(root, document),
        },
    }
    loaded
}

impl Loaded {
    /// Its resource, if it has just one and nothing was found.
    pub(crate) fn flawless(&self) -> Option<&Rc<Resource>> {
        match (&self.resources[..], &self.diagnostics[..]) {
            ([only], []) => Some(only),
            _ => None,
        }
    }

    fn add(&mut self, node: &Node, document: &Document) {
        if let Some(items) = list_items(node) {
            return items.iter().for_each(|item| self.add(item, document));
        }
        let mut found = Vec::new();
        let resource = read_resource(node, document, &mut found);
        if has_refusal(&found) {
            found = slips::take_the_blame(&mut found);
            // Notices on a resource that is left out would only bury its errors.
            found.retain(|diagnostic| diagnostic.code != Diagnostic::NOT_MODELLED);
        } else {
            self.resources.extend(resource.map(Rc::new));
        }
        found.order_by_key(|diagnostic| diagnostic.span.start);
        self.diagnostics.append(&mut found);
    }
}

pub(crate) fn has_refusal(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.refused)
}

fn read_resource(
    node: &Node,
    document: &Document,
    found: &mut Vec<Diagnostic>,
) -> Option<Resource> {
    let namespace = command_namespace(node, document, found);
    if let Some(text) = mesh_config::find(node) {
        let settings = mesh_config::read(text, document, found)?;
        return Some(decode(
            node,
            Kind::MeshConfig(Box::new(settings)),
            namespace,
        ));
    }
    let (info, kind_span) = identify(node)
        .map_err(|diagnostic| found.push(diagnostic))
        .ok()??;
    check_shape(node, info, kind_span, found);
    if has_refusal(found) {
        return None;
    }
    let resource = decode(node, (info.decode)(node), namespace);

    validate(&resource, found);
    Some(resource)
}

/// The namespace of a resource that names none.
fn command_namespace<'a>(
    node: &Node,
    document: &'a Document,
    found: &mut Vec<Diagnostic>,
) -> &'a str {
    let given = document.default_namespace.as_deref().unwrap_or("default");
    if !given.starts_with('$') {
        return given;
    }
    let name = node
        .get("metadata")
        .filter(|it| it.get("namespace").is_none())
        .and_then(|it| it.get("name"));
    if let Some(name) = name {
        let message = format!(
            "the command leaves the namespace to the variable `{given}`, so this is taken to be in `default`: put the real one in its place"
        );
        found.push(Diagnostic::new(
            source::Level::Warning,
            slips::PLACEHOLDER,
            name.span,
            message,
        ));
    }
    "default"
}

/// The members of a `List`, or of a bare list of resources such as `jq .items` prints.
fn list_items(node: &Node) -> Option<&[Node]> {
    match node.get("kind").and_then(Node::as_str) {
        Some(kind) if kind.ends_with("List") => Some(node.get("items")?.items()),
        _ => node.items().first()?.get("kind").map(|_| node.items()),
    }
}

fn decode(node: &Node, kind: Kind, default_namespace: &str) -> Resource {
    let written: Metadata = field(&node.value, "metadata", node.span);
    let namespace = match written.namespace {
        _ if matches!(kind, Kind::Namespace | Kind::Node | Kind::GatewayClass(_)) => "".into(),
        Some(namespace) if !namespace.is_empty() => namespace.value,
        _ => default_namespace.into(),
    };
    let Metadata {
        span,
        name,
        labels,
        annotations,
        creation_time,
        owners,
        ..
    } = written;
    let meta = Meta {
        span,
        name,
        namespace,
        labels,
        annotations,
        creation_time,
        made_from: None,
        controller: (owners.into_iter())
            .find(|it| it.controller.as_ref().is_some_and(|is| is.value))
            .map(Box::new),
    };
    Resource {
        meta,
        span: node.span,
        kind,
    }
}
