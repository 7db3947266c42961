//! What istiod would write under each HTTPRoute's and GRPCRoute's `status`.

use source::Span;
use translate::{Condition, ParentStatus, ResourceId};

use super::{Fact, Sheet};
use crate::Lab;

impl Lab {
    /// Each route, then each of its parents, then that parent's `Accepted` and `ResolvedRefs`.
    fn conditions_on(&self, wanted: &dyn Fn(&ResourceId, &ParentStatus) -> bool) -> Vec<Fact> {
        let mut facts = Vec::new();
        let mut say = |depth, span: Span, text| {
            facts.push(Fact {
                depth,
                text,
                lines: self.lines(span),
            })
        };
        for status in self.network.mesh().route_statuses() {
            let parents = status.parents.iter().filter(|it| wanted(&status.route, it));
            for (index, parent) in parents.enumerate() {
                if index == 0 {
                    say(0, status.route.span, format!("Status of {}", status.route));
                }
                say(1, parent.span, format!("On {}", parent.title));
                match &parent.conditions {
                    Ok(conditions) => conditions
                        .iter()
                        .for_each(|it| say(2, it.span, sentence(it))),
                    Err(cause) => say(2, parent.span, format!("istiod writes no status: {cause}")),
                }
            }
        }
        facts
    }
}

impl Sheet<'_> {
    /// Of the route with this name, whose heading has been said.
    pub(super) fn route_status(&mut self, name: Span) {
        let facts = self.lab.conditions_on(&|route, _| route.span == name);
        self.facts.extend(facts.into_iter().skip(1));
    }

    /// Of the routes whose parent is this gateway, or a Service of this pod.
    pub(super) fn conditions(&mut self) {
        let (mesh, pod) = (self.lab.network.mesh(), self.pod);
        let facts = self.lab.conditions_on(&|_, parent| {
            let mut services = parent.services.iter().filter_map(|host| mesh.service(host));
            services.any(|service| service.pods.iter().any(|it| **it == *pod))
        });
        self.facts.extend(facts);
    }
}

fn sentence(
    Condition {
        name,
        holds,
        reason,
        words,
        ..
    }: &Condition,
) -> String {
    match holds {
        true => format!("{name} is True: {words}"),
        false => format!("{name} is False ({reason}): {words}"),
    }
}
