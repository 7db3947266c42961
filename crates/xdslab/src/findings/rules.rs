//! Leads from a generated route back to the rule that it is written as.

use foldhash::HashMap;
use source::Span;
use translate::{Fate, Outcome, Part, ResourceId};

use crate::Lab;
use crate::reach::Site;

/// By the span that its routes have: a rule's resource, its index in that, and its name.
pub(crate) struct Rules(HashMap<Span, (ResourceId, usize, Option<smol_str::SmolStr>)>);

#[derive(Clone)]
pub(super) struct Rule {
    /// The same for all the routes of one rule.
    pub id: (Span, usize),
    pub span: Span,
    /// Its name if that is written, or else all of it.
    pub mark: Span,
    /// The item of its `match` that the route is for.
    pub condition: Option<Span>,
    /// `None` in Envoy's own configuration, and for what an EnvoyFilter adds.
    pub resource: Option<ResourceId>,
    /// As in `rule "api"`, or `rule 2`.
    pub label: String,
}

impl Rules {
    pub fn new(fates: &[Fate]) -> Rules {
        let mut rules = HashMap::default();
        for fate in fates.iter().filter(|it| it.outcome == Outcome::Applied) {
            if let Part::Rule { index, name } = &fate.part {
                rules.insert(fate.span, (fate.resource.clone(), *index, name.clone()));
            }
        }
        Rules(rules)
    }

    /// `None` for a route that nobody wrote.
    pub(super) fn of(&self, site: &Site, index: usize) -> Option<Rule> {
        let route = site.routes().get(index)?;
        let span = route.origin.span()?;
        let written = self.0.get(&span);
        let (noun, number, name) = match written {
            Some((resource, number, name)) => {
                // istiod names an HTTPRoute's unnamed rules itself.
                let made_up = format!("{}.{}.{number}", resource.namespace, resource.name);
                ("rule", *number, name.as_ref().filter(|it| **it != made_up))
            }
            None => ("route", index, route.text("name")),
        };
        let origin = |field| route.get(field).and_then(|it| it.origin.span());
        Some(Rule {
            id: written.map_or((span, 0), |(resource, ..)| (resource.span, number)),
            span,
            mark: origin("name")
                .filter(|it| span.contains(*it))
                .unwrap_or(span),
            condition: origin("match"),
            resource: written.map(|(resource, ..)| resource.clone()),
            label: match name.filter(|it| !it.is_empty()) {
                Some(name) => format!("{noun} \"{name}\""),
                None => format!("{noun} {}", number + 1),
            },
        })
    }
}

impl Rule {
    /// How a sentence about `other` refers to it.
    pub fn seen_from(&self, other: &Rule, lab: &Lab) -> String {
        let foreign = self
            .resource
            .as_ref()
            .filter(|_| self.resource != other.resource);
        match (foreign, lab.lines(self.span)) {
            (Some(resource), _) => format!("{} of {resource}", self.label),
            (None, Some(lines)) => format!("{} (line {})", self.label, lines.first),
            (None, None) => self.label.clone(),
        }
    }
}
