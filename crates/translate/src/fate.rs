//! What became of each thing written, on one proxy.

use std::fmt;

use smol_str::SmolStr;
use source::Span;

/// A rule has one fate for each virtual host that it stands in, or would have stood in.
#[derive(Clone, Debug, PartialEq)]
pub struct Fate {
    pub resource: ResourceId,
    pub part: Part,
    /// The text of the part, or the resource's name.
    pub span: Span,
    pub place: Option<Place>,
    pub outcome: Outcome,
}

/// Displays as `VirtualService default/reviews`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceId {
    pub kind: &'static str,
    pub namespace: SmolStr,
    pub name: SmolStr,
    /// Where its name is written.
    pub span: Span,
    /// For the Gateway API: the name of the Gateway or VirtualService that istiod makes from it.
    pub lowered_as: Option<SmolStr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// One of a VirtualService's hosts, in full.
    Host(SmolStr),
    /// An `http` rule, counted from 0.
    Rule {
        index: usize,
        name: Option<SmolStr>,
    },
    /// An entry of `match` that was left out of a rule that is otherwise applied.
    Match {
        rule: usize,
        index: usize,
    },
    /// A `tls` or `tcp` rule, counted from 0.
    TlsRule(usize),
    TcpRule(usize),
    /// A rule of an AuthorizationPolicy, counted from 0. It has a fate for HTTP and one for TCP.
    AccessRule(usize),
    /// A Gateway's server, counted from 0.
    Server {
        index: usize,
        pod_port: u16,
    },
    /// A port of a Service or ServiceEntry.
    Port(u16),
    Subset(SmolStr),
    /// A `trafficPolicy`, or a setting in one.
    Policy,
    /// One of an EnvoyFilter's `configPatches`, counted from 0.
    Patch(usize),
}

/// Where a rule stands in the generated routes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub route_config: SmolStr,
    pub virtual_host: SmolStr,
    /// How many of the virtual host's routes come before it.
    pub position: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Applied,
    /// It adds to this older resource for the same host.
    Merged(ResourceId),
    LeftOut(Reason),
}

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

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Reason::AfterCatchAll { label, .. } => {
                return write!(out, "{label} comes first and matches every request");
            }
            Reason::LostTo(winner) => return write!(out, "{winner} takes precedence for the host"),
            Reason::NotAttached { .. } => "its `parentRefs` give it no rule on this proxy",
            Reason::UnusableRoute { .. } => "istiod cannot translate one of its filters or backends, and drops all its rules",
            Reason::ForOtherCallers { .. } => "a route on another namespace's Service is only for callers in the route's own",
            Reason::OtherSource { .. } => "its match is for another sender",
            Reason::NoTlsPort { .. } => "the host has no port that is declared as TLS or HTTPS",
            Reason::NoTcpPort { .. } => "the host has only HTTP and TLS ports",
            Reason::RepeatedMatch { .. } => "an earlier rule matches the same server names",
            Reason::AddressTaken { .. } => "another service has this port at the same address, and nothing tells their connections apart",
            Reason::ReservedPort { .. } => "the sidecar keeps this port for itself",
            Reason::AllowNeedsHttp { .. } => "it tests an HTTP field, so it allows nothing on a TCP port",
            Reason::FieldNeedsHttp { .. } => "on a TCP port it goes without its HTTP fields, and so matches more",
            Reason::OtherPort { .. } => "its match is for another port",
            Reason::OnlyGateways { .. } => "`gateways` does not list `mesh`, so sidecars ignore it",
            Reason::NotExported { .. } => "`exportTo` leaves out this proxy's namespace",
            Reason::RepeatedSubset { .. } => "an older DestinationRule has a subset of this name",
            Reason::RepeatedPolicy { .. } => "an older DestinationRule has a `trafficPolicy`, and Istio keeps only the first",
            Reason::OtherClient { .. } => "its `workloadSelector` does not pick this pod",
            Reason::HiddenRule => "a rule that is closer to the host hides it, although that one is not exported here",
            Reason::AliasHasNoCluster { .. } => "an ExternalName Service has no cluster, so write the rule for the host that it stands for",
            Reason::NothingToLookUp => "it picks no endpoint, and a DNS cluster cannot be empty",
            Reason::SecretNeedsSelector => "a sidecar reads `credentialName` only in a rule with a `workloadSelector`, so it sends plain text",
            Reason::NoService { .. } => "this proxy knows no Service of that host",
            Reason::NoHttpPort { .. } => "the host has no HTTP port",
            Reason::NoDelegate { .. } => "the VirtualService that it delegates to does not exist",
            Reason::DelegateHasHosts { .. } => "the VirtualService that it delegates to has `hosts`, which a delegate must not",
            Reason::DelegateNotExported { .. } => "its delegate's `exportTo` leaves out this rule's namespace",
            Reason::DelegateConflict { field, .. } => {
                return write!(out, "istiod cannot fit its match under the `{field}` of the rule that delegates to it");
            }
            Reason::OtherGatewayPods { .. } => "its `selector` does not pick this pod",
            Reason::PortNotOnService { .. } => "the gateway's Service has no such port",
            Reason::PortTaken { .. } => "an older server has this port, and only plain HTTP servers can share one without TLS",
            Reason::RepeatedHost { .. } => "an older server with `tls` has one of its hosts on this port",
            Reason::NoRuleForServer { passes_tls: true } => "no VirtualService has a `tls` rule for it",
            Reason::NoRuleForServer { .. } => "no VirtualService has a `tcp` rule for it",
            Reason::NothingToRelay => "its hosts cover no service of the mesh",
            Reason::NoGateways => "it has no `gateways`, so only sidecars follow it",
            Reason::OtherGateways { .. } => "`gateways` does not list this Gateway",
            Reason::UnknownGateway { name, .. } => {
                return write!(out, "`gateways` asks for the Gateway {name}, and that namespace has none of the name");
            }
            Reason::IdleGateway { name, .. } => {
                return write!(out, "it is bound to the Gateway {name}, which opens no port on this pod");
            }
            Reason::HostNotAdmitted { .. } => "the Gateway's `hosts` do not include its host",
            Reason::NamespaceNotAdmitted { .. } => "the Gateway keeps this host for the VirtualServices of another namespace",
            Reason::OtherProtocol { .. } => "it has no rules for the protocol of the server that has this host",
            Reason::NoServerForRule => "no server of this protocol has one of its hosts",
            Reason::ServerTaken { .. } => "an earlier `tcp` rule takes all of the server's connections",
            Reason::OutsideSidecar { .. } => "it is outside the Sidecar's scope: no `egress` host imports it",
            Reason::OtherSidecar(winner) => return write!(out, "this proxy follows {winner} alone"),
            Reason::SidecarOfOtherPods { .. } => "its `workloadSelector` does not pick this pod",
            Reason::PeerOfOtherPods { .. } => "its `selector` does not pick this pod",
            Reason::PeerSelectorInRoot { .. } => "istiod ignores a PeerAuthentication that has a `selector` in the root namespace",
            Reason::PeerOnGateway => "what a gateway accepts is for its Gateway's `tls` to say",
            Reason::OlderPeer(winner) => return write!(out, "{winner} is as narrow and comes first, and Istio never merges the two"),
            Reason::NarrowerPeer(winner) => return write!(out, "{winner} is narrower, and sets a mode of its own"),
            Reason::SidecarOfOtherNamespace => "it is for the pods of another namespace",
            Reason::OtherPods { .. } => "its selector does not pick this pod",
            Reason::OtherTarget { .. } => "this proxy is not among its targets",
            Reason::PatchMissed { why, .. } => why,
            Reason::NotAGateway => "a Gateway configures gateway pods, and this proxy is a sidecar",
            Reason::SidecarOnGateway => "a gateway follows no Sidecar",
            Reason::NoListenerServed { .. } => "its class is not Istio's, or none of its listeners is valid",
            Reason::NoServiceSelects => "no Service or ServiceEntry selects it",
            Reason::ForIstiod => "it tells istiod which Gateways and references count, and makes no configuration of its own",
            Reason::NoPatches => "it has no patch for this proxy",
            Reason::NoHosts => "it names no hosts, and no VirtualService delegates to it",
            Reason::OtherNamespace => {
                "it is in neither the client's, the Service's nor the root namespace"
            }
        })
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

impl ResourceId {
    /// The name that istiod puts into xDS.
    pub(crate) fn istio_name(&self) -> &SmolStr {
        self.lowered_as.as_ref().unwrap_or(&self.name)
    }

    pub(crate) fn fate(&self, outcome: Outcome) -> Fate {
        self.fate_of(Part::Whole, self.span, outcome)
    }

    pub(crate) fn fate_of(&self, part: Part, span: Span, outcome: Outcome) -> Fate {
        Fate {
            resource: self.clone(),
            part,
            span,
            place: None,
            outcome,
        }
    }
}
