//! Each reason in words.

use std::fmt;

use super::Reason;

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
