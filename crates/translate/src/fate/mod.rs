//! What became of each thing written, on one proxy.

mod reason;
mod wording;

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use smol_str::SmolStr;
use source::Span;

pub use reason::Reason;

/// A rule has one fate for each virtual host that it stands in, or would have stood in.
#[derive(Clone, Debug, PartialEq)]
pub struct Fate {
    pub resource: ResourceId,
    pub part: Part,
    /// The text of the part, or the resource's name.
    pub span: Span,
    pub place: Option<Place>,
    pub outcome: Outcome,
}

/// Displays as `VirtualService default/reviews`. Copies share it, as each of its parts has a fate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceId(pub(crate) Rc<Naming>);

#[derive(Debug, PartialEq, Eq)]
pub struct Naming {
    pub kind: &'static str,
    pub namespace: SmolStr,
    pub name: SmolStr,
    /// Where its name is written.
    pub span: Span,
    /// For the Gateway API: the name of the Gateway or VirtualService that istiod makes from it.
    pub lowered_as: Option<SmolStr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// One of a VirtualService's hosts, in full.
    Host(SmolStr),
    /// An `http` rule, counted from 0.
    Rule {
        index: usize,
        name: Option<SmolStr>,
    },
    /// An entry of `match` that was left out of a rule that is otherwise applied.
    Match {
        rule: usize,
        index: usize,
    },
    /// A `tls` or `tcp` rule, counted from 0.
    TlsRule(usize),
    TcpRule(usize),
    /// A rule of an AuthorizationPolicy, counted from 0. It has a fate for HTTP and one for TCP.
    AccessRule(usize),
    /// A Gateway's server, counted from 0.
    Server {
        index: usize,
        pod_port: u16,
    },
    /// A port of a Service or ServiceEntry.
    Port(u16),
    Subset(SmolStr),
    /// A `trafficPolicy`, or a setting in one.
    Policy,
    /// One of an EnvoyFilter's `configPatches`, counted from 0.
    Patch(usize),
}

/// Where a rule stands in the generated routes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub route_config: SmolStr,
    pub virtual_host: SmolStr,
    /// How many of the virtual host's routes come before it.
    pub position: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Applied,
    /// It adds to this older resource for the same host.
    Merged(ResourceId),
    LeftOut(Reason),
}

impl Deref for ResourceId {
    type Target = Naming;

    fn deref(&self) -> &Naming {
        &self.0
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

impl ResourceId {
    /// The name that istiod puts into xDS.
    pub(crate) fn istio_name(&self) -> &SmolStr {
        self.lowered_as.as_ref().unwrap_or(&self.name)
    }

    pub(crate) fn fate(&self, outcome: Outcome) -> Fate {
        self.fate_of(Part::Whole, self.span, outcome)
    }

    pub(crate) fn fate_of(&self, part: Part, span: Span, outcome: Outcome) -> Fate {
        Fate {
            resource: self.clone(),
            part,
            span,
            place: None,
            outcome,
        }
    }
}
