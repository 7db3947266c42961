//! Which of a VirtualService's `http` rules become routes, for one proxy and port.

use manifest::{HttpMatch, HttpRoute, StringMatch};
use smol_str::{SmolStr, format_smolstr};
use source::Span;

use crate::scope::{Routing, only_gateways};
use crate::{Outcome, Part, Pod, Reason};

/// A rule makes one route for each entry of its `match`.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub rule: &'a HttpRoute,
    pub condition: Option<&'a HttpMatch>,
}

/// A fate that has yet to learn its virtual host.
pub(super) struct Verdict {
    pub part: Part,
    pub span: Span,
    /// How many routes come before it.
    pub position: usize,
    pub outcome: Outcome,
}

#[derive(Default)]
pub(super) struct Selection<'a> {
    pub routes: Vec<Route<'a>>,
    pub verdicts: Vec<Verdict>,
    /// Once set, the reason why all that follows is left out.
    closed: Option<Reason>,
}

pub(super) fn select<'a>(routing: &Routing<'a>, proxy: &Pod, port: u16) -> Selection<'a> {
    let mut selection = Selection::default();
    for (index, rule) in routing.spec.http.iter().enumerate() {
        selection.add_rule(index, rule, proxy, port);
    }
    selection
}

/// Every rule is left out for the same reason.
pub(super) fn reject_all(routing: &Routing, reason: &Reason, position: usize) -> Vec<Verdict> {
    let rules = routing.spec.http.iter().enumerate();
    let outcome = || Outcome::LeftOut(reason.clone());
    let verdicts = rules.map(|(index, rule)| on_rule(index, rule, position, outcome()));
    verdicts.collect()
}

impl<'a> Selection<'a> {
    fn add_rule(&mut self, index: usize, rule: &'a HttpRoute, proxy: &Pod, port: u16) {
        let position = self.routes.len();
        let unconditional = rule.matches.is_empty().then_some(None);
        let conditions = rule.matches.iter().map(Some).chain(unconditional);
        let delegated = rule
            .delegate
            .as_ref()
            .map(|to| Reason::DelegateNotModelled { delegate: to.span });
        let mut dropped = Vec::new();
        for (entry, condition) in conditions.enumerate() {
            let elsewhere = || condition.and_then(|one| meant_elsewhere(one, proxy, port));
            match self.closed.clone().or_else(elsewhere).or(delegated.clone()) {
                Some(reason) => dropped.push(Verdict {
                    part: Part::Match {
                        rule: index,
                        index: entry,
                    },
                    span: condition.map_or(rule.span, |one| one.span),
                    position: self.routes.len(),
                    outcome: Outcome::LeftOut(reason),
                }),
                None => self.add_route(index, Route { rule, condition }),
            }
        }
        let outcome = match dropped.first() {
            Some(first) if self.routes.len() == position => first.outcome.clone(),
            _ => Outcome::Applied,
        };
        if outcome != Outcome::Applied {
            dropped.clear();
        }
        self.verdicts.push(on_rule(index, rule, position, outcome));
        self.verdicts.append(&mut dropped);
    }

    fn add_route(&mut self, index: usize, route: Route<'a>) {
        self.routes.push(route);
        if route.condition.is_none_or(catches_all) {
            self.closed = Some(Reason::AfterCatchAll {
                rule: route.rule.span,
                label: rule_label(index, route.rule),
            });
        }
    }
}

fn on_rule(index: usize, rule: &HttpRoute, position: usize, outcome: Outcome) -> Verdict {
    let name = rule.name.as_deref().cloned();
    Verdict {
        part: Part::Rule { index, name },
        span: rule.span,
        position,
        outcome,
    }
}

/// How a sentence refers to a rule: `rule "api"`, or `rule 2`.
pub(crate) fn rule_label(index: usize, rule: &HttpRoute) -> SmolStr {
    match rule.name.as_deref() {
        Some(name) => format_smolstr!("rule \"{name}\""),
        None => format_smolstr!("rule {}", index + 1),
    }
}

/// Conditions on the port and the sender never reach Envoy: istiod settles them for each proxy.
fn meant_elsewhere(condition: &HttpMatch, proxy: &Pod, port: u16) -> Option<Reason> {
    let wanted_port = condition.port.as_ref().filter(|wanted| wanted.value != 0);
    if let Some(other) = wanted_port.filter(|wanted| wanted.value != u32::from(port)) {
        let condition = other.span;
        return Some(Reason::OtherPort { condition });
    }
    // Naming gateways makes istiod ignore the source's labels and namespace.
    if !condition.gateways.is_empty() {
        return only_gateways(&condition.gateways);
    }
    let label = (condition.source_labels.iter())
        .find(|label| proxy.labels.text(&label.key) != Some(&label.value))
        .map(|label| label.span);
    let namespace = (condition.source_namespace.as_ref())
        .filter(|wanted| !wanted.is_empty() && wanted.value != proxy.namespace)
        .map(|wanted| wanted.span);
    let condition = label.or(namespace)?;
    Some(Reason::OtherSource { condition })
}

/// Whether istiod sees that every request meets the condition. It knows only a few spellings.
pub(crate) fn catches_all(condition: &HttpMatch) -> bool {
    let any_path = |uri: &StringMatch| match (&uri.exact, &uri.prefix, &uri.regex) {
        (_, Some(prefix), _) => prefix.value == "/",
        (_, _, Some(regex)) => regex.value == ".*",
        (exact, ..) => exact.is_none(),
    };
    condition.uri.as_ref().is_none_or(any_path)
        && condition.headers.is_empty()
        && condition.without_headers.is_empty()
        && condition.query_params.is_empty()
        && condition.method.is_none()
        && condition.authority.is_none()
        && condition.scheme.is_none()
}
