//! A DestinationRule's traffic policy.

use crate::Opaque;

messages! {
    strict struct TrafficPolicy {
        /// How a pod is picked for each request.
        load_balancer: Option<Opaque> = "loadBalancer",
        /// Limits on connections and requests.
        connection_pool: Option<Opaque> = "connectionPool",
        /// When a failing pod is taken out of rotation.
        outlier_detection: Option<Opaque> = "outlierDetection",
        /// Whether and how connections are encrypted.
        tls: Option<Opaque> = "tls",
        /// Policies that replace this one on single ports.
        port_level_settings: Vec<Opaque> = "portLevelSettings",
        /// Tunnels connections through another proxy.
        tunnel: Option<Opaque> = "tunnel",
        /// Starts each connection with a PROXY protocol header.
        proxy_protocol: Option<Opaque> = "proxyProtocol",
        /// Limits concurrent retries to a share of the active requests.
        retry_budget: Option<Opaque> = "retryBudget",
    }
}
