//! A cluster for each Service port and subset, and the pods in each.

use std::collections::{BTreeMap, BTreeSet};

use manifest::Subset;
use smol_str::SmolStr;
use source::Span;

use crate::scope::{Scope, not_exported};
use crate::{
    ClusterName, Endpoint, Fate, Outcome, Part, Port, Protocol, Reason, ResourceId, Service,
};

pub(crate) struct Cluster<'a> {
    pub name: ClusterName,
    /// The subset, or else the Service.
    pub origin: Span,
    pub service: &'a Service,
    pub port: &'a Port,
    /// The oldest of the DestinationRules in use.
    pub rule: Option<&'a ResourceId>,
    /// Who may answer. They are the whole Service's, even for a subset.
    pub identities: Vec<SmolStr>,
    pub discovery: Discovery<'a>,
}

pub(crate) enum Discovery<'a> {
    Endpoints(Vec<&'a Endpoint>),
    /// A headless Service: the app has picked a pod, and Envoy cannot tell if that has a sidecar.
    Dialled {
        mtls: bool,
    },
}

impl Cluster<'_> {
    pub fn speaks_http2(&self) -> bool {
        self.port.protocol == Protocol::Http2
    }
}

/// The DestinationRules of one Service, merged.
#[derive(Default)]
struct Merged<'a> {
    rule: Option<&'a ResourceId>,
    subsets: Vec<&'a Subset>,
}

pub(super) fn plan<'a>(scope: &'a Scope, fates: &mut Vec<Fate>) -> Vec<Cluster<'a>> {
    let mut clusters = Vec::new();
    let mut verdicts = Verdicts::default();
    for service in scope.services.iter().chain(&scope.brought_in) {
        let merged = merge(scope, service, &mut verdicts);
        for port in service.captured_ports() {
            let members = service.members(port);
            let identities: BTreeSet<_> = members
                .filter_map(|member| member.identity.clone())
                .collect();
            let subsets = merged.subsets.iter().copied().map(Some);
            clusters.extend([None].into_iter().chain(subsets).map(|subset| Cluster {
                name: ClusterName {
                    subset: subset.map(|one| one.name.value.clone()).unwrap_or_default(),
                    ..ClusterName::whole(&service.host, port.number)
                },
                origin: subset.map_or(service.span, |subset| subset.span),
                service,
                port,
                rule: merged.rule,
                identities: identities.iter().cloned().collect(),
                discovery: discovery(service, port, subset),
            }));
        }
    }
    for rule in scope.destination_rules.all() {
        let host = rule.spec.host.span;
        verdicts.note(rule.id.fate(Outcome::LeftOut(Reason::NoService { host })));
    }
    fates.extend(verdicts.0.into_values());
    clusters
}

fn discovery<'a>(service: &'a Service, port: &'a Port, subset: Option<&Subset>) -> Discovery<'a> {
    let mut endpoints = service.endpoints(port).peekable();
    if service.cluster_ip.is_none() {
        let mtls = endpoints.peek().is_some() && endpoints.all(|one| one.has_sidecar);
        return Discovery::Dialled { mtls };
    }
    let in_subset = |one: &&Endpoint| subset.is_none_or(|set| set.labels.selects(&one.labels));
    Discovery::Endpoints(endpoints.filter(in_subset).collect())
}

fn merge<'a>(scope: &'a Scope, service: &Service, verdicts: &mut Verdicts) -> Merged<'a> {
    let rules = &scope.destination_rules;
    let mut merged = Merged::default();
    let mut names = BTreeMap::new();
    for rule in rules.used(service, &scope.proxy.namespace) {
        let older = merged.rule.cloned();
        verdicts.note(
            rule.id
                .fate(older.map_or(Outcome::Applied, Outcome::Merged)),
        );
        merged.rule.get_or_insert(&rule.id);
        for subset in &rule.spec.subsets {
            let first = *names.entry(&subset.name.value).or_insert(subset.span);
            let outcome = if first == subset.span {
                merged.subsets.push(subset);
                Outcome::Applied
            } else {
                Outcome::LeftOut(Reason::RepeatedSubset { first })
            };
            let part = Part::Subset(subset.name.value.clone());
            verdicts.note(rule.id.fate_of(part, subset.span, outcome));
        }
    }
    for rule in rules.covering(service).into_iter().flatten() {
        let reason = not_exported(&rule.spec.export_to, &rule.id.namespace, scope.proxy)
            .or_else(|| merged.rule.cloned().map(Reason::LostTo))
            .unwrap_or(Reason::OtherNamespace);
        verdicts.note(rule.id.fate(Outcome::LeftOut(reason)));
    }
    merged
}

/// One fate for each rule and subset, although a wildcard rule is judged for many Services.
#[derive(Default)]
struct Verdicts(BTreeMap<Span, Fate>);

impl Verdicts {
    /// Being used for any Service outweighs being left out for others; else the first word stands.
    fn note(&mut self, fate: Fate) {
        let is_used = |fate: &Fate| !matches!(fate.outcome, Outcome::LeftOut(_));
        let known = self.0.get(&fate.span);
        if known.is_none_or(|known| is_used(&fate) && !is_used(known)) {
            self.0.insert(fate.span, fate);
        }
    }
}
