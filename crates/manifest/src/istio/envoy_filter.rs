//! EnvoyFilter: patches to the configuration that istiod generates.

use source::{Diagnostic, Node, Span, Spanned, Value};

use crate::schema::decode::Decode;
use crate::schema::{Type, notation};
use crate::{Labels, Opaque, PolicyTarget, SidecarSelector, Text};

messages! {
    /// An EnvoyFilter's `spec`.
    strict struct EnvoyFilter {
        /// The pods that it is for. Without one, it is for the whole namespace.
        selector: Option<SidecarSelector> = "workloadSelector" [one_of("target")],
        /// The Kubernetes Gateways that it is for.
        target_refs: Vec<PolicyTarget> = "targetRefs" [one_of("target")],
        /// The changes to make, and where.
        patches: Vec<ConfigPatch> = "configPatches",
        /// Lower numbers are applied first. The default is 0.
        priority: Option<Spanned<i32>> = "priority",
    }

    strict struct ConfigPatch {
        /// It is the kind of thing to change, such as `HTTP_FILTER`.
        apply_to: Spanned<ApplyTo> = "applyTo",
        /// Which things of that kind to change. The default is all.
        condition: Option<PatchMatch> = "match",
        /// It says what to do to them.
        patch: PatchAction = "patch",
    }

    strict struct PatchAction {
        /// It is what to do, such as `MERGE` or `INSERT_BEFORE`.
        operation: Spanned<PatchOperation> = "operation",
        /// Envoy configuration, of the kind that `applyTo` names.
        value: Option<FreeForm> = "value",
        /// Meant to place an added filter. istiod does not read it.
        filter_class: Option<Spanned<FilterClass>> = "filterClass" [inert],
    }

    strict struct PatchMatch {
        /// Which side of a sidecar, or a gateway. The default is ANY.
        context: Option<Spanned<PatchContext>> = "context",
        /// Conditions on the proxy itself.
        proxy: Option<ProxyMatch> = "proxy",
        /// Conditions on a listener and what it holds.
        listener: Option<ListenerMatch> = "listener" [one_of("object")],
        /// Conditions on a route configuration and what it holds.
        route_configuration: Option<TableMatch> = "routeConfiguration" [one_of("object")],
        /// Conditions on a cluster.
        cluster: Option<ClusterMatch> = "cluster" [one_of("object")],
        /// Conditions for a waypoint of ambient mode.
        waypoint: Option<Opaque> = "waypoint" [one_of("object"), unmodelled],
    }

    strict struct ProxyMatch {
        /// A regex that is looked for in the proxy's Istio version.
        version: Option<Text> = "proxyVersion",
        /// Values that the proxy's node metadata must have.
        metadata: Labels = "metadata",
    }

    strict struct ListenerMatch {
        /// The listener's port. For inbound traffic and gateways, the pod's own.
        port_number: Option<Spanned<u32>> = "portNumber",
        /// istiod does not read it.
        port_name: Option<Text> = "portName" [inert],
        /// Conditions on one of its filter chains.
        filter_chain: Option<ChainMatch> = "filterChain",
        /// The name of one of its listener filters.
        listener_filter: Option<Text> = "listenerFilter",
        /// The listener's name, as in `0.0.0.0_80`.
        name: Option<Text> = "name",
    }

    strict struct ChainMatch {
        /// The filter chain's name.
        name: Option<Text> = "name",
        /// One of the server names that the chain is for.
        sni: Option<Text> = "sni",
        /// `tls` or `raw_buffer`.
        transport_protocol: Option<Text> = "transportProtocol",
        /// ALPN names, with commas between, all of which the chain must have.
        application_protocols: Option<Text> = "applicationProtocols",
        /// One of its network filters.
        filter: Option<FilterMatch> = "filter",
        /// The port that the chain is for.
        destination_port: Option<Spanned<u32>> = "destinationPort",
    }

    strict struct FilterMatch {
        /// It is the network filter's name.
        name: Option<Text> = "name",
        /// One of the connection manager's HTTP filters.
        sub_filter: Option<SubFilterMatch> = "subFilter",
    }

    strict struct SubFilterMatch {
        /// It is the HTTP filter's name.
        name: Option<Text> = "name",
    }

    strict struct TableMatch {
        /// The port of the Service, or of the Gateway's server.
        port_number: Option<Spanned<u32>> = "portNumber",
        /// The port's name in a Gateway's HTTPS server.
        port_name: Option<Text> = "portName",
        /// The Gateway of an HTTPS server, as `NAMESPACE/NAME`.
        gateway: Option<Text> = "gateway",
        /// Conditions on one of its virtual hosts.
        vhost: Option<VirtualHostMatch> = "vhost",
        /// The route configuration's name.
        name: Option<Text> = "name",
    }

    strict struct VirtualHostMatch {
        /// The virtual host's name, as `HOST:PORT`.
        name: Option<Text> = "name",
        /// One of its domains.
        domain_name: Option<Text> = "domainName",
        /// Conditions on one of its routes.
        route: Option<PatchRouteMatch> = "route",
    }

    strict struct PatchRouteMatch {
        /// The route's name in Envoy.
        name: Option<Text> = "name",
        /// What the route does. The default is ANY.
        action: Option<Spanned<PatchRouteAction>> = "action",
    }

    strict struct ClusterMatch {
        /// The Service's port; for inbound clusters, the pod's own.
        port_number: Option<Spanned<u32>> = "portNumber",
        /// The service's host, in full.
        service: Option<Text> = "service",
        /// The subset's name.
        subset: Option<Text> = "subset",
        /// The cluster's name. With it, the other conditions are not read.
        name: Option<Text> = "name",
    }
}

enums! {
    enum ApplyTo {
        Listener = "LISTENER",
        FilterChain = "FILTER_CHAIN",
        NetworkFilter = "NETWORK_FILTER",
        HttpFilter = "HTTP_FILTER",
        RouteConfiguration = "ROUTE_CONFIGURATION",
        VirtualHost = "VIRTUAL_HOST",
        HttpRoute = "HTTP_ROUTE",
        Cluster = "CLUSTER",
        ExtensionConfig = "EXTENSION_CONFIG",
        Bootstrap = "BOOTSTRAP",
        ListenerFilter = "LISTENER_FILTER",
    }

    enum PatchOperation {
        Merge = "MERGE",
        Add = "ADD",
        Remove = "REMOVE",
        InsertBefore = "INSERT_BEFORE",
        InsertAfter = "INSERT_AFTER",
        InsertFirst = "INSERT_FIRST",
        Replace = "REPLACE",
    }

    enum FilterClass { Unspecified = "UNSPECIFIED", Authn = "AUTHN", Authz = "AUTHZ", Stats = "STATS", }

    enum PatchContext {
        Any = "ANY",
        SidecarInbound = "SIDECAR_INBOUND",
        SidecarOutbound = "SIDECAR_OUTBOUND",
        Gateway = "GATEWAY",
        Waypoint = "WAYPOINT",
    }

    enum PatchRouteAction {
        Any = "ANY",
        Route = "ROUTE",
        Redirect = "REDIRECT",
        DirectResponse = "DIRECT_RESPONSE",
    }
}

/// A value that is kept as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeForm(pub Node);

impl Decode for FreeForm {
    const TYPE: Type = Type::Any;

    fn decode(value: &Value, span: Span) -> Self {
        FreeForm(Node {
            span,
            value: value.clone(),
        })
    }
}

impl FreeForm {
    /// As an instance of Envoy's message with this full name.
    pub fn read(&self, message: &str) -> (xds::Node, Vec<Diagnostic>) {
        xds::read_patch(&self.0, message, notation::duration)
    }
}

impl ApplyTo {
    /// The full name of the message that a patch's value is.
    pub fn message(self) -> &'static str {
        match self {
            ApplyTo::Listener => xds::Layer::Listener.message(),
            ApplyTo::ListenerFilter => "envoy.config.listener.v3.ListenerFilter",
            ApplyTo::FilterChain => "envoy.config.listener.v3.FilterChain",
            ApplyTo::NetworkFilter => "envoy.config.listener.v3.Filter",
            ApplyTo::HttpFilter => {
                "envoy.extensions.filters.network.http_connection_manager.v3.HttpFilter"
            }
            ApplyTo::RouteConfiguration => xds::Layer::Route.message(),
            ApplyTo::VirtualHost => "envoy.config.route.v3.VirtualHost",
            ApplyTo::HttpRoute => "envoy.config.route.v3.Route",
            ApplyTo::Cluster => xds::Layer::Cluster.message(),
            ApplyTo::ExtensionConfig => xds::EXTENSION_CONFIG,
            ApplyTo::Bootstrap => xds::BOOTSTRAP,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            ApplyTo::Listener => "listener",
            ApplyTo::ListenerFilter => "listener filter",
            ApplyTo::FilterChain => "filter chain",
            ApplyTo::NetworkFilter => "network filter",
            ApplyTo::HttpFilter => "HTTP filter",
            ApplyTo::RouteConfiguration => "route configuration",
            ApplyTo::VirtualHost => "virtual host",
            ApplyTo::HttpRoute => "route",
            ApplyTo::Cluster => "cluster",
            ApplyTo::ExtensionConfig => "extension config",
            ApplyTo::Bootstrap => "bootstrap",
        }
    }
}

/// The network filter that holds the HTTP filters.
pub const CONNECTION_MANAGER: &str = "envoy.filters.network.http_connection_manager";
