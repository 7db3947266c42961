//! Which routes hash their requests. The DestinationRule asks for it, but the route names the key.

use foldhash::HashMap;
use manifest::ConsistentHash;

use crate::mesh::MergedRule;
use crate::scope::Scope;

/// The rule that the proxy uses for each host.
pub(crate) struct Affinity<'a>(HashMap<&'a str, &'a MergedRule<'a>>);

impl<'a> Affinity<'a> {
    pub(super) fn new(scope: &'a Scope) -> Self {
        let mut rules = HashMap::default();
        for service in scope.services.iter().chain(&scope.brought_in) {
            if let Some(rule) = scope.destination_rules.for_client(service, scope.proxy) {
                rules.insert(service.host.as_str(), rule);
            }
        }
        Affinity(rules)
    }

    /// A port's own setting counts only if the route names the `port`.
    pub fn hash(&self, host: &str, subset: &str, port: Option<u16>) -> Option<&'a ConsistentHash> {
        self.0.get(host)?.route_hash(subset, port.map(u32::from))
    }
}
