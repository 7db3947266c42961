//! Attaches one route to each of its parents, and says how that went.

use manifest::Resource;
use manifest::gateway_api::{ParentRef, or};
use smol_str::SmolStr;
use source::{Diagnostic, Level, Span};

use super::attach::Applicant;
use super::merge::Tables;
use super::rules::Lowering;
use super::{Cluster, Fault};
use crate::ResourceId;
use crate::mesh::identify;

/// What istiod would write under an HTTPRoute's or GRPCRoute's `status`.
#[derive(Clone, Debug)]
pub struct RouteStatus {
    pub route: ResourceId,
    pub parents: Vec<ParentStatus>,
    /// The text for which istiod drops all its rules.
    pub(super) fatal: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct ParentStatus {
    /// As in `Gateway default/edge`.
    pub title: String,
    pub span: Span,
    /// The hosts of the parent Service, or of a Gateway's Services.
    pub services: Vec<SmolStr>,
    /// `Accepted` and `ResolvedRefs`, or why istiod writes neither.
    pub conditions: Result<[Condition; 2], String>,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub name: &'static str,
    pub holds: bool,
    /// The Gateway API's word for why.
    pub reason: &'static str,
    pub words: String,
    pub span: Span,
}

impl Condition {
    fn new(name: &'static str, parent: Span, outcome: Result<String, Fault>) -> Self {
        match outcome {
            Ok(words) => Condition {
                name,
                holds: true,
                reason: name,
                words,
                span: parent,
            },
            Err(Fault {
                reason,
                span,
                cause,
            }) => Condition {
                name,
                holds: false,
                reason,
                words: cause,
                span,
            },
        }
    }
}

/// `None` for what is no route.
pub(super) fn settle<'a>(
    resource: &'a Resource,
    cluster: &Cluster,
    tables: &mut Tables<'a>,
    found: &mut Vec<Diagnostic>,
) -> Option<RouteStatus> {
    let route = &resource.kind.route()?;
    let applicant = Applicant {
        resource,
        route,
        cluster,
    };
    let mut status = RouteStatus {
        route: identify(resource),
        parents: Vec::new(),
        fatal: None,
    };
    let mut problems = Problems(Vec::new());
    if route.parents.is_empty() {
        problems.add(
            Level::Warning,
            "no-parent",
            status.route.span,
            "this route does nothing, since it has no `parentRefs`".into(),
        );
    }
    for parent in route.parents {
        let (title, span) = (title(parent, &resource.meta.namespace), parent.span);
        let mut services = Vec::new();
        let conditions = applicant.attach(parent).map(|attachment| {
            services = attachment.services;
            let lowered = Lowering::of(resource, cluster, parent.target().1 == "Gateway");
            status.fatal = status.fatal.or(lowered.fatal);
            problems.of_rules(&lowered);
            let accepted = attachment.bound.map(|(words, bindings)| {
                for binding in bindings {
                    tables.add(resource, parent, binding, &lowered.rules);
                }
                words
            });
            if let Err(fault) = &accepted {
                let message = format!("{title} does not accept this route: {}", fault.cause);
                problems.add(Level::Error, fault.reason, fault.span, message);
            }
            let resolved = lowered.faults.last().cloned().map_or(
                Ok("every backend's Service is found (istiod does not check its port)".into()),
                Err,
            );
            [
                Condition::new("Accepted", span, accepted),
                Condition::new("ResolvedRefs", span, resolved),
            ]
        });
        if let Err(cause) = &conditions {
            problems.add(
                Level::Warning,
                "no-parent",
                span,
                format!("this parent is ignored: {cause}"),
            );
        }
        status.parents.push(ParentStatus {
            title,
            span,
            services,
            conditions,
        });
    }
    found.append(&mut problems.0);
    Some(status)
}

fn title(parent: &ParentRef, home: &str) -> String {
    format!(
        "{} {}/{}",
        parent.target().1,
        or(&parent.namespace, home),
        parent.name.value
    )
}

/// Those of one route, each once however many parents meet it.
struct Problems(Vec<Diagnostic>);

impl Problems {
    fn add(&mut self, level: Level, code: &'static str, span: Span, message: String) {
        let problem = Diagnostic::new(level, code, span, message);
        if !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }

    fn of_rules(&mut self, lowered: &Lowering) {
        for fault in lowered.faults.iter().chain(&lowered.unnoticed) {
            self.add(Level::Error, fault.reason, fault.span, fault.cause.clone());
        }
    }
}
