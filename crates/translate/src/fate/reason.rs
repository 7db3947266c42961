//! Why istiod leaves something out, and the text that is responsible.

use smol_str::SmolStr;
use source::Span;

use super::ResourceId;

/// Displays as a clause that can follow "left out: ".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// An HTTPRoute or GRPCRoute has no parent here that accepts it.
    NotAttached {
        parent: Span,
    },
    /// istiod cannot translate one of a route's filters or backends.
    UnusableRoute {
        cause: Span,
    },
    /// A route's parent is a Service of another namespace.
    ForOtherCallers {
        parent: Span,
    },
    /// An earlier rule takes every request, and istiod stops there.
    AfterCatchAll {
        rule: Span,
        label: SmolStr,
    },
    /// The match asks for other source labels or another namespace.
    OtherSource {
        condition: Span,
    },
    OtherPort {
        condition: Span,
    },
    OnlyGateways {
        gateways: Span,
    },
    NotExported {
        export_to: Span,
    },
    /// Another resource has the host, being older or nearer to the client.
    LostTo(ResourceId),
    /// An earlier subset has the same name.
    RepeatedSubset {
        first: Span,
    },
    /// An older DestinationRule for the host has a `trafficPolicy`.
    RepeatedPolicy {
        first: Span,
    },
    /// A DestinationRule's `workloadSelector` does not pick this proxy.
    OtherClient {
        selector: Span,
    },
    /// A DestinationRule for a closer host hides it, without applying to this proxy itself.
    HiddenRule,
    /// A DestinationRule is for an ExternalName Service.
    AliasHasNoCluster {
        alias: Span,
    },
    /// A subset of a DNS service has no endpoints.
    NothingToLookUp,
    /// A `credentialName` is in a DestinationRule that has no `workloadSelector`.
    SecretNeedsSelector,
    /// No Service that this proxy sees has the host.
    NoService {
        host: Span,
    },
    /// The host has no port that is declared as TLS or HTTPS.
    NoTlsPort {
        host: Span,
    },
    /// The host has only HTTP and TLS ports.
    NoTcpPort {
        host: Span,
    },
    /// An earlier `tls` match has the same server names and subnets.
    RepeatedMatch {
        first: Span,
    },
    /// The port of another service has the same address and number.
    AddressTaken {
        by: Span,
    },
    /// The proxy itself listens on this number.
    ReservedPort {
        port: Span,
    },
    /// The host is served on no port that this proxy reads as HTTP.
    NoHttpPort {
        host: Span,
    },
    /// It has no hosts, so it is there for others to delegate to.
    NoHosts,
    /// A DestinationRule counts only in the client's, the Service's or the root namespace.
    OtherNamespace,
    NoDelegate {
        delegate: Span,
    },
    /// Only a VirtualService without hosts can be delegated to.
    DelegateHasHosts {
        host: Span,
    },
    DelegateNotExported {
        export_to: Span,
    },
    /// A delegate's match is not within that of the rule which delegates to it.
    DelegateConflict {
        field: &'static str,
        root: Span,
    },
    /// A Gateway's `selector` does not pick this pod.
    OtherGatewayPods {
        selector: Span,
    },
    /// A Gateway that is tied to a Service can open only that Service's ports.
    PortNotOnService {
        port: Span,
    },
    /// An older server without TLS has the port.
    PortTaken {
        by: Span,
    },
    /// An older server with `tls` has the host on this port.
    RepeatedHost {
        first: Span,
    },
    /// A server that does not read HTTP has no rule to follow.
    NoRuleForServer {
        passes_tls: bool,
    },
    /// An AUTO_PASSTHROUGH server's hosts cover no service of the mesh.
    NothingToRelay,
    /// A VirtualService without `gateways` is for sidecars alone.
    NoGateways,
    OtherGateways {
        gateways: Span,
    },
    /// `name` is `namespace/name`.
    UnknownGateway {
        name: SmolStr,
        entry: Span,
    },
    /// The Gateway exists, but opens nothing on this pod.
    IdleGateway {
        name: SmolStr,
        entry: Span,
    },
    HostNotAdmitted {
        hosts: Span,
    },
    /// A server's host is written `namespace/host`, for another namespace.
    NamespaceNotAdmitted {
        host: Span,
    },
    /// The server that admits the host speaks a protocol for which there are no rules.
    OtherProtocol {
        port: Span,
    },
    NoServerForRule,
    /// An earlier `tcp` rule has the server.
    ServerTaken {
        first: Span,
    },
    /// The proxy's Sidecar does not import it.
    OutsideSidecar {
        hosts: Span,
    },
    /// An ALLOW rule tests what a TCP port cannot see.
    AllowNeedsHttp {
        field: Span,
    },
    /// So does a rule of another action, which stays without those fields.
    FieldNeedsHttp {
        field: Span,
    },
    /// A proxy follows one Sidecar alone.
    OtherSidecar(ResourceId),
    SidecarOfOtherPods {
        selector: Span,
    },
    SidecarOfOtherNamespace,
    OtherPods {
        selector: Span,
    },
    OtherTarget {
        target: Span,
    },
    /// An EnvoyFilter's patch changed nothing.
    PatchMissed {
        why: SmolStr,
        span: Span,
    },
    /// A PeerAuthentication's `selector` does not pick this pod.
    PeerOfOtherPods {
        selector: Span,
    },
    PeerSelectorInRoot {
        selector: Span,
    },
    PeerOnGateway,
    /// Of the PeerAuthentications of one level, the oldest alone counts.
    OlderPeer(ResourceId),
    NarrowerPeer(ResourceId),
    /// A Gateway, on a sidecar.
    NotAGateway,
    SidecarOnGateway,
    /// A Gateway API Gateway is another controller's, or has no valid listener.
    NoListenerServed {
        class: Span,
    },
    /// A WorkloadEntry is no service's endpoint.
    NoServiceSelects,
    /// It bears on other resources, and makes no configuration of its own.
    ForIstiod,
    NoPatches,
}

impl Reason {
    /// The text that is responsible.
    pub fn span(&self) -> Option<Span> {
        match self {
            Reason::AfterCatchAll { rule: span, .. }
            | Reason::OtherSource { condition: span }
            | Reason::NotAttached { parent: span }
            | Reason::UnusableRoute { cause: span }
            | Reason::ForOtherCallers { parent: span }
            | Reason::OtherPort { condition: span }
            | Reason::OnlyGateways { gateways: span }
            | Reason::NotExported { export_to: span }
            | Reason::RepeatedSubset { first: span }
            | Reason::NoTlsPort { host: span }
            | Reason::NoTcpPort { host: span }
            | Reason::AllowNeedsHttp { field: span }
            | Reason::FieldNeedsHttp { field: span }
            | Reason::RepeatedMatch { first: span }
            | Reason::AddressTaken { by: span }
            | Reason::ReservedPort { port: span }
            | Reason::RepeatedPolicy { first: span }
            | Reason::OtherClient { selector: span }
            | Reason::AliasHasNoCluster { alias: span }
            | Reason::NoDelegate { delegate: span }
            | Reason::DelegateHasHosts { host: span }
            | Reason::DelegateNotExported { export_to: span }
            | Reason::DelegateConflict { root: span, .. }
            | Reason::OtherGatewayPods { selector: span }
            | Reason::PortNotOnService { port: span }
            | Reason::PortTaken { by: span }
            | Reason::RepeatedHost { first: span }
            | Reason::OtherGateways { gateways: span }
            | Reason::UnknownGateway { entry: span, .. }
            | Reason::IdleGateway { entry: span, .. }
            | Reason::HostNotAdmitted { hosts: span }
            | Reason::NamespaceNotAdmitted { host: span }
            | Reason::OtherProtocol { port: span }
            | Reason::ServerTaken { first: span }
            | Reason::OutsideSidecar { hosts: span }
            | Reason::SidecarOfOtherPods { selector: span }
            | Reason::OtherPods { selector: span }
            | Reason::OtherTarget { target: span }
            | Reason::PatchMissed { span, .. }
            | Reason::NoListenerServed { class: span }
            | Reason::NoService { host: span }
            | Reason::NoHttpPort { host: span } => Some(*span),
            Reason::HiddenRule | Reason::NothingToLookUp | Reason::SecretNeedsSelector => None,
            Reason::LostTo(winner) | Reason::OtherSidecar(winner) => Some(winner.span),
            Reason::SidecarOfOtherNamespace | Reason::PeerOnGateway => None,
            Reason::PeerOfOtherPods { selector } | Reason::PeerSelectorInRoot { selector } => {
                Some(*selector)
            }
            Reason::OlderPeer(winner) | Reason::NarrowerPeer(winner) => Some(winner.span),
            Reason::NoRuleForServer { .. } | Reason::NothingToRelay => None,
            Reason::NoGateways | Reason::NoServerForRule => None,
            Reason::NoHosts | Reason::OtherNamespace => None,
            Reason::NotAGateway | Reason::SidecarOnGateway | Reason::NoServiceSelects => None,
            Reason::ForIstiod | Reason::NoPatches => None,
        }
    }
}
