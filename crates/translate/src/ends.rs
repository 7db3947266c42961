//! The two ends of a connection in the mesh: what the client sends, what the server accepts, and
//! the text that decides each.

use std::net::SocketAddr;

use source::Span;

use crate::mesh::DestinationRules;
use crate::plan::{Caller, Transport};
use crate::{
    Acceptance, Endpoint, Mesh, MtlsMode, PeerRuling, Pod, Port, ResourceId, Role, Service,
};

/// One endpoint of a cluster.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub service: &'a Service,
    pub port: &'a Port,
    /// Empty for the whole service.
    pub subset: &'a str,
    pub endpoint: &'a Endpoint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ends {
    pub client: Sending,
    /// `None` where no sidecar takes the connection.
    pub server: Option<Acceptance>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sending {
    pub sent: Sent,
    pub cause: SendCause,
    /// The DestinationRule that the client follows, whether or not it is the cause.
    pub rule: Option<ResourceId>,
}

/// What the client's proxy puts around the app's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    Plaintext,
    MeshMtls,
    /// SIMPLE or MUTUAL, which is meant for the app and not for its sidecar.
    OwnTls,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SendCause {
    Automatic,
    /// A DestinationRule's `tls`.
    Rule(Span),
    /// A `credentialName` that the proxy may not read.
    SecretWithheld(Span),
    /// The server's DISABLE, as istiod tells it to clients.
    Policy(PeerRuling),
    /// `enableAutoMtls: false`.
    AutomaticOff(Span),
    /// A ServiceEntry that is MESH_EXTERNAL.
    OutsideMesh(Span),
    ClientHasNoSidecar(Span),
    ServerHasNoSidecar(Span),
    /// Of a service whose endpoint the app picks, some lack a sidecar.
    NotAllHaveSidecars(Span),
    /// The client's proxy knows no service at the address, and passes the connection through.
    Unknown,
}

impl Mesh {
    /// What `client` and one endpoint each do about TLS. The client is taken to see the service.
    pub fn ends(&self, client: &Pod, to: Callee) -> Ends {
        self.ends_under(&DestinationRules::about(self, to.service), client, to)
    }

    pub(crate) fn ends_under(&self, rules: &DestinationRules, client: &Pod, to: Callee) -> Ends {
        let server = to.endpoint.pod.as_ref();
        Ends {
            client: self.sending(rules, client, to),
            server: server.and_then(|pod| self.acceptance(pod, to.endpoint.port)),
        }
    }

    /// Like `ends`, for a connection that goes through no service's cluster.
    pub fn ends_by_address(&self, client: &Pod, to: SocketAddr) -> Ends {
        let cause = match client.role {
            Role::Plain => SendCause::ClientHasNoSidecar(client.span),
            _ => SendCause::Unknown,
        };
        Ends {
            client: plaintext(cause),
            server: (self.pod_at(to.ip())).and_then(|pod| self.acceptance(pod, to.port())),
        }
    }

    /// What the pod's sidecar, if it has one, accepts on this port of the pod.
    pub fn acceptance(&self, pod: &Pod, port: u16) -> Option<Acceptance> {
        let policies = self.peers.for_workload(&pod.namespace, &pod.labels);
        pod.has_sidecar().then(|| policies.on(Some(port)))
    }

    fn sending(&self, rules: &DestinationRules, client: &Pod, to: Callee) -> Sending {
        if client.role == Role::Plain {
            return plaintext(SendCause::ClientHasNoSidecar(client.span));
        }
        let rule = rules.for_client(to.service, client);
        let caller = Caller {
            proxy: client,
            settings: self.settings(),
            peers: &self.peers,
            service: to.service,
            rule,
        };
        let subset = rule.and_then(|rule| rule.subset(to.subset));
        let policy = rule.map(|rule| rule.cluster_policy(subset, to.port.number));
        let policy = policy.unwrap_or_default();
        let written = policy.tls.map(|tls| SendCause::Rule(tls.span));
        let (sent, cause) = match caller.transport(to.port, subset, &policy) {
            Transport::IstioMutual(_) => (Sent::MeshMtls, written),
            Transport::Originated(_) => (Sent::OwnTls, written),
            Transport::CredentialWithheld(name) => {
                (Sent::Plaintext, Some(SendCause::SecretWithheld(name.span)))
            }
            Transport::Plain => {
                let cause = written.or_else(|| caller.not_automatic(to.port, subset));
                (Sent::Plaintext, cause)
            }
            Transport::Automatic => {
                let unmarked = caller
                    .marking(to.port, subset)
                    .unmarked(to.service, to.endpoint);
                match unmarked.filter(|_| caller.knows_endpoints(to.port, subset)) {
                    Some(cause) => (Sent::Plaintext, Some(cause)),
                    None => (Sent::MeshMtls, None),
                }
            }
        };
        Sending {
            sent,
            cause: cause.unwrap_or(SendCause::Automatic),
            rule: rule.map(|rule| rule.id().clone()),
        }
    }
}

fn plaintext(cause: SendCause) -> Sending {
    Sending {
        sent: Sent::Plaintext,
        cause,
        rule: None,
    }
}

impl Ends {
    /// Whether the server's end refuses what the client's sends, whatever the port speaks.
    pub fn clash(&self) -> bool {
        let mode = self.server.as_ref().map(|it| it.mode);
        match self.client.sent {
            Sent::Plaintext => mode == Some(MtlsMode::Strict),
            Sent::MeshMtls => matches!(mode, None | Some(MtlsMode::Disable)),
            Sent::OwnTls => mode == Some(MtlsMode::Strict),
        }
    }
}

impl SendCause {
    /// `None` for a default of Istio's.
    pub fn span(&self) -> Option<Span> {
        match self {
            SendCause::Automatic | SendCause::Unknown => None,
            SendCause::Policy(ruling) => Some(ruling.span),
            SendCause::Rule(span)
            | SendCause::SecretWithheld(span)
            | SendCause::AutomaticOff(span)
            | SendCause::OutsideMesh(span)
            | SendCause::ClientHasNoSidecar(span)
            | SendCause::ServerHasNoSidecar(span)
            | SendCause::NotAllHaveSidecars(span) => Some(*span),
        }
    }
}
