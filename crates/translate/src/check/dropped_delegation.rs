//! A delegate is missing or hidden, or its rule conflicts with the one that delegates to it.
//! A cluster accepts both resources, and istiod drops the rule with only a line in its log.

use source::{Diagnostic, Level};

use crate::Mesh;
use crate::plan::rule_label;
use crate::scope::routing::Delegates;

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    let delegates = Delegates::new(mesh);
    for root in mesh.virtual_services() {
        for rule in delegates.expand(root.spec, &root.id.namespace) {
            let Some(reason) = &rule.dropped else {
                continue;
            };
            let label = rule_label(rule.index, &rule.spec);
            let (span, message) = match &rule.spec.delegate {
                Some(delegate) => (delegate.span, format!("{label} gets no traffic: {reason}")),
                None => (
                    rule.spec.span,
                    format!("{label} gets no traffic from {}: {reason}", root.id),
                ),
            };
            found.push(Diagnostic::new(
                Level::Warning,
                "dropped-delegation",
                span,
                message,
            ));
        }
    }
}
