//! Which DestinationRules a client uses for a service.

mod merged;

use std::iter;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{DestinationRule, Kind, Resource};
use smol_str::SmolStr;
use source::Order;

pub(crate) use self::merged::MergedRule;
use self::merged::{audience, merge, selector};
use super::{Config, Mesh, Pod, Service};
use crate::excerpt::Excerpt;
use crate::{Settings, host};

pub(crate) type Rule<'a> = Rc<Config<'a, DestinationRule>>;

pub(crate) struct DestinationRules<'a> {
    root_namespace: &'a str,
    all: Vec<Rule<'a>>,
    /// By host as written in full.
    by_host: HashMap<SmolStr, HostRules<'a>>,
    has_wildcards: bool,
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

/// For each host or wildcard, where its rules are among the mesh's resources.
pub(super) type Places = HashMap<SmolStr, Vec<usize>>;

pub(super) fn places(resources: &[Rc<Resource>], settings: &Settings) -> Places {
    let mut places = Places::default();
    for (place, resource) in resources.iter().enumerate() {
        if let Kind::DestinationRule(spec) = &resource.kind {
            let host = settings.full_host(&spec.host, &resource.meta.namespace);
            places.entry(host).or_default().push(place);
        }
    }
    places
}

impl<'a> DestinationRules<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        Self::within(mesh, &Excerpt::default())
    }

    pub fn within(mesh: &'a Mesh, excerpt: &Excerpt) -> Self {
        let rules = mesh.destination_rules_where(|meta| excerpt.has_rules(meta.name.span));
        Self::index(mesh, rules.map(Rc::new).collect())
    }

    /// Only those that bear on one service, at a cost that does not grow with the mesh.
    pub fn about(mesh: &'a Mesh, service: &Service) -> Self {
        let mut rules = Vec::new();
        for pattern in patterns(service) {
            let places = mesh
                .rules_by_host
                .destination_rules
                .get(&pattern)
                .into_iter()
                .flatten();
            for resource in places.filter_map(|place| mesh.resources.get(*place)) {
                if let Kind::DestinationRule(spec) = &resource.kind {
                    rules.push(Rc::new(Config::new(resource, spec)));
                }
            }
        }
        Self::index(mesh, rules)
    }

    /// The rules of each host are given oldest first.
    fn index(mesh: &'a Mesh, mut all: Vec<Rule<'a>>) -> Self {
        let settings = mesh.settings();
        all.order_by_key(|rule| selector(rule).is_none());
        let mut by_host = HashMap::<_, HostRules>::default();
        by_host.reserve(all.len());
        for rule in &all {
            let namespace = &rule.id.namespace;
            let host = settings.full_host(&rule.spec.host, namespace);
            let group = by_host.entry(host).or_default();
            group.rules.push(rule.clone());
            let offers = group.by_namespace.entry(namespace.clone()).or_default();
            offers.add(rule, settings);
        }
        DestinationRules {
            root_namespace: &settings.root_namespace,
            has_wildcards: all.iter().any(|rule| host::is_wildcard(&rule.spec.host)),
            all,
            by_host,
        }
    }

    pub fn all(&self) -> &[Rule<'a>] {
        &self.all
    }

    /// Every rule whose host covers the service's, in groups of one host, most specific first.
    pub fn covering(&self, service: &Service) -> Vec<&HostRules<'a>> {
        if !self.has_wildcards {
            return Vec::from_iter(self.by_host.get(&service.host));
        }
        let groups = patterns(service).filter_map(|host| self.by_host.get(&host));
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

    /// Every rule that some pod of the namespace may use.
    pub fn used(&self, service: &Service, namespace: &str) -> Vec<&Rule<'a>> {
        let mut used = self.candidates(service, namespace);
        let general = unselective(&used);
        used.retain(|rule| rule.has_selector());
        used.into_iter()
            .chain(general)
            .flat_map(MergedRule::members)
            .collect()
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

impl<'a> Offers<'a> {
    fn add(&mut self, rule: &Rule<'a>, settings: &Settings) {
        let (namespace, audience) = (&rule.id.namespace, audience(rule));
        let is_private = match audience[..] {
            // Of the mesh's default `exportTo`, istiod heeds only `.`.
            [] => (settings.destination_rule_export_to.iter()).any(|it| it.value == "."),
            [sole] => sole == "." || sole == namespace,
            _ => false,
        };
        if !is_private {
            merge(&mut self.to_others, rule);
        }
        // The root namespace's own pods get its public rules last, as everyone else does.
        let is_seen_at_home = if *namespace == settings.root_namespace {
            is_private
        } else {
            reaches(&audience, namespace) || audience.contains(&".")
        };
        if is_seen_at_home {
            merge(&mut self.to_itself, rule);
        }
    }
}

/// A wildcard service's own host is among its wildcards, and must come only once.
fn patterns(service: &Service) -> impl Iterator<Item = SmolStr> {
    let wider = host::patterns(&service.host).filter(|pattern| *pattern != service.host);
    iter::once(service.host.clone()).chain(wider)
}

/// Of several that differ in `exportTo`, the youngest wins.
fn unselective<'r, 'a>(candidates: &[&'r MergedRule<'a>]) -> Option<&'r MergedRule<'a>> {
    (candidates.iter().copied()).rfind(|rule| !rule.has_selector())
}

fn reaches(audience: &[&str], namespace: &str) -> bool {
    audience.is_empty() || audience.contains(&"*") || audience.contains(&namespace)
}
