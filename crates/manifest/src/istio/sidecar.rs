//! Sidecar: what a workload's proxy is told of the mesh, and how it listens.

use source::Spanned;

use crate::{ConnectionPool, Destination, GatewayTls, Labels, OutboundMode, Text};

messages! {
    /// A Sidecar's `spec`.
    strict struct Sidecar {
        /// The pods that it is for. Without one, it is the namespace's default.
        selector: Option<SidecarSelector> = "workloadSelector",
        /// The ports on which the pod is called, in place of those of its Services.
        ingress: Vec<IngressListener> = "ingress",
        /// The hosts that the proxy is told of. The default is all.
        egress: Vec<EgressListener> = "egress",
        /// Limits on connections and requests to the pod.
        inbound_connection_pool: Option<ConnectionPool> = "inboundConnectionPool",
        /// What is done with traffic for hosts that the proxy is not told of.
        outbound_traffic_policy: Option<OutboundPolicy> = "outboundTrafficPolicy",
    }

    strict struct SidecarSelector {
        /// The labels that a pod must have.
        labels: Labels = "labels",
    }

    strict struct IngressListener {
        /// It is the port that is called.
        port: SidecarPort = "port",
        /// The address to listen on.
        bind: Option<Text> = "bind",
        /// Whether connections are redirected to the listener.
        capture_mode: Option<Spanned<CaptureMode>> = "captureMode",
        /// Where the app listens, as in `127.0.0.1:8080`.
        default_endpoint: Option<Text> = "defaultEndpoint",
        /// Terminates TLS for the app. istiod ignores it by default.
        tls: Option<GatewayTls> = "tls",
        /// Limits on this port's connections and requests.
        connection_pool: Option<ConnectionPool> = "connectionPool",
    }

    strict struct EgressListener {
        /// The one port that these hosts are for. Without it, they are for all other ports.
        port: Option<SidecarPort> = "port",
        /// The address to listen on.
        bind: Option<Text> = "bind",
        /// Whether connections are redirected to the listener.
        capture_mode: Option<Spanned<CaptureMode>> = "captureMode",
        /// They are written `namespace/host`. `.` is the pod's namespace, `*` is any and `~` none.
        hosts: Vec<Text> = "hosts" [required],
    }

    strict struct SidecarPort {
        /// The port's number.
        number: Option<Spanned<u32>> = "number",
        /// The port's protocol, such as HTTP or TCP.
        protocol: Option<Text> = "protocol",
        /// A name for the port.
        name: Option<Text> = "name" [inert],
        /// In the schema, but refused by Istio.
        target_port: Option<Spanned<u32>> = "targetPort" [inert],
    }

    strict struct OutboundPolicy {
        /// ALLOW_ANY passes the traffic on. REGISTRY_ONLY, or no mode, blocks it.
        mode: Option<Spanned<OutboundMode>> = "mode",
        /// Under ALLOW_ANY, the service that gets the traffic.
        egress_proxy: Option<Destination> = "egressProxy",
    }
}

enums! {
    enum CaptureMode {
        Default = "DEFAULT",
        Iptables = "IPTABLES",
        None = "NONE",
    }
}

impl SidecarPort {
    /// 0 stands for a Unix socket.
    pub fn port(&self) -> u16 {
        let number = self.number.as_deref().copied().unwrap_or_default();
        u16::try_from(number).unwrap_or_default()
    }

    /// Whether the app uses the port as its HTTP proxy, for hosts on any port.
    pub fn is_http_proxy(&self) -> bool {
        (self.protocol.as_ref()).is_some_and(|name| name.eq_ignore_ascii_case("HTTP_PROXY"))
    }
}
