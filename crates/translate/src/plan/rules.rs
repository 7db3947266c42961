//! Which of a VirtualService's `http` rules become routes, for one proxy and port.

use manifest::{HttpMatch, HttpRoute, StringMatch};
use smol_str::{SmolStr, format_smolstr};
use source::Span;

use crate::mesh::span_of;
use crate::scope::routing::{MESH_GATEWAY, Routing, Rule, full_gateway};
use crate::{Fate, Outcome, Part, Pod, Reason, ResourceId};

/// A rule makes one route for each entry of its `match`.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub rule: &'a HttpRoute,
    pub condition: Option<&'a HttpMatch>,
}

/// Whom routes are chosen for.
#[derive(Clone, Copy)]
pub(super) struct Audience<'a> {
    pub proxy: &'a Pod,
    /// `mesh` for a sidecar, else a Gateway's `namespace/name`.
    pub gateway: &'a str,
    pub port: u16,
}

/// A fate that has yet to learn its virtual host.
pub(super) struct Verdict {
    pub fate: Fate,
    /// How many routes come before it.
    pub position: usize,
}

#[derive(Default)]
pub(super) struct Selection<'a> {
    pub routes: Vec<Route<'a>>,
    pub verdicts: Vec<Verdict>,
    /// Once set, the reason why all that follows is left out.
    closed: Option<Reason>,
}

pub(super) fn select<'a>(routing: &'a Routing, audience: Audience) -> Selection<'a> {
    let mut selection = Selection::default();
    for rule in &routing.http {
        selection.add_rule(rule, &routing.id, audience);
    }
    selection
}

/// Every rule is left out for the same reason.
pub(super) fn reject_all(routing: &Routing, reason: &Reason, position: usize) -> Vec<Verdict> {
    let outcome = || Outcome::LeftOut(reason.clone());
    let verdicts =
        (routing.http.iter()).map(|rule| on_rule(rule, &routing.id, position, outcome()));
    verdicts.collect()
}

impl<'a> Selection<'a> {
    fn add_rule(&mut self, rule: &'a Rule, root: &ResourceId, audience: Audience) {
        let position = self.routes.len();
        let mut dropped = Vec::new();
        let whole = self.closed.clone().or_else(|| rule.dropped.clone());
        // A rule that delegates makes no route itself: its delegate's rules follow it.
        if whole.is_none() && rule.spec.delegate.is_none() {
            dropped = self.add_matches(rule, root, audience);
        }
        let outcome = match (whole, dropped.first()) {
            (Some(reason), _) => Outcome::LeftOut(reason),
            (_, Some(first)) if self.routes.len() == position => first.fate.outcome.clone(),
            _ => Outcome::Applied,
        };
        if outcome != Outcome::Applied {
            dropped.clear();
        }
        self.verdicts.push(on_rule(rule, root, position, outcome));
        self.verdicts.append(&mut dropped);
    }

    /// Returns the verdicts on the matches that make no route.
    fn add_matches(
        &mut self,
        rule: &'a Rule,
        root: &ResourceId,
        audience: Audience,
    ) -> Vec<Verdict> {
        if rule.spec.matches.is_empty() {
            self.add_route(rule, None);
        }
        let mut dropped = Vec::new();
        for (index, condition) in rule.spec.matches.iter().enumerate() {
            let elsewhere = || meant_elsewhere(condition, &root.namespace, audience);
            let Some(reason) = self.closed.clone().or_else(elsewhere) else {
                self.add_route(rule, Some(condition));
                continue;
            };
            let part = Part::Match {
                rule: rule.index,
                index,
            };
            let fate = fate(rule, root, part, condition.span, Outcome::LeftOut(reason));
            let position = self.routes.len();
            dropped.push(Verdict { fate, position });
        }
        dropped
    }

    fn add_route(&mut self, rule: &'a Rule, condition: Option<&'a HttpMatch>) {
        self.routes.push(Route {
            rule: &rule.spec,
            condition,
        });
        if condition.is_none_or(catches_all) {
            self.closed = Some(Reason::AfterCatchAll {
                rule: rule.spec.span,
                label: rule_label(rule.index, &rule.spec),
            });
        }
    }
}

fn on_rule(rule: &Rule, root: &ResourceId, position: usize, outcome: Outcome) -> Verdict {
    let (index, name) = (rule.index, rule.spec.name.as_deref().cloned());
    let fate = fate(
        rule,
        root,
        Part::Rule { index, name },
        rule.spec.span,
        outcome,
    );
    Verdict { fate, position }
}

fn fate(rule: &Rule, root: &ResourceId, part: Part, span: Span, outcome: Outcome) -> Fate {
    rule.delegate
        .as_ref()
        .unwrap_or(root)
        .fate_of(part, span, outcome)
}

/// How a sentence refers to a rule: `rule "api"`, or `rule 2`.
pub(crate) fn rule_label(index: usize, rule: &HttpRoute) -> SmolStr {
    match rule.name.as_deref() {
        Some(name) => format_smolstr!("rule \"{name}\""),
        None => format_smolstr!("rule {}", index + 1),
    }
}

/// Conditions on the port and the sender never reach Envoy: istiod settles them for each proxy.
fn meant_elsewhere(condition: &HttpMatch, home: &str, audience: Audience) -> Option<Reason> {
    let Audience {
        proxy,
        gateway,
        port,
    } = audience;
    let wanted_port = condition.port.as_ref().filter(|wanted| wanted.value != 0);
    if let Some(other) = wanted_port.filter(|wanted| wanted.value != u32::from(port)) {
        let condition = other.span;
        return Some(Reason::OtherPort { condition });
    }
    // Naming gateways makes istiod ignore the source's labels and namespace.
    if let Some(gateways) = span_of(&condition.gateways) {
        let mut names = condition.gateways.iter();
        let listed = names.any(|name| full_gateway(name, home) == gateway);
        return (!listed).then_some(match gateway {
            MESH_GATEWAY => Reason::OnlyGateways { gateways },
            _ => Reason::OtherGateways { gateways },
        });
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
    condition.uri.as_deref().is_none_or(any_path)
        && condition.headers.is_empty()
        && condition.without_headers.is_empty()
        && condition.query_params.is_empty()
        && condition.method.is_none()
        && condition.authority.is_none()
        && condition.scheme.is_none()
}
