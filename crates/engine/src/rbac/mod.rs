//! Role-based access control, as the HTTP filter and the network filter share it.

mod reasons;
mod rule;

use smol_str::{SmolStr, format_smolstr};
use source::Order;
use xds::Origin;

pub(crate) use rule::Attributes;
use rule::Rule;

use crate::Event;
use crate::compile::{Compiler, Config, Gap};
use crate::run::Run;
use crate::trace::{Access, Condition, PolicyAction, TriedPolicy};

/// After a prefix, the key of the note that names the shadow rule that matched.
pub(crate) const SHADOW_MATCH: &str = "shadow_effective_policy_id";

const POLICY: &str = "envoy.config.rbac.v3.Policy";

/// What a filter sees. A network filter has no request to look into.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sees {
    Requests,
    Connections,
}

impl Sees {
    fn filter(self) -> &'static str {
        match self {
            Sees::Requests => "envoy.filters.http.rbac",
            Sees::Connections => "envoy.filters.network.rbac",
        }
    }

    fn message(self) -> &'static str {
        match self {
            Sees::Requests => "envoy.extensions.filters.http.rbac.v3.RBAC",
            Sees::Connections => "envoy.extensions.filters.network.rbac.v3.RBAC",
        }
    }
}

pub(crate) struct Denial {
    /// As Envoy logs it.
    pub details: SmolStr,
    pub origin: Origin,
}

#[derive(Default)]
pub(crate) struct Rbac {
    enforced: Option<Policies>,
    shadow: Option<Policies>,
    /// The filter and the key under which the shadow rule that matched is noted.
    note: (&'static str, SmolStr),
    gaps: Vec<Gap>,
}

impl Rbac {
    pub fn compile(config: Config<'_>, sees: Sees, cx: &mut Compiler<'_>) -> Rbac {
        let compile = |field, cx: &mut Compiler<'_>| {
            let rules = config.child(field)?;
            Some(Policies::compile(rules, sees, cx))
        };
        let mark = cx.mark();
        let shadow = compile("shadow_rules", cx);
        // Shadow rules decide nothing, so their gaps leave the outcome certain.
        cx.gaps_since(mark);
        cx.gaps_in(config, sees.message(), &["rules", "shadow_rules"]);
        Rbac {
            enforced: compile("rules", cx),
            shadow,
            note: (
                sees.filter(),
                format_smolstr!("{}{SHADOW_MATCH}", config.word("shadow_rules_stat_prefix")),
            ),
            gaps: cx.gaps_since(mark),
        }
    }

    pub fn check(&self, attributes: &Attributes<'_>, run: &mut Run<'_>) -> Result<(), Denial> {
        run.pass(&self.gaps);
        if let Some(shadow) = &self.shadow {
            shadow.decide(attributes, true, run);
            if let Some(matched) = shadow.by_name.iter().find(|it| it.applies(attributes)) {
                let (filter, key) = &self.note;
                run.metadata.set(filter, key, matched.name.as_str().into());
            }
        }
        let enforced = self.enforced.as_ref();
        let denial = enforced.and_then(|policies| policies.decide(attributes, false, run));
        denial.map_or(Ok(()), Err)
    }
}

struct Policy {
    name: SmolStr,
    origin: Origin,
    permission: Rule,
    principal: Rule,
}

impl Policy {
    fn applies(&self, seen: &Attributes<'_>) -> bool {
        self.permission.holds(seen) && self.principal.holds(seen)
    }

    fn conditions(&self, seen: &Attributes<'_>) -> Vec<Condition> {
        let (applies, mut found) = (self.applies(seen), Vec::new());
        for half in [&self.principal, &self.permission] {
            if half.holds(seen) == applies {
                half.explain(seen, false, &mut found);
            }
        }
        found
    }
}

struct Policies {
    origin: Origin,
    action: PolicyAction,
    /// Envoy tries them in the order of their names.
    by_name: Vec<Policy>,
}

impl Policies {
    fn compile(config: Config<'_>, sees: Sees, cx: &mut Compiler<'_>) -> Policies {
        let written = config.child("policies").into_iter();
        let policy = |(name, policy): (&SmolStr, Config<'_>)| {
            cx.gaps_in(policy, POLICY, &[]);
            Policy {
                name: name.clone(),
                origin: policy.origin,
                permission: Rule::Any(Rule::list(policy, "permissions", sees, cx)),
                principal: Rule::Any(Rule::list(policy, "principals", sees, cx)),
            }
        };
        let mut by_name: Vec<_> = written.flat_map(Config::entries).map(policy).collect();
        by_name.order_by(|a, b| a.name.cmp(&b.name));
        Policies {
            origin: config.origin,
            action: match config.word("action") {
                "DENY" => PolicyAction::Deny,
                "LOG" => PolicyAction::Log,
                _ => PolicyAction::Allow,
            },
            by_name,
        }
    }

    fn decide(&self, seen: &Attributes<'_>, shadow: bool, run: &mut Run<'_>) -> Option<Denial> {
        let place = self.by_name.iter().position(|it| it.applies(seen));
        let matched = place.and_then(|place| self.by_name.get(place));
        let denied = match self.action {
            PolicyAction::Allow => matched.is_none(),
            PolicyAction::Deny => matched.is_some(),
            PolicyAction::Log => false,
        };
        let origin = matched.map_or(self.origin, |policy| policy.origin);
        run.note(origin, || {
            let count = place.map_or(self.by_name.len(), |place| place + 1);
            let tried = self.by_name.iter().take(count).map(|policy| TriedPolicy {
                name: policy.name.clone(),
                origin: policy.origin,
                permission: policy.permission.holds(seen),
                principal: policy.principal.holds(seen),
                asks_identity: policy.principal.asks_identity(),
                conditions: policy.conditions(seen),
            });
            Event::Access(Access {
                action: self.action,
                shadow,
                denied,
                matched: matched.map(|policy| policy.name.clone()),
                tried: tried.collect(),
                peer: seen.peer().cloned(),
                on_connection: seen.request.is_none(),
            })
        });
        denied.then(|| {
            let name = matched.map_or("none", |policy| &policy.name);
            let name = name.replace(|letter: char| letter.is_ascii_whitespace(), "_");
            let details = format_smolstr!("rbac_access_denied_matched_policy[{name}]");
            Denial { details, origin }
        })
    }
}
