//! Service.

use source::Spanned;

use crate::{Labels, PortRef, Text};

messages! {
    /// A Service's `spec`.
    open struct Service {
        /// How the Service is exposed. The default is ClusterIP.
        service_type: Option<Spanned<ServiceType>> = "type",
        /// The Service's virtual address, or `None` for a headless one.
        cluster_ip: Option<Text> = "clusterIP",
        /// The labels of the pods behind the Service.
        selector: Labels = "selector",
        /// The ports that clients call.
        ports: Vec<ServicePort> = "ports",
        /// Whether pods that are not ready get traffic too.
        publish_not_ready_addresses: Option<Spanned<bool>> = "publishNotReadyAddresses",
        /// The DNS name for which an ExternalName Service is an alias.
        external_name: Option<Text> = "externalName",
        /// A preference for nearby endpoints.
        traffic_distribution: Option<Text> = "trafficDistribution",
        /// `Local` keeps traffic on the caller's node, which is not modelled. The default is `Cluster`.
        internal_traffic_policy: Option<Text> = "internalTrafficPolicy",
    }

    open struct ServicePort {
        /// The port's name. A prefix such as `http-` tells Istio its protocol.
        name: Option<Text> = "name",
        /// The number that clients call.
        port: Spanned<u16> = "port",
        /// The pod's port, by number or name. The default is `port`.
        target_port: Option<Spanned<PortRef>> = "targetPort",
        /// The transport. The default is TCP.
        protocol: Option<Spanned<Transport>> = "protocol",
        /// The application protocol. It outranks the port's name.
        app_protocol: Option<Text> = "appProtocol",
    }
}

enums! {
    enum ServiceType {
        ClusterIp = "ClusterIP",
        NodePort = "NodePort",
        LoadBalancer = "LoadBalancer",
        ExternalName = "ExternalName",
    }

    enum Transport {
        Tcp = "TCP",
        Udp = "UDP",
        Sctp = "SCTP",
    }
}
