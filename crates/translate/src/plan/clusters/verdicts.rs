//! One fate for each DestinationRule and its parts, although a wildcard serves many services.

use std::collections::BTreeMap;

use foldhash::HashSet;
use manifest::Subset;
use source::Span;

use super::{Cluster, Transport};
use crate::mesh::{MergedRule, Rule};
use crate::scope::Scope;
use crate::scope::routing::not_exported;
use crate::{Fate, Outcome, Part, Reason, ResourceId, Service};

pub(super) struct Verdicts<'a> {
    scope: &'a Scope<'a>,
    fates: BTreeMap<Span, Fate>,
    /// The first rule of each host whose rules have been told why they would be left out.
    told: HashSet<Span>,
}

impl<'a> Verdicts<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Verdicts {
            scope,
            fates: BTreeMap::new(),
            told: HashSet::default(),
        }
    }

    pub fn judge(&mut self, service: &Service, used: Option<&MergedRule>) {
        if let Some(merged) = used {
            self.note(merged.id().fate(Outcome::Applied));
            for rule in &merged.later {
                self.merged(rule, merged);
            }
        }
        for group in self.scope.destination_rules.covering(service) {
            if (group.rules.first()).is_some_and(|first| self.told.insert(first.id.span)) {
                for rule in &group.rules {
                    let reason = self.why_unused(rule, service, used);
                    self.note(rule.id.fate(Outcome::LeftOut(reason)));
                }
            }
        }
    }

    /// For an ExternalName Service.
    pub fn without_clusters(&mut self, service: &Service) {
        if let Some(merged) = self
            .scope
            .destination_rules
            .for_client(service, self.scope.proxy)
        {
            for rule in merged.members() {
                let reason = Reason::AliasHasNoCluster {
                    alias: service.span,
                };
                self.note(rule.id.fate(Outcome::LeftOut(reason)));
            }
        }
    }

    pub fn subset(&mut self, merged: &MergedRule, subset: &Subset, left_out: Option<Reason>) {
        let part = Part::Subset(subset.name.value.clone());
        let outcome = left_out.map_or(Outcome::Applied, Outcome::LeftOut);
        self.note(author(merged, subset.span).fate_of(part, subset.span, outcome));
    }

    pub fn check_credential(&mut self, cluster: &Cluster) {
        if let (Transport::CredentialWithheld(name), Some(rule)) = (cluster.transport, cluster.rule)
        {
            let outcome = Outcome::LeftOut(Reason::SecretNeedsSelector);
            self.note(author(rule, name.span).fate_of(Part::Policy, name.span, outcome));
        }
    }

    pub fn finish(mut self, fates: &mut Vec<Fate>) {
        for rule in self.scope.destination_rules.all() {
            let host = rule.spec.host.span;
            self.note(rule.id.fate(Outcome::LeftOut(Reason::NoService { host })));
        }
        fates.extend(self.fates.into_values());
    }

    fn merged(&mut self, rule: &Rule, into: &MergedRule) {
        self.note(rule.id.fate(Outcome::Merged(into.id().clone())));
        if let (Some(own), Some(kept)) = (&rule.spec.traffic_policy, into.policy) {
            let outcome = match own.span == kept.span {
                true => Outcome::Applied,
                false => Outcome::LeftOut(Reason::RepeatedPolicy { first: kept.span }),
            };
            self.note(rule.id.fate_of(Part::Policy, own.span, outcome));
        }
        for subset in &rule.spec.subsets {
            if let Some(kept) = into
                .subset(&subset.name)
                .filter(|it| it.span != subset.span)
            {
                self.subset(
                    into,
                    subset,
                    Some(Reason::RepeatedSubset { first: kept.span }),
                );
            }
        }
    }

    fn why_unused(&self, rule: &Rule, service: &Service, used: Option<&MergedRule>) -> Reason {
        let Scope {
            proxy,
            settings,
            destination_rules,
            ..
        } = self.scope;
        let namespace = &rule.id.namespace;
        if let Some(selector) = &rule.spec.workload_selector
            && (*namespace != proxy.namespace || !selector.match_labels.selects(&proxy.labels))
        {
            return Reason::OtherClient {
                selector: selector.span,
            };
        }
        if let Some(reason) = not_exported(&rule.spec.export_to, namespace, &proxy.namespace) {
            return reason;
        }
        if ![
            &proxy.namespace,
            &service.namespace,
            &settings.root_namespace,
        ]
        .contains(&namespace)
        {
            return Reason::OtherNamespace;
        }
        let hiding = || {
            destination_rules
                .candidates(service, &proxy.namespace)
                .pop()
        };
        match used
            .map(MergedRule::id)
            .or_else(|| hiding().map(MergedRule::id))
        {
            Some(winner) => Reason::LostTo(winner.clone()),
            None => Reason::HiddenRule,
        }
    }

    /// Being used for any service outweighs being left out for others; else the first word stands.
    fn note(&mut self, fate: Fate) {
        let is_used = |fate: &Fate| !matches!(fate.outcome, Outcome::LeftOut(_));
        let known = self.fates.get(&fate.span);
        if known.is_none_or(|known| is_used(&fate) && !is_used(known)) {
            self.fates.insert(fate.span, fate);
        }
    }
}

/// The one among the merged rules in which `part` is written.
fn author<'r>(merged: &'r MergedRule, part: Span) -> &'r ResourceId {
    let later = merged
        .later
        .iter()
        .find(|rule| rule.spec.span.contains(part));
    later.map_or(merged.id(), |rule| &rule.id)
}
