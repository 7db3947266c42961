//! One fate for each `tls` and `tcp` rule, although it is judged on every port of every host.

use foldhash::HashMap;
use manifest::Text;
use source::Span;

use super::forward;
use crate::scope::{Routing, Scope};
use crate::{Fate, Outcome, Part, Reason, host};

#[derive(Default)]
pub(super) struct Verdicts(HashMap<Span, Outcome>);

impl Verdicts {
    pub fn leave_out(&mut self, rule: Span, reason: Reason) {
        self.record(rule, Outcome::LeftOut(reason));
    }

    /// Being applied anywhere counts most, and being for another port least.
    pub fn record(&mut self, rule: Span, outcome: Outcome) {
        let is_weak =
            |known: &Outcome| matches!(known, Outcome::LeftOut(reason) if is_other_port(reason));
        if outcome == Outcome::Applied || self.0.get(&rule).is_none_or(is_weak) {
            self.0.insert(rule, outcome);
        }
    }

    pub fn into_fates(mut self, scope: &Scope, routings: &[&Routing]) -> Vec<Fate> {
        let mut fates = Vec::new();
        for routing in routings {
            let tls = routing
                .spec
                .tls
                .iter()
                .enumerate()
                .map(|(at, it)| (Part::TlsRule(at), it.span));
            let tcp = routing
                .spec
                .tcp
                .iter()
                .enumerate()
                .map(|(at, it)| (Part::TcpRule(at), it.span));
            for (part, span) in tls.chain(tcp) {
                let untried = || Outcome::LeftOut(never_tried(scope, routing, &part));
                let outcome = self.0.remove(&span).unwrap_or_else(untried);
                fates.push(routing.id.fate_of(part, span, outcome));
            }
        }
        fates
    }
}

pub(super) fn is_other_port(reason: &Reason) -> bool {
    matches!(reason, Reason::OtherPort { .. })
}

fn never_tried(scope: &Scope, routing: &Routing, part: &Part) -> Reason {
    let is_known =
        |name: &&Text| host::patterns(name).any(|it| forward::find(scope, &it).is_some());
    match (routing.hosts.iter().find(is_known), part) {
        (Some(host), Part::TlsRule(_)) => Reason::NoTlsPort { host: host.span },
        (Some(host), _) => Reason::NoTcpPort { host: host.span },
        (None, _) => Reason::NoService {
            host: routing.hosts.first().map_or(routing.id.span, |it| it.span),
        },
    }
}
