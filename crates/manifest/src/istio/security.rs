//! PeerAuthentication and AuthorizationPolicy.

use source::Spanned;

use crate::{Map, Text, WorkloadSelector};

messages! {
    /// A PeerAuthentication's `spec`.
    strict struct PeerAuthentication {
        /// The pods that it is for. Without one, it is for the whole namespace.
        selector: Option<WorkloadSelector> = "selector",
        /// Whether those pods accept mutual TLS, plaintext or both.
        mtls: Option<PeerMtls> = "mtls",
        /// Exceptions, by the number of the pod's own port.
        port_level_mtls: Option<Map<PeerMtls>> = "portLevelMtls",
    }

    strict struct PeerMtls {
        /// UNSET, the default, inherits from the namespace or the mesh.
        mode: Option<Spanned<PeerMode>> = "mode",
    }

    /// An AuthorizationPolicy's `spec`.
    strict struct AuthorizationPolicy {
        /// The pods that it is for. Without one, it is for the whole namespace.
        selector: Option<WorkloadSelector> = "selector" [one_of("target")],
        /// The older form of `targetRefs`.
        target_ref: Option<PolicyTarget> = "targetRef" [one_of("target")],
        /// The Kubernetes Gateways or the services that it is for.
        target_refs: Vec<PolicyTarget> = "targetRefs" [one_of("target")],
        /// The action applies to a request that matches any of them.
        rules: Vec<AccessRule> = "rules",
        /// What happens to a request that matches. The default is ALLOW.
        action: Option<Spanned<AccessAction>> = "action",
        /// The outside authorizer that a CUSTOM policy asks.
        provider: Option<AccessProvider> = "provider",
    }

    strict struct PolicyTarget {
        /// The target's API group. It is empty for a Service.
        group: Option<Text> = "group",
        /// It is Gateway, GatewayClass, Service or ServiceEntry.
        kind: Text = "kind",
        /// It is the target's name.
        name: Text = "name",
        /// Must be empty: the target is in the policy's namespace.
        namespace: Option<Text> = "namespace",
    }

    strict struct AccessProvider {
        /// One of the mesh's `extensionProviders`.
        name: Option<Text> = "name",
    }

    strict struct AccessRule {
        /// Who is calling. Any one entry must match.
        from: Vec<AccessFrom> = "from",
        /// What is called. Any one entry must match.
        to: Vec<AccessTo> = "to",
        /// Further conditions, all of which must hold.
        when: Vec<AccessCondition> = "when",
    }

    strict struct AccessFrom {
        /// It describes a caller.
        source: AccessSource = "source",
    }

    strict struct AccessTo {
        /// It describes a call.
        operation: AccessOperation = "operation",
    }

    strict struct AccessSource {
        /// Identities from mutual TLS, as `cluster.local/ns/NAMESPACE/sa/ACCOUNT`.
        principals: Vec<Text> = "principals",
        /// Like `principals`, for those that do not match.
        not_principals: Vec<Text> = "notPrincipals",
        /// Identities from a JWT, as `ISSUER/SUBJECT`.
        request_principals: Vec<Text> = "requestPrincipals",
        /// Like `requestPrincipals`, for those that do not match.
        not_request_principals: Vec<Text> = "notRequestPrincipals",
        /// Namespaces, as mutual TLS tells them.
        namespaces: Vec<Text> = "namespaces",
        /// Like `namespaces`, for those that do not match.
        not_namespaces: Vec<Text> = "notNamespaces",
        /// Service accounts, as `NAME` or `NAMESPACE/NAME`.
        service_accounts: Vec<Text> = "serviceAccounts",
        /// Like `serviceAccounts`, for those that do not match.
        not_service_accounts: Vec<Text> = "notServiceAccounts",
        /// Trust domains, as mutual TLS tells them.
        trust_domains: Vec<Text> = "trustDomains",
        /// Like `trustDomains`, for those that do not match.
        not_trust_domains: Vec<Text> = "notTrustDomains",
        /// Addresses or ranges that the connection comes from.
        ip_blocks: Vec<Text> = "ipBlocks",
        /// Like `ipBlocks`, for those that do not match.
        not_ip_blocks: Vec<Text> = "notIpBlocks",
        /// Addresses or ranges of the original client, as `x-forwarded-for` tells it.
        remote_ip_blocks: Vec<Text> = "remoteIpBlocks",
        /// Like `remoteIpBlocks`, for those that do not match.
        not_remote_ip_blocks: Vec<Text> = "notRemoteIpBlocks",
    }

    strict struct AccessOperation {
        /// Values of the `Host` header.
        hosts: Vec<Text> = "hosts",
        /// Like `hosts`, for those that do not match.
        not_hosts: Vec<Text> = "notHosts",
        /// The pod's own ports, in quotes.
        ports: Vec<Text> = "ports",
        /// Like `ports`, for those that do not match.
        not_ports: Vec<Text> = "notPorts",
        /// HTTP methods.
        methods: Vec<Text> = "methods",
        /// Like `methods`, for those that do not match.
        not_methods: Vec<Text> = "notMethods",
        /// Paths, with a `*` at one end or with `{*}` and `{**}` for segments.
        paths: Vec<Text> = "paths",
        /// Like `paths`, for those that do not match.
        not_paths: Vec<Text> = "notPaths",
    }

    strict struct AccessCondition {
        /// It names what is tested, such as `request.headers[user-agent]`.
        key: Text = "key",
        /// The values that match.
        values: Vec<Text> = "values",
        /// The values that do not match.
        not_values: Vec<Text> = "notValues",
    }
}

enums! {
    enum PeerMode {
        Unset = "UNSET",
        Disable = "DISABLE",
        Permissive = "PERMISSIVE",
        Strict = "STRICT",
    }

    enum AccessAction {
        Allow = "ALLOW",
        Deny = "DENY",
        Audit = "AUDIT",
        Custom = "CUSTOM",
    }
}
