//! Which DestinationRules a client uses for a Service.

use std::collections::BTreeMap;

use manifest::DestinationRule;
use smol_str::SmolStr;

use super::{Config, Mesh, Service, exports};
use crate::host;

type Rule<'a> = Config<'a, DestinationRule>;

pub(crate) struct DestinationRules<'a> {
    root_namespace: &'a str,
    /// By host as written in full, oldest first.
    by_host: BTreeMap<SmolStr, Vec<Rule<'a>>>,
}

impl<'a> DestinationRules<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let settings = mesh.settings();
        let mut by_host = BTreeMap::<_, Vec<_>>::new();
        for rule in mesh.destination_rules() {
            let host = settings.full_host(&rule.spec.host, &rule.id.namespace);
            by_host.entry(host).or_default().push(rule);
        }
        DestinationRules {
            root_namespace: &settings.root_namespace,
            by_host,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Rule<'a>> {
        self.by_host.values().flatten()
    }

    /// Every rule whose host covers the Service's, in groups of one host, most specific first.
    pub fn covering(&self, service: &Service) -> Vec<&[Rule<'a>]> {
        let groups = host::patterns(&service.host).filter_map(|host| self.by_host.get(&host));
        groups.map(Vec::as_slice).collect()
    }

    /// The rules that are merged for a client in the namespace `client`, oldest first.
    ///
    /// The first namespace to have any decides alone, and within it the most specific host.
    pub fn used(&self, service: &Service, client: &str) -> Vec<&Rule<'a>> {
        let groups = self.covering(service);
        for namespace in [client, &service.namespace, self.root_namespace] {
            for group in &groups {
                let local = group.iter().filter(|rule| rule.id.namespace == namespace);
                let visible = local.filter(|rule| exports(&rule.spec.export_to, namespace, client));
                let rules: Vec<_> = visible.collect();
                if !rules.is_empty() {
                    return rules;
                }
            }
        }
        Vec::new()
    }
}
