//! The matches of a list of routes, apart from any proxy, for reasoning about them.

use smol_str::{SmolStr, format_smolstr};
use xds::Node;

use super::{Check, Subject};
use crate::compile::{Compiler, Config, Runtime};
use crate::proxy::Resources;
use crate::trace::{Field, Wanted};
use crate::{Dice, Headers, Request};

const ROUTE_MATCH: &str = "envoy.config.route.v3.RouteMatch";

/// One condition of a match. Two that are equal pass the same requests.
#[derive(Clone, Debug)]
pub struct Demand {
    pub field: Field,
    pub wanted: Wanted,
    pub inverted: bool,
    pub ignore_case: bool,
    /// Of a header or a query parameter.
    pub passes_if_missing: bool,
}

pub struct Matches {
    routes: Vec<Match>,
}

struct Match {
    checks: Vec<Check>,
    /// Names a condition that does not follow from the request alone, or is not modelled.
    unknown: Option<SmolStr>,
}

impl Matches {
    pub fn new(routes: &[Node]) -> Matches {
        let resources = Resources {
            runtime: Runtime::without_regex_limit(),
            ..Resources::default()
        };
        let mut compiled = Vec::new();
        for (index, route) in routes.iter().enumerate() {
            let mut cx = Compiler::new(&resources);
            let mark = cx.mark();
            let checks = Check::compile_match(Config::root(route), &mut cx);
            let has = |field| route.get("match").is_some_and(|it| it.get(field).is_some());
            let is_unknown = has("runtime_fraction")
                || has("dynamic_metadata")
                || !cx.gaps_since(mark).is_empty()
                || !cx.rejections.is_empty();
            let written = || {
                route
                    .get("match")
                    .map(|it| xds::message_to_json(it, ROUTE_MATCH))
            };
            let unknown =
                is_unknown.then(|| format_smolstr!("{index} {}", written().unwrap_or_default()));
            compiled.push(Match { checks, unknown });
        }
        Matches { routes: compiled }
    }

    /// For each route, all that a request must meet.
    pub fn demands(&self) -> Vec<Vec<Demand>> {
        let bare = Request::new("GET", "", "/", Headers::default());
        let subject = subject(&bare);
        let mut all = Vec::new();
        for route in &self.routes {
            let mut demands = Vec::new();
            for condition in route.checks.iter().map(|check| check.explain(&subject)) {
                demands.push(Demand {
                    field: condition.field,
                    wanted: condition.wanted,
                    inverted: condition.inverted,
                    ignore_case: condition.ignore_case,
                    passes_if_missing: condition.met,
                });
            }
            demands.extend(route.unknown.clone().map(|name| Demand {
                field: Field::Other(name),
                wanted: Wanted::Present,
                inverted: false,
                ignore_case: false,
                passes_if_missing: false,
            }));
            all.push(demands);
        }
        all
    }

    pub fn accepts(&self, route: usize, request: &Request) -> bool {
        let route = self.routes.get(route);
        route.is_some_and(|route| subject(request).passes(&route.checks))
    }

    pub fn first(&self, request: &Request) -> Option<usize> {
        let subject = subject(request);
        self.routes
            .iter()
            .position(|route| subject.passes(&route.checks))
    }
}

fn subject(request: &Request) -> Subject<'_> {
    Subject::new(request, Dice::new(0, 0), false)
}
