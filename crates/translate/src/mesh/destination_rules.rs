//! Which DestinationRules a client uses for a service, and how several become one.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::rc::Rc;

use manifest::{DestinationRule, Labels, Subset, TrafficPolicy};
use smol_str::SmolStr;
use source::Order;

use super::{Config, Mesh, Pod, Service};
use crate::{ResourceId, host};

pub(crate) type Rule<'a> = Rc<Config<'a, DestinationRule>>;

pub(crate) struct DestinationRules<'a> {
    root_namespace: &'a str,
    all: Vec<Rule<'a>>,
    /// By host as written in full.
    by_host: HashMap<SmolStr, HostRules<'a>>,
}

/// The rules for one host or wildcard.
#[derive(Default)]
pub(crate) struct HostRules<'a> {
    /// Those with a selector first, and then the oldest.
    pub rules: Vec<Rule<'a>>,
    by_namespace: HashMap<SmolStr, Offers<'a>>,
}

/// What one namespace has for a host. Rules merge only with those on the same list.
#[derive(Default)]
struct Offers<'a> {
    to_itself: Vec<MergedRule<'a>>,
    to_others: Vec<MergedRule<'a>>,
}

/// The rules of one host, namespace and audience, as the one rule that they make.
pub(crate) struct MergedRule<'a> {
    /// The oldest, which gives the whole its name.
    pub first: Rule<'a>,
    pub later: Vec<Rule<'a>>,
    /// That of the oldest to have one. Policies are never combined.
    pub policy: Option<&'a TrafficPolicy>,
    /// The first of each name.
    pub subsets: Vec<&'a Subset>,
    subset_names: HashSet<&'a str>,
}

impl<'a> DestinationRules<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let settings = mesh.settings();
        let mut all: Vec<_> = mesh.destination_rules().map(Rc::new).collect();
        all.order_by_key(|rule| selector(rule).is_none());
        // Of the mesh's default `exportTo`, istiod heeds only `.`.
        let private_by_default =
            (settings.destination_rule_export_to.iter()).any(|it| it.value == ".");
        let mut by_host = HashMap::<_, HostRules>::new();
        for rule in &all {
            let namespace = &rule.id.namespace;
            let host = settings.full_host(&rule.spec.host, namespace);
            let group = by_host.entry(host).or_default();
            group.rules.push(rule.clone());
            let offers = group.by_namespace.entry(namespace.clone()).or_default();
            let audience = audience(rule);
            let is_home = |entry: &&str| *entry == "." || entry == namespace;
            let is_private = match audience[..] {
                [] => private_by_default,
                [sole] => is_home(&sole),
                _ => false,
            };
            if !is_private {
                add(&mut offers.to_others, rule);
            }
            // The root namespace's own pods get its public rules last, as everyone else does.
            let is_seen_at_home = if *namespace == settings.root_namespace {
                is_private
            } else {
                reaches(&audience, namespace) || audience.contains(&".")
            };
            if is_seen_at_home {
                add(&mut offers.to_itself, rule);
            }
        }
        DestinationRules {
            root_namespace: &settings.root_namespace,
            all,
            by_host,
        }
    }

    pub fn all(&self) -> &[Rule<'a>] {
        &self.all
    }

    /// Every rule whose host covers the service's, in groups of one host, most specific first.
    pub fn covering(&self, service: &Service) -> Vec<&HostRules<'a>> {
        let groups = host::patterns(&service.host).filter_map(|host| self.by_host.get(&host));
        groups.collect()
    }

    /// What a proxy uses when it calls the service.
    pub fn for_client(&self, service: &Service, client: &Pod) -> Option<&MergedRule<'a>> {
        let candidates = self.candidates(service, &client.namespace);
        let selects = |rule: &&MergedRule| {
            selector(&rule.first).is_some_and(|labels| labels.selects(&client.labels))
        };
        let selected = candidates.iter().copied().find(selects);
        selected.or_else(|| unselective(&candidates))
    }

    /// What holds in a namespace where no selector applies, as on a server's side.
    pub fn for_namespace(&self, service: &Service, namespace: &str) -> Option<&MergedRule<'a>> {
        unselective(&self.candidates(service, namespace))
    }

    /// The rules that are merged for the pods of a namespace that no selector picks, oldest first.
    pub fn used(&self, service: &Service, namespace: &str) -> Vec<&Rule<'a>> {
        let merged = self.for_namespace(service, namespace);
        merged.map_or(Vec::new(), |merged| merged.members().collect())
    }

    /// The first namespace to offer anything decides alone, by its most specific host. Selectors
    /// are looked at only afterwards, so a rule that picks other pods still hides those behind it.
    pub fn candidates(&self, service: &Service, client: &str) -> Vec<&MergedRule<'a>> {
        let groups = self.covering(service);
        let closest = |namespace: &str, at_home: bool| {
            let offers =
                (groups.iter().copied()).filter_map(|group| group.by_namespace.get(namespace));
            let mut lists = offers.map(|it| {
                if at_home {
                    &it.to_itself
                } else {
                    &it.to_others
                }
            });
            lists.find(|list| !list.is_empty())
        };
        if let Some(own) = closest(client, true) {
            return own.iter().collect();
        }
        for namespace in [service.namespace.as_str(), self.root_namespace] {
            let offered = closest(namespace, false).into_iter().flatten();
            let visible = offered.filter(|rule| reaches(&audience(&rule.first), client));
            let visible: Vec<_> = visible.collect();
            if !visible.is_empty() {
                return visible;
            }
        }
        Vec::new()
    }
}

/// Of several that differ in `exportTo`, the youngest wins.
fn unselective<'r, 'a>(candidates: &[&'r MergedRule<'a>]) -> Option<&'r MergedRule<'a>> {
    (candidates.iter().copied()).rfind(|rule| !rule.has_selector())
}

fn selector<'a>(rule: &Rule<'a>) -> Option<&'a Labels> {
    let spec = rule.spec;
    spec.workload_selector.as_ref().map(|it| &it.match_labels)
}

/// Its `exportTo`. A rule with a selector never leaves its namespace.
fn audience<'a>(rule: &Rule<'a>) -> Vec<&'a str> {
    let spec = rule.spec;
    match selector(rule) {
        Some(_) => vec!["."],
        None => spec.export_to.iter().map(|name| name.as_str()).collect(),
    }
}

fn reaches(audience: &[&str], namespace: &str) -> bool {
    audience.is_empty() || audience.contains(&"*") || audience.contains(&namespace)
}

/// A rule joins each earlier one whose `exportTo` entries it all repeats, as they are spelt.
fn add<'a>(list: &mut Vec<MergedRule<'a>>, rule: &Rule<'a>) {
    let wanted = audience(rule);
    let mut stands_alone = true;
    for merged in list.iter_mut() {
        let theirs = audience(&merged.first);
        let includes_theirs = theirs.iter().all(|name| wanted.contains(name))
            && (wanted.is_empty() || !theirs.is_empty());
        let selectors = (selector(&merged.first), selector(rule));
        let for_other_pods =
            matches!(selectors, (Some(a), Some(b)) if !(a.selects(b) && b.selects(a)));
        if !includes_theirs || for_other_pods {
            stands_alone = true;
            continue;
        }
        merged.later.push(rule.clone());
        merged.take_from(rule.spec);
        // One without a selector also adds to those that have one. It then serves the other pods
        // only if its `exportTo` is wider.
        stands_alone =
            selectors.0.is_some() != selectors.1.is_some() && (theirs.len() != wanted.len());
    }
    if stands_alone {
        list.push(MergedRule::new(rule));
    }
}

impl<'a> MergedRule<'a> {
    fn new(rule: &Rule<'a>) -> Self {
        let mut merged = MergedRule {
            first: rule.clone(),
            later: Vec::new(),
            policy: None,
            subsets: Vec::new(),
            subset_names: HashSet::new(),
        };
        merged.take_from(rule.spec);
        merged
    }

    fn take_from(&mut self, spec: &'a DestinationRule) {
        self.policy = self.policy.or(spec.traffic_policy.as_deref());
        for subset in &spec.subsets {
            if self.subset_names.insert(subset.name.as_str()) {
                self.subsets.push(subset);
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = &Rule<'a>> {
        iter::once(&self.first).chain(&self.later)
    }

    pub fn id(&self) -> &ResourceId {
        &self.first.id
    }

    pub fn has_selector(&self) -> bool {
        selector(&self.first).is_some()
    }

    pub fn subset(&self, name: &str) -> Option<&'a Subset> {
        (self.subsets.iter().copied()).find(|subset| subset.name.value == name)
    }
}
