//! A reason in two or three words.

use translate::Reason::{self, *};

use super::Standing;

const ELSEWHERE: &str = "for other proxies";

pub(super) fn verdict(reason: &Reason) -> &'static str {
    match reason {
        AfterCatchAll { .. } | RepeatedMatch { .. } | ServerTaken { .. } => "shadowed",
        RepeatedSubset { .. }
        | RepeatedPolicy { .. }
        | PortTaken { .. }
        | RepeatedHost { .. }
        | OlderPeer(_) => "lost to an older one",
        LostTo(_) | HiddenRule | OtherSidecar(_) | NarrowerPeer(_) | AddressTaken { .. } => {
            "lost to another"
        }
        NoGateways
        | OtherGateways { .. }
        | UnknownGateway { .. }
        | IdleGateway { .. }
        | HostNotAdmitted { .. }
        | NamespaceNotAdmitted { .. } => "not bound to this gateway",
        OnlyGateways { .. } => "not bound to sidecars",
        NotAttached { .. } => "not attached to this proxy",
        NotExported { .. } | DelegateNotExported { .. } => "not exported here",
        OutsideSidecar { .. } => "outside the Sidecar's scope",
        NoHttpPort { .. } | NoTlsPort { .. } | NoTcpPort { .. } | OtherProtocol { .. } => {
            "wrong protocol for the port"
        }
        DelegateConflict { .. } => "dropped from a delegate",
        ForIstiod => "read by istiod alone",
        NotAGateway
        | SidecarOnGateway
        | PeerOnGateway
        | SidecarOfOtherNamespace
        | SidecarOfOtherPods { .. }
        | PeerOfOtherPods { .. }
        | OtherClient { .. }
        | OtherSource { .. }
        | OtherPods { .. }
        | OtherTarget { .. } => ELSEWHERE,
        _ => "left out",
    }
}

pub(super) fn standing(reason: &Reason) -> Standing {
    match verdict(reason) == ELSEWHERE || *reason == ForIstiod {
        true => Standing::Elsewhere,
        false => Standing::LeftOut,
    }
}
