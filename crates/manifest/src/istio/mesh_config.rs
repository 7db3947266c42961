//! The mesh's settings, from the key `mesh` of the ConfigMap `istio`.

use std::time::Duration;

use source::Spanned;

use crate::{HttpRetry, Labels, LocalitySetting, Opaque, TcpKeepalive, Text};

messages! {
    /// Its messages are open, since istiod skips the fields that it does not know.
    open struct MeshConfig {
        /// What sidecars do with traffic for hosts that the mesh does not know.
        outbound_traffic_policy: Option<MeshOutboundPolicy> = "outboundTrafficPolicy",
        /// The namespace whose resources apply to the whole mesh.
        root_namespace: Option<Text> = "rootNamespace",
        /// The first part of every workload's identity.
        trust_domain: Option<Text> = "trustDomain",
        /// Other trust domains that count as this one.
        trust_domain_aliases: Vec<Text> = "trustDomainAliases",
        /// The `exportTo` of Services and ServiceEntries that have none.
        service_export_to: Vec<Text> = "defaultServiceExportTo",
        /// The `exportTo` of VirtualServices that have none.
        virtual_service_export_to: Vec<Text> = "defaultVirtualServiceExportTo",
        /// The `exportTo` of DestinationRules that have none.
        destination_rule_export_to: Vec<Text> = "defaultDestinationRuleExportTo",
        /// The `retries` of routes that have none.
        default_retries: Option<HttpRetry> = "defaultHttpRetryPolicy",
        /// How paths are cleaned up before they are matched.
        path_normalization: Option<PathNormalization> = "pathNormalization",
        /// How regions and zones are preferred, unless a DestinationRule says.
        locality: Option<LocalitySetting> = "localityLbSetting",
        /// Whether clients use mutual TLS to every pod that has a sidecar.
        auto_mtls: Option<Spanned<bool>> = "enableAutoMtls",
        /// How long connecting may take, unless a DestinationRule says.
        connect_timeout: Option<Spanned<Duration>> = "connectTimeout",
        /// Probes idle connections, unless a DestinationRule says.
        tcp_keepalive: Option<TcpKeepalive> = "tcpKeepalive",
        /// Whether HTTP/1.1 requests are sent on as HTTP/2, unless a DestinationRule says.
        h2_upgrade_policy: Option<Spanned<MeshH2Upgrade>> = "h2UpgradePolicy",
        /// How long a proxy waits for the bytes that show a connection's protocol.
        protocol_detection_timeout: Option<Spanned<Duration>> = "protocolDetectionTimeout",
        /// How soon a failed DNS look-up is tried again.
        dns_refresh_rate: Option<Spanned<Duration>> = "dnsRefreshRate",
        /// Outside services that resources refer to by name.
        extension_providers: Vec<ExtensionProvider> = "extensionProviders",
        /// The settings of every proxy.
        proxy: Option<ProxySettings> = "defaultConfig",
        /// The port that captures outbound connections.
        proxy_listen_port: Option<Opaque> = "proxyListenPort" [unmodelled],
        /// The port that captures inbound connections.
        proxy_inbound_listen_port: Option<Opaque> = "proxyInboundListenPort" [unmodelled],
        /// A port on which sidecars act as an HTTP proxy.
        proxy_http_port: Option<Opaque> = "proxyHttpPort" [unmodelled],
        /// Whether a sidecar reaches its app by the pod's address or by localhost.
        inbound_traffic_policy: Option<Opaque> = "inboundTrafficPolicy" [unmodelled],
        /// Where else istiod reads resources.
        config_sources: Option<Opaque> = "configSources" [unmodelled],
        /// The namespaces that istiod reads.
        discovery_selectors: Option<Opaque> = "discoverySelectors" [unmodelled],
        /// TLS versions and ciphers between proxies.
        mesh_mtls: Option<Opaque> = "meshMTLS" [unmodelled],
        /// TLS curves and ciphers for other connections.
        tls_defaults: Option<Opaque> = "tlsDefaults" [unmodelled],
        /// Further authorities that proxies trust.
        ca_certificates: Option<Opaque> = "caCertificates" [inert],
        /// How long an idle ambient tunnel stays open.
        hbone_idle_timeout: Option<Opaque> = "hboneIdleTimeout" [inert],
        /// The class of the Ingresses that Istio serves.
        ingress_class: Option<Opaque> = "ingressClass" [inert],
        /// The Service that serves Ingresses.
        ingress_service: Option<Opaque> = "ingressService" [inert],
        /// Which Ingresses Istio serves.
        ingress_controller_mode: Option<Opaque> = "ingressControllerMode" [inert],
        /// The gateway that serves Ingresses.
        ingress_selector: Option<Opaque> = "ingressSelector" [inert],
        /// Whether proxies make trace spans.
        enable_tracing: Option<Opaque> = "enableTracing" [inert],
        /// Where proxies write their access log.
        access_log_file: Option<Opaque> = "accessLogFile" [inert],
        /// The access log's fields.
        access_log_format: Option<Opaque> = "accessLogFormat" [inert],
        /// Whether the access log is text or JSON.
        access_log_encoding: Option<Opaque> = "accessLogEncoding" [inert],
        /// Whether the access log goes to a gRPC service.
        enable_envoy_access_log_service: Option<Opaque> = "enableEnvoyAccessLogService" [inert],
        /// Whether connections that match no filter chain go unlogged.
        disable_envoy_listener_log: Option<Opaque> = "disableEnvoyListenerLog" [inert],
        /// How inbound clusters are named in statistics.
        inbound_cluster_stat_name: Option<Opaque> = "inboundClusterStatName" [inert],
        /// How outbound clusters are named in statistics.
        outbound_cluster_stat_name: Option<Opaque> = "outboundClusterStatName" [inert],
        /// Certificates that istiod once issued.
        certificates: Option<Opaque> = "certificates" [inert],
        /// Which services stay within one cluster of several.
        service_settings: Option<Opaque> = "serviceSettings" [inert],
        /// Which services an ambient mesh shares between clusters.
        service_scope_configs: Option<Opaque> = "serviceScopeConfigs" [inert],
        /// Whether the app's metrics are served with the proxy's.
        enable_prometheus_merge: Option<Opaque> = "enablePrometheusMerge" [inert],
        /// No longer read by istiod.
        verify_certificate_at_client: Option<Opaque> = "verifyCertificateAtClient" [inert],
        /// An outside authority that issues workload certificates.
        ca: Option<Opaque> = "ca" [inert],
        /// The providers of metrics, traces and logs.
        default_providers: Option<Opaque> = "defaultProviders" [inert],
    }

    open struct MeshOutboundPolicy {
        /// ALLOW_ANY passes the traffic on. REGISTRY_ONLY, or no mode, blocks it.
        mode: Option<Spanned<OutboundMode>> = "mode",
    }

    open struct PathNormalization {
        /// How far paths are cleaned up. The default is BASE.
        normalization: Option<Spanned<Normalization>> = "normalization",
    }

    open struct ProxySettings {
        /// What stands between gateways and their clients.
        gateway_topology: Option<GatewayTopology> = "gatewayTopology",
        /// The agent's environment, which turns on features such as DNS capture.
        metadata: Labels = "proxyMetadata" [unmodelled],
        /// Which headers proxies add.
        proxy_headers: Option<Opaque> = "proxyHeaders" [unmodelled],
        /// How inbound connections are captured.
        interception_mode: Option<Opaque> = "interceptionMode" [unmodelled],
        /// Envoy's runtime flags.
        runtime_values: Option<Opaque> = "runtimeValues" [unmodelled],
        /// A bootstrap to use in place of the generated one.
        custom_config_file: Option<Opaque> = "customConfigFile" [unmodelled],
        /// Another template for the bootstrap.
        proxy_bootstrap_template_path: Option<Opaque> = "proxyBootstrapTemplatePath" [unmodelled],
    }

    open struct GatewayTopology {
        /// How many proxies in front of a gateway are trusted to name the client.
        trusted_proxies: Option<Spanned<u32>> = "numTrustedProxies",
        /// What a gateway does with the header `x-forwarded-client-cert`.
        client_cert_details: Option<Spanned<ClientCertDetails>> = "forwardClientCertDetails",
        /// Expects a PROXY protocol header on each connection.
        proxy_protocol: Option<Opaque> = "proxyProtocol" [unmodelled],
    }

    open struct ExtensionProvider {
        /// It is the name by which resources refer to the provider.
        name: Text = "name",
        /// An authorization service that is asked over HTTP.
        authz_http: Option<Box<AuthzProvider>> = "envoyExtAuthzHttp" [one_of("provider")],
        /// An authorization service that is asked over gRPC.
        authz_grpc: Option<Box<AuthzProvider>> = "envoyExtAuthzGrpc" [one_of("provider")],
    }

    open struct AuthzProvider {
        /// It is the service's host, as `host` or `namespace/host`.
        service: Text = "service",
        /// It is the service's port.
        port: Spanned<u16> = "port",
        /// How long an answer may take. The default is 600s.
        timeout: Option<Spanned<Duration>> = "timeout",
        /// Whether requests pass when the service fails.
        fail_open: Option<Spanned<bool>> = "failOpen",
        /// Whether the route is chosen again after the answer.
        clear_route_cache: Option<Spanned<bool>> = "clearRouteCache",
        /// The status that clients get when the service fails. The default is 403.
        status_on_error: Option<Text> = "statusOnError",
        /// Sends the request's body too.
        body: Option<AuthzBody> = "includeRequestBodyInCheck",
        /// Put before the path of each check.
        path_prefix: Option<Text> = "pathPrefix",
        /// The older form of `includeRequestHeadersInCheck`.
        headers_in_check: Vec<Text> = "includeHeadersInCheck",
        /// The request's headers that the service sees.
        request_headers_in_check: Vec<Text> = "includeRequestHeadersInCheck",
        /// Fixed headers that the service sees.
        additional_headers_in_check: Labels = "includeAdditionalHeadersInCheck",
        /// The answer's headers that are added to an allowed request.
        headers_to_upstream_on_allow: Vec<Text> = "headersToUpstreamOnAllow",
        /// The answer's headers that a denied client gets.
        headers_to_downstream_on_deny: Vec<Text> = "headersToDownstreamOnDeny",
        /// The answer's headers that an allowed client gets.
        headers_to_downstream_on_allow: Vec<Text> = "headersToDownstreamOnAllow",
    }

    open struct AuthzBody {
        /// How much of the body is sent.
        max_request_bytes: Option<Spanned<u32>> = "maxRequestBytes",
        /// Whether a longer body is cut rather than refused.
        allow_partial_message: Option<Spanned<bool>> = "allowPartialMessage",
        /// Whether the body is sent as bytes rather than text.
        pack_as_bytes: Option<Spanned<bool>> = "packAsBytes",
    }
}

enums! {
    enum OutboundMode {
        RegistryOnly = "REGISTRY_ONLY",
        AllowAny = "ALLOW_ANY",
    }

    enum MeshH2Upgrade {
        DoNotUpgrade = "DO_NOT_UPGRADE",
        Upgrade = "UPGRADE",
    }

    enum Normalization {
        Default = "DEFAULT",
        None = "NONE",
        Base = "BASE",
        MergeSlashes = "MERGE_SLASHES",
        DecodeAndMergeSlashes = "DECODE_AND_MERGE_SLASHES",
    }

    enum ClientCertDetails {
        Undefined = "UNDEFINED",
        Sanitize = "SANITIZE",
        ForwardOnly = "FORWARD_ONLY",
        AppendForward = "APPEND_FORWARD",
        SanitizeSet = "SANITIZE_SET",
        AlwaysForwardOnly = "ALWAYS_FORWARD_ONLY",
    }
}
