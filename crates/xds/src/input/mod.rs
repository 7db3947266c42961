//! Finds Envoy's resources in a document, in whichever form Envoy, istioctl or a person wrote them.

mod shape;
mod statuses;

use source::{Diagnostic, Level};

use crate::{BOOTSTRAP, Layer, Node, Snapshot, UNKNOWN_FIELD, read};
use shape::{Shape, field};

/// What one document holds.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub snapshot: Snapshot,
    /// The layers of which it claims to list every resource, even if that is none.
    pub whole: Vec<Layer>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `None` if the document is not Envoy's.
pub fn read_document(root: &source::Node) -> Option<Found> {
    let mut found = Found::default();
    match Shape::of(root)? {
        Shape::Bootstrap => found.static_config(root),
        shape => {
            found.take(root, shape);
            found.unpack_dumped_bootstrap();
            found.tolerate(shape == Shape::Dump);
        }
    }
    Some(found)
}

impl Found {
    fn static_config(&mut self, root: &source::Node) {
        let bootstrap = self.read(root, BOOTSTRAP);
        for (layer, discovery) in [
            (Layer::Listener, "dynamic_resources.lds_config"),
            (Layer::Cluster, "dynamic_resources.cds_config"),
        ] {
            if bootstrap.at(discovery).is_none() {
                self.whole.push(layer);
            }
        }
        self.unpack(&bootstrap, &[]);
        self.snapshot.bootstrap = Some(bootstrap);
    }

    /// A dump's other sections repeat the static resources of its bootstrap.
    fn unpack_dumped_bootstrap(&mut self) {
        if let Some(bootstrap) = self.snapshot.bootstrap.clone() {
            self.unpack(&bootstrap, &self.whole.clone());
        }
    }

    fn unpack(&mut self, bootstrap: &Node, except: &[Layer]) {
        for (layer, path) in [
            (Layer::Listener, "static_resources.listeners"),
            (Layer::Cluster, "static_resources.clusters"),
            (Layer::Secret, "static_resources.secrets"),
        ] {
            if !except.contains(&layer) {
                let resources = self.snapshot.layer_mut(layer);
                resources.extend_from_slice(bootstrap.each(path));
            }
        }
    }

    fn take(&mut self, node: &source::Node, shape: Shape) {
        match shape {
            Shape::Bootstrap => self.snapshot.bootstrap = Some(self.read(node, BOOTSTRAP)),
            Shape::Resource(layer) => {
                let resource = self.read(node, layer.message());
                self.snapshot.layer_mut(layer).push(resource);
                // A control plane sends all of these at once, so one that is absent is missing.
                if layer != Layer::Route {
                    self.claim(layer);
                }
            }
            Shape::Status => {
                let assignment = statuses::assignment(node, &mut self.diagnostics);
                self.snapshot.endpoints.push(assignment);
                self.claim(Layer::Endpoint);
            }
            Shape::List => {
                let usual = node.items().iter().find_map(Shape::of);
                for item in node.items() {
                    if let Some(shape) = Shape::of(item).or(usual) {
                        self.take(item, shape);
                    }
                }
            }
            Shape::Dump | Shape::Envelope => self.search(node),
        }
    }

    /// Looks through the wrapping that dumps and discovery responses put around resources.
    fn search(&mut self, node: &source::Node) {
        if let Some(layer) = shape::section(node) {
            self.claim(layer);
        }
        for item in node.items() {
            self.enter(item, None);
        }
        for entry in node.entries() {
            let key = shape::squash(&entry.key);
            if key == "errorstate" {
                let details = field(&entry.value, "details").and_then(source::Node::as_str);
                let details = details.unwrap_or("it gives no reason");
                let message = format!("Envoy refused the last update of this: {details}");
                let found = Diagnostic::new(Level::Warning, "nacked", entry.key_span, message);
                self.diagnostics.push(found);
            } else if key.contains("warming") || key.contains("draining") {
                let message = "what is warming or draining takes no new request, and is left out";
                let found = Diagnostic::new(Level::Info, "not-active", entry.key_span, message);
                self.diagnostics.push(found);
            } else {
                self.enter(&entry.value, Shape::under(&key));
            }
        }
    }

    fn enter(&mut self, node: &source::Node, implied: Option<Shape>) {
        match (Shape::declared(node).or(implied), shape::type_name(node)) {
            (Some(shape), _) => self.take(node, shape),
            (None, Some(other)) => {
                let notice = Diagnostic::not_modelled(node.span, other);
                self.diagnostics.push(notice);
            }
            (None, None) => self.search(node),
        }
    }

    fn claim(&mut self, layer: Layer) {
        if !self.whole.contains(&layer) {
            self.whole.push(layer);
        }
    }

    fn read(&mut self, node: &source::Node, message: &str) -> Node {
        let (tree, diagnostics) = read(node, message);
        self.diagnostics.extend(diagnostics);
        tree
    }

    /// Envoy ignores unknown fields in what it discovers, and has accepted all that it dumps.
    fn tolerate(&mut self, is_dump: bool) {
        let errors = self.diagnostics.iter_mut().filter(|it| it.refused);
        for found in errors.filter(|it| is_dump || it.code == UNKNOWN_FIELD) {
            (found.level, found.refused) = (Level::Warning, false);
        }
    }
}
