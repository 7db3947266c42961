//! Gateway, GatewayClass and ReferenceGrant.

use source::Spanned;

use crate::{Labels, Opaque, Text};

messages! {
    /// A Gateway's `spec`.
    strict struct Gateway {
        /// It says which controller serves the Gateway. Istio's is `istio`.
        class: Text = "gatewayClassName",
        /// They are the ports to listen on, and the host that each serves.
        listeners: Vec<Listener> = "listeners" [required],
        /// The Services of gateway pods that already run. Without any, Istio deploys one.
        addresses: Vec<Address> = "addresses",
        /// Labels and annotations for what Istio deploys.
        infrastructure: Option<Infrastructure> = "infrastructure",
        /// The ListenerSets that may add listeners.
        allowed_listeners: Option<Opaque> = "allowedListeners" [unmodelled],
        /// How clients' certificates are checked, and which one backends are shown.
        tls: Option<Opaque> = "tls" [unmodelled],
        /// Whether routes that name no parent attach here, which Istio ignores.
        default_scope: Option<Text> = "defaultScope" [inert],
    }

    strict struct Listener {
        /// It is what a route's `sectionName` refers to.
        name: Text = "name",
        /// It is a port of the gateway's Service.
        port: Spanned<u32> = "port",
        /// It is HTTP, HTTPS, TLS or TCP, in capitals.
        protocol: Text = "protocol",
        /// The host that it serves, which may start with `*.`. The default is all.
        hostname: Option<Text> = "hostname",
        /// How TLS is ended or passed through.
        tls: Option<ListenerTls> = "tls",
        /// The routes that may attach. The default is those of this namespace.
        allowed_routes: Option<AllowedRoutes> = "allowedRoutes",
    }

    strict struct ListenerTls {
        /// Whether the gateway ends TLS. The default is Terminate.
        mode: Option<Spanned<TlsMode>> = "mode",
        /// The Secrets that hold its certificates.
        certificates: Vec<ObjectRef> = "certificateRefs",
        /// Settings for the controller, such as `gateway.istio.io/tls-terminate-mode`.
        options: Labels = "options",
    }

    strict struct ObjectRef {
        /// The API group of what is referred to.
        group: Option<Text> = "group",
        /// Its kind.
        kind: Option<Text> = "kind",
        /// It names what is referred to.
        name: Text = "name",
        /// Its namespace. Any other than this one needs a ReferenceGrant.
        namespace: Option<Text> = "namespace",
    }

    strict struct AllowedRoutes {
        /// The namespaces whose routes may attach.
        namespaces: Option<RouteNamespaces> = "namespaces",
        /// The kinds that may attach. The default is all that suit the protocol.
        kinds: Vec<RouteKind> = "kinds",
    }

    strict struct RouteNamespaces {
        /// Which namespaces. The default is Same.
        from: Option<Spanned<FromNamespaces>> = "from",
        /// With `from: Selector`, the labels that a Namespace must have.
        selector: Option<NamespaceSelector> = "selector",
    }

    strict struct NamespaceSelector {
        /// Labels that must all be there.
        labels: Labels = "matchLabels",
        /// Conditions on labels that must all hold.
        expressions: Vec<LabelCondition> = "matchExpressions",
    }

    strict struct LabelCondition {
        /// It names the label.
        key: Text = "key",
        /// It is In, NotIn, Exists or DoesNotExist.
        operator: Text = "operator",
        /// The values for In and NotIn.
        values: Vec<Text> = "values",
    }

    strict struct RouteKind {
        /// The kind's API group. The default is the Gateway API's.
        group: Option<Text> = "group",
        /// It is a kind of route, such as HTTPRoute.
        kind: Text = "kind",
    }

    strict struct Address {
        /// Hostname for a Service. The default is IPAddress.
        kind: Option<Text> = "type",
        /// The Service's host, or the IP address.
        value: Option<Text> = "value",
    }

    strict struct Infrastructure {
        /// Labels for the gateway's pods.
        labels: Labels = "labels",
        /// Annotations for its pods and Service.
        annotations: Labels = "annotations" [inert],
        /// A ConfigMap that changes what is deployed.
        parameters: Option<Opaque> = "parametersRef" [unmodelled],
    }

    /// A GatewayClass's `spec`.
    open struct GatewayClass {
        /// It is `istio.io/gateway-controller` for Gateways that Istio serves.
        controller: Text = "controllerName",
    }

    /// A ReferenceGrant's `spec`.
    strict struct ReferenceGrant {
        /// They say who may refer to things in this namespace.
        from: Vec<GrantFrom> = "from" [required],
        /// They say what may be referred to.
        to: Vec<GrantTo> = "to" [required],
    }

    strict struct GrantFrom {
        /// It is `gateway.networking.k8s.io` for a route or a Gateway.
        group: Text = "group",
        /// It is the kind that refers, such as HTTPRoute.
        kind: Text = "kind",
        /// It is the namespace of what refers.
        namespace: Text = "namespace",
    }

    strict struct GrantTo {
        /// It is `""` for a Service or a Secret.
        group: Text = "group",
        /// It is the kind that is referred to, such as Service.
        kind: Text = "kind",
        /// The one that may be referred to. The default is all.
        name: Option<Text> = "name",
    }
}

enums! {
    enum TlsMode {
        Terminate = "Terminate",
        Passthrough = "Passthrough",
    }

    enum FromNamespaces {
        Same = "Same",
        All = "All",
        Selector = "Selector",
    }
}

impl ListenerTls {
    pub fn passes_through(&self) -> bool {
        self.mode.as_deref() == Some(&TlsMode::Passthrough)
    }
}
