//! Which of a DestinationRule's policies holds for a subset and a port.
//!
//! istiod answers this differently for the cluster, its endpoints, a route and a TCP proxy.

use manifest::{
    ClientTls, ConnectionPool, ConsistentHash, LoadBalancer, OutlierDetection, PortPolicy,
    ProxyProtocol, RetryBudget, Subset, TrafficPolicy,
};

use super::MergedRule;

/// A cluster's settings. Each is taken whole from one place, and so keeps its spans.
#[derive(Clone, Copy, Default)]
pub(crate) struct Policy<'a> {
    pub load_balancer: Option<&'a LoadBalancer>,
    pub connection_pool: Option<&'a ConnectionPool>,
    pub outlier_detection: Option<&'a OutlierDetection>,
    pub tls: Option<&'a ClientTls>,
    pub proxy_protocol: Option<&'a ProxyProtocol>,
    pub retry_budget: Option<&'a RetryBudget>,
}

impl<'a> Policy<'a> {
    /// A port's entry inherits nothing from the policy around it, and of the `self` beneath only
    /// what such an entry cannot set.
    fn overlaid(self, written: Option<&'a TrafficPolicy>, port: u16) -> Self {
        let Some(written) = written else { return self };
        match port_entries(written, port.into()).next() {
            Some(entry) => Policy {
                load_balancer: entry.load_balancer.as_ref(),
                connection_pool: entry.connection_pool.as_ref(),
                outlier_detection: entry.outlier_detection.as_ref(),
                tls: entry.tls.as_ref(),
                ..self
            },
            None => Policy {
                load_balancer: written.load_balancer.as_ref().or(self.load_balancer),
                connection_pool: written.connection_pool.as_ref().or(self.connection_pool),
                outlier_detection: (written.outlier_detection.as_ref()).or(self.outlier_detection),
                tls: written.tls.as_ref().or(self.tls),
                proxy_protocol: written.proxy_protocol.as_ref().or(self.proxy_protocol),
                retry_budget: written.retry_budget.as_ref().or(self.retry_budget),
            },
        }
    }
}

impl<'a> MergedRule<'a> {
    pub fn cluster_policy(&self, subset: Option<&'a Subset>, port: u16) -> Policy<'a> {
        let of_subset = subset.and_then(|subset| subset.traffic_policy.as_deref());
        (Policy::default().overlaid(self.policy, port)).overlaid(of_subset, port)
    }

    /// The subset's policy alone, or else the rule's.
    pub fn own_policy(&self, subset: Option<&'a Subset>) -> Option<&'a TrafficPolicy> {
        subset.map_or(self.policy, |subset| subset.traffic_policy.as_deref())
    }

    /// The TLS settings that endpoints are marked by. Here a port inherits, and a subset does not.
    pub fn endpoint_tls(&self, subset: Option<&'a Subset>, port: u16) -> Option<&'a ClientTls> {
        let policy = self.own_policy(subset)?;
        let on_port = port_entries(policy, port.into()).find_map(|entry| entry.tls.as_ref());
        on_port.or(policy.tls.as_ref())
    }

    /// What a route hashes: the narrowest setting that hashes at all, even if a narrower one gives
    /// the cluster another balancer. `port` is the one that the route names, if any.
    pub fn route_hash(&self, subset: &str, port: Option<u32>) -> Option<&'a ConsistentHash> {
        let of_subset = self
            .subset(subset)
            .and_then(|it| it.traffic_policy.as_deref());
        [of_subset, self.policy]
            .into_iter()
            .flatten()
            .find_map(|policy| {
                let entry = port.and_then(|port| port_entries(policy, port).next());
                let on_port = entry.and_then(|entry| hash_of(&entry.load_balancer));
                on_port.or(hash_of(&policy.load_balancer))
            })
    }

    /// What a TCP proxy hashes. It heeds no port's entry.
    pub fn connection_hash(&self, subset: &str) -> Option<&'a ConsistentHash> {
        let of_subset = self
            .subset(subset)
            .and_then(|it| it.traffic_policy.as_deref());
        let mut policies = [of_subset, self.policy].into_iter().flatten();
        let balancer = policies.find_map(|policy| policy.load_balancer.as_ref())?;
        balancer.consistent_hash.as_ref()
    }
}

fn hash_of(balancer: &Option<LoadBalancer>) -> Option<&ConsistentHash> {
    balancer.as_ref()?.consistent_hash.as_ref()
}

fn port_entries(policy: &TrafficPolicy, port: u32) -> impl Iterator<Item = &PortPolicy> {
    policy.port_level_settings.iter().filter(move |entry| {
        let number = entry.port.as_ref().and_then(|it| it.number.as_deref());
        number == Some(&port)
    })
}
