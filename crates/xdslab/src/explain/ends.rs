//! Both ends of each connection between pods: what the client sent, what the server accepts, and
//! which resource decided each.

use std::net::SocketAddr;

use engine::trace::Handshake;
use engine::{Address, Event};
use sim::{App, DeadEnd, Hop, Scheme, Sender, Side};
use translate::{
    Acceptance, Callee, ClusterName, Ends, Mesh, MtlsMode, PeerLevel, PeerRuling, Pod, Protocol,
    SendCause, Sent,
};

use super::{Link, Mark, Row, Stage};
use crate::{Lab, Outcome};

/// One connection from a pod, or its proxy, to what lies at another address.
pub(super) struct Crossing<'a> {
    pub ends: Ends,
    /// The hops at its two ends, where there is a proxy.
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub client: &'a Pod,
    /// The server's pod, or else its address.
    pub server: String,
    pub host: Option<String>,
    /// Whether the service's port is declared to carry plain HTTP.
    pub is_http: bool,
    /// Whether that is a Kubernetes Service.
    pub is_in_cluster: bool,
    /// Whether the app's own TLS is inside what the client's proxy sent.
    pub carries_tls: bool,
    /// Whether the connection ended there and then.
    pub broke: bool,
    /// The server's identity, if that is what the client refused.
    pub distrusted: Option<String>,
}

pub(super) fn crossings(outcome: &Outcome) -> Vec<Crossing<'_>> {
    let count = outcome.journey.hops.len();
    (0..=count)
        .filter_map(|next| crossing(outcome, next))
        .collect()
}

/// The one that leads into hop `next`, or past the last hop to an app.
fn crossing(outcome: &Outcome, next: usize) -> Option<Crossing<'_>> {
    let (journey, mesh) = (&outcome.journey, &*outcome.mesh);
    let from = next.checked_sub(1);
    let (before, after) = (
        from.and_then(|it| journey.hops.get(it)),
        journey.hops.get(next),
    );
    if before.is_some_and(|it| it.side == Side::Server)
        || after.is_some_and(|it| it.side != Side::Server)
    {
        return None;
    }
    let client = match (before, &outcome.errand.sender) {
        (Some(hop), _) => hop.envoy.pod.as_deref()?,
        (None, Sender::Pod(pod)) if after.is_some() => pod,
        _ => return None,
    };
    let lacks_sidecar = matches!(journey.dead_end, Some(DeadEnd::NoMeshIdentity(_)));
    let address = match (
        after,
        &journey.arrival,
        &before.and_then(|it| it.handled.log.endpoint.clone()),
    ) {
        (Some(hop), ..) => hop.handled.destination()?,
        (_, Some(arrival), _) => arrival.address,
        (.., Some(Address::Ip(address))) if lacks_sidecar => *address,
        _ => return None,
    };
    let cluster = before.and_then(|it| ClusterName::parse(it.handled.log.cluster.as_ref()?));
    let callee = cluster
        .as_ref()
        .and_then(|it| callee(mesh, it, address, before?));
    let mut ends = match callee {
        Some(callee) => mesh.ends(client, callee),
        None if cluster.is_some() => return None,
        None => mesh.ends_by_address(client, address),
    };
    ends.server = (mesh.pod_at(address.ip())).and_then(|pod| mesh.acceptance(pod, address.port()));
    // An EnvoyFilter can undo what the other resources decided.
    if before.is_some_and(|hop| added_tls(hop) != (ends.client.sent != Sent::Plaintext)) {
        return None;
    }
    let mut earlier = journey.hops.iter().take(next);
    Some(Crossing {
        ends,
        from,
        to: after.map(|_| next),
        client,
        server: super::sentence::app_title(&App::at(mesh, address)),
        host: cluster.as_ref().map(|it| it.host.to_string()),
        is_http: callee
            .is_some_and(|it| matches!(it.port.protocol, Protocol::Http | Protocol::Http2)),
        is_in_cluster: callee.is_some_and(|it| it.service.is_kubernetes()),
        carries_tls: outcome.errand.url.scheme == Scheme::Https && !earlier.any(ended_tls),
        distrusted: after.and_then(|hop| distrusted(hop, mesh)),
        broke: after.map_or(lacks_sidecar, turned_away),
    })
}

fn callee<'a>(
    mesh: &'a Mesh,
    cluster: &'a ClusterName,
    at: SocketAddr,
    from: &Hop,
) -> Option<Callee<'a>> {
    mesh.services_named(&cluster.host)
        .iter()
        .find_map(|service| {
            let port = service.port(cluster.port)?;
            let is_named = matches!(from.handled.log.endpoint, Some(Address::Name(..)));
            let endpoint = service.endpoints(port).find(|it| match it.address() {
                Some(address) => address.ip() == at.ip(),
                None => is_named,
            })?;
            let subset = &cluster.subset;
            Some(Callee {
                service,
                port,
                subset,
                endpoint,
            })
        })
}

fn added_tls(hop: &Hop) -> bool {
    let last = hop
        .handled
        .trace
        .iter()
        .rev()
        .find_map(|step| match step.event {
            Event::Attempt { tls, .. } => Some(tls),
            _ => None,
        });
    last == Some(true)
}

fn ended_tls(hop: &Hop) -> bool {
    (hop.handled.trace.iter()).any(|step| matches!(step.event, Event::Handshake { .. }))
}

fn distrusted(hop: &Hop, mesh: &Mesh) -> Option<String> {
    let result = Handshake::ServerIdentityRefused;
    let refusal = Event::Handshake { result };
    let pod = (hop.envoy.pod.as_ref())
        .filter(|_| hop.handled.trace.iter().any(|it| it.event == refusal))?;
    Some(pod.identity(mesh.settings()).into())
}

fn turned_away(hop: &Hop) -> bool {
    let is_garbled = (hop.handled.log.flags).contains(engine::Flag::DownstreamProtocolError);
    is_garbled
        || hop.handled.trace.iter().any(|step| match &step.event {
            Event::FilterChain { chosen, .. } => chosen.is_none(),
            Event::Handshake { result } => !matches!(result, Handshake::Done { .. }),
            _ => false,
        })
}

impl Crossing<'_> {
    /// Whether the connection failed over what the two ends do about TLS.
    pub fn is_mismatch(&self) -> bool {
        let is_own = self.ends.client.sent == Sent::OwnTls;
        self.broke && (self.ends.clash() || is_own || self.refused_identity().is_some())
    }

    /// Both ends spoke the mesh's mutual TLS, but the client wanted another server than this.
    pub fn refused_identity(&self) -> Option<&str> {
        (self.distrusted.as_deref()).filter(|_| self.ends.client.sent == Sent::MeshMtls)
    }

    /// Adds its stage to the hop that received it, or else to the one that sent it.
    pub fn tell(&self, hops: &mut [super::Hop], lab: &Lab) {
        let hop = self.to.or(self.from).and_then(|index| hops.get_mut(index));
        let Some((hop, stage)) = hop.zip(self.stage(lab)) else {
            return;
        };
        if self.to.is_none() {
            let last = hop
                .stages
                .iter()
                .rposition(|it| it.head.label == "Endpoint");
            return hop.stages.insert(last.unwrap_or(hop.stages.len()), stage);
        }
        // Which chains were dropped is only the mechanics of a mismatch.
        for other in &mut hop.stages {
            other.open &= !stage.open;
        }
        hop.stages.insert(0, stage);
    }

    /// `None` where Istio's defaults decided all, and all went well.
    fn stage(&self, lab: &Lab) -> Option<Stage> {
        let (client, server) = (&self.ends.client, self.ends.server.as_ref());
        let ruling = server.and_then(Acceptance::span);
        let is_written = matches!(client.cause, SendCause::Rule(_) | SendCause::Policy(_));
        if client.sent == Sent::OwnTls && server.is_none() && !self.is_mismatch() {
            let text = format!("the proxy sent {}: {}", self.sent(), self.why_sent());
            let lines = client.cause.span().and_then(|span| lab.lines(span));
            return Some(
                Row::new(Mark::Taken, "TLS", text)
                    .linked(Link { node: None, lines })
                    .into(),
            );
        }
        if !self.is_mismatch() && ruling.is_none() && !(is_written && server.is_some()) {
            return None;
        }
        let row = |mark, label, text: String, span: Option<source::Span>| {
            let lines = span.and_then(|span| lab.lines(span));
            Row::new(mark, label, text).linked(Link { node: None, lines })
        };
        let (sent, accepted) = (self.sent(), accepted(server));
        let (mark, verdict) = match self.is_mismatch() {
            true if self.refused_identity().is_some() => (
                Mark::Failed,
                format!("the client sent {sent}, and refused the server's identity"),
            ),
            true => (
                Mark::Failed,
                format!("the client sent {sent}, but the server {accepted}"),
            ),
            false => (
                Mark::Taken,
                format!("the client sent {sent}, and the server {accepted}"),
            ),
        };
        let sends = format!("{} sent {sent}: {}", self.client.name, self.why_sent());
        let accepts = format!("{} {accepted}{}", self.server, why_accepted(server));
        Some(Stage {
            head: row(mark, "mTLS", verdict, ruling.or(client.cause.span())),
            rows: vec![
                row(Mark::Plain, "Client", sends, client.cause.span()),
                row(Mark::Plain, "Server", accepts, ruling),
            ],
            open: self.is_mismatch(),
        })
    }

    pub fn sent(&self) -> &'static str {
        match self.ends.client.sent {
            Sent::Plaintext if self.carries_tls => "only its app's own TLS",
            Sent::Plaintext => "plaintext",
            Sent::MeshMtls => "mutual TLS",
            Sent::OwnTls if self.carries_tls => "TLS inside TLS",
            Sent::OwnTls => "ordinary TLS",
        }
    }

    pub fn rule(&self) -> String {
        (self.ends.client.rule.as_ref()).map_or("a DestinationRule".to_owned(), ToString::to_string)
    }

    /// A clause that can follow "because".
    pub fn why_sent(&self) -> String {
        let words = match &self.ends.client.cause {
            SendCause::Rule(_) => {
                let mode = match self.ends.client.sent {
                    Sent::Plaintext => "turns TLS off",
                    Sent::MeshMtls => "says ISTIO_MUTUAL",
                    Sent::OwnTls => "starts TLS of its own (SIMPLE or MUTUAL)",
                };
                return format!("{} {mode}", self.rule());
            }
            SendCause::Policy(ruling) => {
                return format!("automatic mTLS follows the DISABLE {}", ruled(ruling));
            }
            SendCause::Automatic => "Istio does so by itself between proxies (automatic mTLS)",
            SendCause::SecretWithheld(_) => {
                "a sidecar reads `credentialName` only in a rule with a `workloadSelector`"
            }
            SendCause::AutomaticOff(_) => "the mesh has `enableAutoMtls: false`",
            SendCause::OutsideMesh(_) => "the ServiceEntry puts the host outside the mesh",
            SendCause::ClientHasNoSidecar(_) => "it has no sidecar",
            SendCause::ServerHasNoSidecar(_) => "istiod knows of no sidecar at that endpoint",
            SendCause::NotAllHaveSidecars(_) => {
                "the app picks this service's pod, and not all of them have a sidecar"
            }
            SendCause::Unknown => {
                "its proxy matched the request to no Service, and passed it through"
            }
        };
        words.to_owned()
    }
}

pub(super) fn accepted(server: Option<&Acceptance>) -> &'static str {
    match server.map(|it| it.mode) {
        None => "has no sidecar",
        Some(MtlsMode::Strict) => "accepts only mutual TLS",
        Some(MtlsMode::Permissive) => "accepts mutual TLS and plaintext",
        Some(MtlsMode::Disable) => "accepts no mutual TLS",
    }
}

fn why_accepted(server: Option<&Acceptance>) -> String {
    match server.map(|it| (it.mode, &it.by)) {
        None => String::new(),
        Some((mode, None)) => format!(": {mode} is Istio's default"),
        Some((mode, Some(ruling))) => format!(": {mode} {}", ruled(ruling)),
    }
}

/// As in `for the whole mesh, in PeerAuthentication istio-system/default`.
pub(crate) fn ruled(ruling: &PeerRuling) -> String {
    let reach = match ruling.level {
        PeerLevel::Mesh => "the whole mesh",
        PeerLevel::Namespace => "the namespace",
        PeerLevel::Workload => "the workload",
        PeerLevel::Port => "this port",
    };
    format!("for {reach}, in {}", ruling.resource)
}
