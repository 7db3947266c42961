//! A DestinationRule's traffic policy.

use std::time::Duration;

use source::Spanned;

use crate::{LoadBalancer, PortSelector, Text};

messages! {
    strict struct TrafficPolicy {
        /// How a pod is picked for each request.
        load_balancer: Option<LoadBalancer> = "loadBalancer",
        /// Limits on connections and requests.
        connection_pool: Option<ConnectionPool> = "connectionPool",
        /// When a failing pod is taken out of rotation.
        outlier_detection: Option<OutlierDetection> = "outlierDetection",
        /// Whether and how connections are encrypted.
        tls: Option<ClientTls> = "tls",
        /// Policies that replace this one on single ports.
        port_level_settings: Vec<PortPolicy> = "portLevelSettings",
        /// Tunnels connections through another proxy.
        tunnel: Option<Tunnel> = "tunnel" [unmodelled],
        /// Starts each connection with a PROXY protocol header.
        proxy_protocol: Option<ProxyProtocol> = "proxyProtocol",
        /// Limits concurrent retries to a share of the active requests.
        retry_budget: Option<RetryBudget> = "retryBudget",
    }

    strict struct PortPolicy {
        /// The service's port that this policy is for.
        port: Option<PortSelector> = "port",
        /// How a pod is picked on this port.
        load_balancer: Option<LoadBalancer> = "loadBalancer",
        /// Limits on this port's connections and requests.
        connection_pool: Option<ConnectionPool> = "connectionPool",
        /// When a pod that fails on this port is taken out of rotation.
        outlier_detection: Option<OutlierDetection> = "outlierDetection",
        /// Whether and how connections to this port are encrypted.
        tls: Option<ClientTls> = "tls",
    }

    strict struct ConnectionPool {
        /// Limits on connections of any protocol.
        tcp: Option<TcpPool> = "tcp",
        /// Limits on HTTP requests.
        http: Option<HttpPool> = "http",
    }

    strict struct TcpPool {
        /// How many connections may be open at once.
        max_connections: Option<Spanned<i32>> = "maxConnections",
        /// How long connecting may take.
        connect_timeout: Option<Spanned<Duration>> = "connectTimeout",
        /// Probes idle connections.
        keepalive: Option<TcpKeepalive> = "tcpKeepalive",
        /// How long a connection may live.
        max_connection_duration: Option<Spanned<Duration>> = "maxConnectionDuration",
        /// How long a connection may carry no bytes.
        idle_timeout: Option<Spanned<Duration>> = "idleTimeout",
    }

    strict struct TcpKeepalive {
        /// How many unanswered probes end the connection.
        probes: Option<Spanned<u32>> = "probes",
        /// The idle time before the first probe.
        time: Option<Spanned<Duration>> = "time",
        /// The time between probes.
        interval: Option<Spanned<Duration>> = "interval",
    }

    strict struct HttpPool {
        /// How many requests may wait for a connection.
        max_pending_requests: Option<Spanned<i32>> = "http1MaxPendingRequests",
        /// How many requests may be active at once, in any HTTP version.
        max_requests: Option<Spanned<i32>> = "http2MaxRequests",
        /// How many requests one connection serves before it is closed.
        max_requests_per_connection: Option<Spanned<i32>> = "maxRequestsPerConnection",
        /// How many retries may be active at once.
        max_retries: Option<Spanned<i32>> = "maxRetries",
        /// How long a connection may carry no request.
        idle_timeout: Option<Spanned<Duration>> = "idleTimeout",
        /// Whether HTTP/1.1 requests are sent on as HTTP/2.
        h2_upgrade_policy: Option<Spanned<H2Upgrade>> = "h2UpgradePolicy",
        /// Whether requests keep the HTTP version that the client used.
        use_client_protocol: Option<Spanned<bool>> = "useClientProtocol",
        /// How many requests may share one HTTP/2 connection.
        max_concurrent_streams: Option<Spanned<i32>> = "maxConcurrentStreams",
    }

    strict struct OutlierDetection {
        /// An older threshold, which Istio now ignores.
        consecutive_errors: Option<Spanned<i32>> = "consecutiveErrors" [inert],
        /// Whether failed connections are counted apart from error responses.
        split_local_origin_errors: Option<Spanned<bool>> = "splitExternalLocalOriginErrors",
        /// How many failed connections in a row eject a pod.
        consecutive_local_origin_failures: Option<Spanned<u32>> = "consecutiveLocalOriginFailures",
        /// How many 502, 503 or 504 responses in a row eject a pod.
        consecutive_gateway_errors: Option<Spanned<u32>> = "consecutiveGatewayErrors",
        /// How many 5xx responses in a row eject a pod.
        consecutive_5xx_errors: Option<Spanned<u32>> = "consecutive5xxErrors",
        /// How often ejected pods are considered for return.
        interval: Option<Spanned<Duration>> = "interval",
        /// How long a first ejection lasts. Each further one lasts longer.
        base_ejection_time: Option<Spanned<Duration>> = "baseEjectionTime",
        /// The largest share of pods that may be ejected.
        max_ejection_percent: Option<Spanned<i32>> = "maxEjectionPercent",
        /// Below this share of healthy pods, all pods get traffic again.
        min_health_percent: Option<Spanned<i32>> = "minHealthPercent",
    }

    strict struct ClientTls {
        /// Plain text, TLS, or mutual TLS with your own or Istio's certificates.
        mode: Option<Spanned<TlsMode>> = "mode",
        /// The file with the client's certificate.
        client_certificate: Option<Text> = "clientCertificate",
        /// The file with the client's key.
        private_key: Option<Text> = "privateKey",
        /// The file with the authorities to trust.
        ca_certificates: Option<Text> = "caCertificates",
        /// The Secret to use in place of files.
        credential_name: Option<Text> = "credentialName",
        /// Names of which the server's certificate must have one.
        subject_alt_names: Vec<Text> = "subjectAltNames",
        /// The server name to ask for.
        sni: Option<Text> = "sni",
        /// Whether any server certificate is accepted.
        insecure_skip_verify: Option<Spanned<bool>> = "insecureSkipVerify",
        /// The file that lists revoked certificates.
        ca_crl: Option<Text> = "caCrl",
    }

    strict struct Tunnel {
        /// CONNECT (the default) or POST.
        protocol: Option<Text> = "protocol",
        /// It is the host at the tunnel's far end.
        target_host: Text = "targetHost",
        /// It is the port at the tunnel's far end.
        target_port: Spanned<u32> = "targetPort",
    }

    strict struct ProxyProtocol {
        /// The header's version. The default is V1.
        version: Option<Spanned<ProxyProtocolVersion>> = "version",
    }

    strict struct RetryBudget {
        /// Retries allowed per hundred active requests.
        percent: Option<Spanned<f64>> = "percent",
        /// How many concurrent retries are always allowed.
        min_retry_concurrency: Option<Spanned<u32>> = "minRetryConcurrency",
    }
}

impl ClientTls {
    /// Without a `mode`, the block turns TLS off.
    pub fn effective_mode(&self) -> TlsMode {
        self.mode.as_deref().copied().unwrap_or(TlsMode::Disable)
    }
}

enums! {
    enum H2Upgrade {
        Default = "DEFAULT",
        DoNotUpgrade = "DO_NOT_UPGRADE",
        Upgrade = "UPGRADE",
    }

    enum TlsMode {
        Disable = "DISABLE",
        Simple = "SIMPLE",
        Mutual = "MUTUAL",
        IstioMutual = "ISTIO_MUTUAL",
    }

    enum ProxyProtocolVersion {
        V1 = "V1",
        V2 = "V2",
    }
}
