//! AuthorizationPolicies as RBAC filters, one for each action.

use manifest::{AccessAction, AuthorizationPolicy, Kind, Resource};
use source::{Order, Span};
use xds::{Message, Node};

use super::Level;
use super::attribute::Home;
use super::provider::Provider;
use super::rule::{self, Rule};
use crate::emit::proto::{any, extension, only};
use crate::mesh::Config;
use crate::{Fate, Mesh, Outcome, Part, Reason};

const ALLOW_NOTE: &str = "istio_dry_run_allow_";
const DRY_RUN: &str = "istio.io/dry-run";
/// Begins the names of CUSTOM rules, and the key under which the one that matched is noted.
pub(super) const CUSTOM_RULE: &str = "istio-ext-authz";
pub(super) const CUSTOM_NOTE: &str = "istio_ext_authz_";

struct Policy<'a> {
    config: Config<'a, AuthorizationPolicy>,
    action: AccessAction,
    dry_run: bool,
    provider: &'a str,
}

pub(super) struct Policies<'a> {
    mesh: &'a Mesh,
    all: Vec<Policy<'a>>,
}

impl<'a> Policies<'a> {
    pub fn new(resources: &[&'a Resource], mesh: &'a Mesh) -> Self {
        let policy = |resource: &&'a Resource| {
            let Kind::AuthorizationPolicy(spec) = &resource.kind else {
                return None;
            };
            let dry_run = resource.meta.annotations.text(DRY_RUN);
            let provider = spec.provider.as_ref().and_then(|it| it.name.as_ref());
            Some(Policy {
                config: Config::new(resource, spec),
                action: (spec.action.as_ref()).map_or(AccessAction::Allow, |it| it.value),
                dry_run: matches!(dry_run, Some("1" | "t" | "T" | "true" | "True" | "TRUE")),
                provider: provider.map_or("", |it| it.as_str()),
            })
        };
        let all = resources.iter().filter_map(policy).collect();
        Policies { mesh, all }
    }

    fn with(&self, action: AccessAction) -> Vec<&Policy<'a>> {
        self.all.iter().filter(|it| it.action == action).collect()
    }

    pub fn has_custom(&self) -> bool {
        !self.with(AccessAction::Custom).is_empty()
    }

    /// The filters with which the proxy decides by itself.
    pub fn local(&self, level: Level, fates: &mut Vec<Fate>) -> Vec<Node> {
        let mut filters = Vec::new();
        for (action, notes) in [
            (AccessAction::Audit, None),
            (AccessAction::Deny, Some("istio_dry_run_deny_")),
            (AccessAction::Allow, Some(ALLOW_NOTE)),
        ] {
            let group = self.with(action);
            let Some(first) = group.first() else { continue };
            let shadow = self.rules(&group, true, level, "", fates);
            // Where there is no dry run, istiod writes the prefix of ALLOW, whatever the action.
            let notes = if shadow.is_some() {
                notes
            } else {
                Some(ALLOW_NOTE)
            };
            let config = config(level)
                .set_some("rules", self.rules(&group, false, level, "", fates))
                .set_some("shadow_rules_stat_prefix", notes)
                .set_some("shadow_rules", shadow);
            filters.push(filter(level, config, first.config.id.span));
        }
        filters
    }

    /// Shadow rules note which requests match, and the next filter asks the provider about those.
    pub fn custom(&self, level: Level, fates: &mut Vec<Fate>) -> Vec<Node> {
        let mut all = self.with(AccessAction::Custom);
        all.order_by(|a, b| a.provider.cmp(b.provider));
        let groups: Vec<_> = all.chunk_by(|a, b| a.provider == b.provider).collect();
        let mut filters = Vec::new();
        for group in &groups {
            let Some(first) = group.first() else { continue };
            let span = first.config.id.span;
            let no_rules = || Node::from(only("action", "DENY"));
            // istiod fails closed on a provider that it cannot use, and on more than one.
            let provider = Provider::find(first.provider, self.mesh).filter(|_| groups.len() == 1);
            let Some(provider) = provider else {
                let suffix = "-deny-due-to-bad-CUSTOM-action";
                let rules = self.rules(group, false, level, suffix, fates);
                let config = config(level).set("rules", rules.unwrap_or_else(no_rules));
                filters.push(filter(level, config, span));
                continue;
            };
            let Some(asker) = provider.filter(level) else {
                continue;
            };
            let noted = self.rules(group, false, level, "", fates);
            // istiod puts the dry-run rules of this action where Envoy enforces them.
            let enforced = self.rules(group, true, level, "", fates);
            let config = config(level)
                .set_some("rules", enforced)
                .set("shadow_rules", noted.unwrap_or_else(no_rules))
                .set("shadow_rules_stat_prefix", CUSTOM_NOTE);
            filters.extend([filter(level, config, span), asker]);
        }
        filters
    }

    /// Those of `group` that are dry runs, or those that are not.
    fn rules(
        &self,
        group: &[&Policy<'a>],
        dry_run: bool,
        level: Level,
        suffix: &str,
        fates: &mut Vec<Fate>,
    ) -> Option<Node> {
        let first = group.iter().find(|it| it.dry_run == dry_run)?;
        let mut named = Vec::new();
        for policy in group.iter().filter(|it| it.dry_run == dry_run) {
            for (index, rule) in policy.rules(level, self.mesh, fates) {
                named.push(((policy.rule_name(index) + suffix).into(), rule));
            }
        }
        let action = match first.action {
            AccessAction::Allow => None,
            AccessAction::Audit => Some("LOG"),
            AccessAction::Deny | AccessAction::Custom => Some("DENY"),
        };
        let named = (!named.is_empty()).then(|| xds::Value::Fields(named.into()));
        let rules = Message::new().set_some("action", action);
        Some((rules.set_some("policies", named)).because(first.config.id.span))
    }
}

impl Policy<'_> {
    fn rule_name(&self, index: usize) -> String {
        let (namespace, name) = (&self.config.id.namespace, &self.config.id.name);
        let name = format!("ns[{namespace}]-policy[{name}]-rule[{index}]");
        match self.action {
            AccessAction::Custom => format!("{CUSTOM_RULE}-{}-{name}", self.provider),
            _ => name,
        }
    }

    fn rules(&self, level: Level, mesh: &Mesh, fates: &mut Vec<Fate>) -> Vec<(usize, Node)> {
        let Config { id, spec } = &self.config;
        if level == Level::Http {
            fates.push(id.fate(Outcome::Applied));
        }
        if spec.rules.is_empty() {
            return vec![(0, rule::never().because(id.span))];
        }
        let home = Home {
            namespace: &id.namespace,
            settings: mesh.settings(),
        };
        let mut rules = Vec::new();
        for (index, written) in spec.rules.iter().enumerate() {
            let Some(rule) = Rule::read(written) else {
                continue;
            };
            let allows = self.action == AccessAction::Allow;
            let unreadable = rule.http_field().filter(|_| level == Level::Tcp);
            let outcome = match unreadable {
                None => Outcome::Applied,
                Some(field) if allows => Outcome::LeftOut(Reason::AllowNeedsHttp { field }),
                Some(field) => Outcome::LeftOut(Reason::FieldNeedsHttp { field }),
            };
            fates.push(id.fate_of(Part::AccessRule(index), written.span, outcome));
            if !(allows && unreadable.is_some()) {
                rules.push((index, rule.policy(level, home)));
            }
        }
        rules
    }
}

impl Level {
    pub(super) fn rbac_filter(self) -> &'static str {
        match self {
            Level::Http => "envoy.filters.http.rbac",
            Level::Tcp => "envoy.filters.network.rbac",
        }
    }
}

fn config(level: Level) -> Message {
    match level {
        Level::Http => any!("envoy.extensions.filters.http.rbac.v3.RBAC"),
        Level::Tcp => {
            any!("envoy.extensions.filters.network.rbac.v3.RBAC").set("stat_prefix", "tcp.")
        }
    }
}

fn filter(level: Level, config: Message, policy: Span) -> Node {
    extension(level.rbac_filter(), config).because(policy)
}
