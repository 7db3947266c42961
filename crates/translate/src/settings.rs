//! Mesh-wide settings, which every stage takes as data.

use std::rc::Rc;
use std::time::Duration;

use manifest::{
    ExtensionProvider, GatewayTopology, HttpRetry, Kind, LocalitySetting, MeshConfig,
    MeshH2Upgrade, Normalization, OutboundMode, Resource, TcpKeepalive, Text,
};
use smol_str::SmolStr;
use source::{Span, Spanned};

/// The default is Istio's default profile. So is whatever is `None` or empty.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Where rules for the whole mesh live.
    pub root_namespace: SmolStr,
    /// The suffix of the cluster's DNS names.
    pub cluster_domain: SmolStr,
    pub trust_domain: SmolStr,
    pub trust_domain_aliases: Vec<Text>,
    pub cluster_id: SmolStr,
    pub connect_timeout: Duration,
    /// Where `connect_timeout` is written.
    pub connect_timeout_span: Option<Span>,
    /// The line that blocks unknown hosts. A Sidecar can override it: ask the proxy's `Scope`.
    pub registry_only: Option<Span>,
    /// The `exportTo` of Services and ServiceEntries that have none.
    pub service_export_to: Vec<Text>,
    pub virtual_service_export_to: Vec<Text>,
    pub destination_rule_export_to: Vec<Text>,
    pub default_retries: Option<HttpRetry>,
    pub path_normalization: Option<Spanned<Normalization>>,
    /// It replaces the default, which is `enabled: true` and no more.
    pub locality: Option<LocalitySetting>,
    /// The line that turns automatic mutual TLS off.
    pub auto_mtls_off: Option<Span>,
    pub tcp_keepalive: Option<TcpKeepalive>,
    /// The line that upgrades HTTP/1.1 to HTTP/2.
    pub h2_upgrade: Option<Span>,
    /// By default there is no limit, which is written as zero.
    pub protocol_detection_timeout: Option<Spanned<Duration>>,
    /// The default is a minute.
    pub dns_refresh_rate: Option<Spanned<Duration>>,
    pub extension_providers: Vec<ExtensionProvider>,
    pub gateway_topology: Option<GatewayTopology>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            root_namespace: "istio-system".into(),
            cluster_domain: "cluster.local".into(),
            trust_domain: "cluster.local".into(),
            trust_domain_aliases: Vec::new(),
            cluster_id: "Kubernetes".into(),
            connect_timeout: Duration::from_secs(10),
            connect_timeout_span: None,
            registry_only: None,
            service_export_to: Vec::new(),
            virtual_service_export_to: Vec::new(),
            destination_rule_export_to: Vec::new(),
            default_retries: None,
            path_normalization: None,
            locality: None,
            auto_mtls_off: None,
            tcp_keepalive: None,
            h2_upgrade: None,
            protocol_detection_timeout: None,
            dns_refresh_rate: None,
            extension_providers: Vec::new(),
            gateway_topology: None,
        }
    }
}

impl Settings {
    /// Reads the ConfigMap `istio`. Of several, the one in `istio-system` counts, else the last.
    pub fn of(resources: &[Rc<Resource>]) -> Settings {
        let mut chosen = None;
        for resource in resources {
            if let Kind::MeshConfig(config) = &resource.kind {
                let at_home = resource.meta.namespace == "istio-system";
                if at_home || !matches!(chosen, Some((_, true))) {
                    chosen = Some((config, at_home));
                }
            }
        }
        chosen.map_or_else(Settings::default, |(config, _)| Settings::written(config))
    }

    fn written(config: &MeshConfig) -> Settings {
        let (config, default) = (config.clone(), Settings::default());
        let or = |text: Option<Text>, default| text.map_or(default, |text| text.value);
        let connect_timeout = config.connect_timeout.as_ref();
        let outbound = config.outbound_traffic_policy;
        let h2_upgrade = (config.h2_upgrade_policy).filter(|it| it.value == MeshH2Upgrade::Upgrade);
        Settings {
            root_namespace: or(config.root_namespace, default.root_namespace),
            trust_domain: or(config.trust_domain, default.trust_domain),
            trust_domain_aliases: config.trust_domain_aliases,
            connect_timeout: connect_timeout.map_or(default.connect_timeout, |it| it.value),
            connect_timeout_span: connect_timeout.map(|it| it.span),
            registry_only: outbound.and_then(|it| blocking(it.mode.as_ref(), it.span)),
            service_export_to: config.service_export_to,
            virtual_service_export_to: config.virtual_service_export_to,
            destination_rule_export_to: config.destination_rule_export_to,
            default_retries: config.default_retries,
            path_normalization: config.path_normalization.and_then(|it| it.normalization),
            locality: config.locality,
            auto_mtls_off: config.auto_mtls.filter(|on| !on.value).map(|it| it.span),
            tcp_keepalive: config.tcp_keepalive,
            h2_upgrade: h2_upgrade.map(|it| it.span),
            protocol_detection_timeout: config.protocol_detection_timeout,
            dns_refresh_rate: config.dns_refresh_rate,
            extension_providers: config.extension_providers,
            gateway_topology: config.proxy.and_then(|it| it.gateway_topology),
            ..default
        }
    }
}

/// The text by which an `outboundTrafficPolicy` blocks unknown hosts, as one without a mode does.
pub(crate) fn blocking(mode: Option<&Spanned<OutboundMode>>, policy: Span) -> Option<Span> {
    match mode {
        Some(mode) => (mode.value == OutboundMode::RegistryOnly).then_some(mode.span),
        None => Some(policy),
    }
}
