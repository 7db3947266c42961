//! The server's side: which of a pod's ports get filter chains, and what each chain takes.

use source::Order;

use crate::mesh::{DestinationRules, Dialect, Policy, Target};
use crate::scope;
use crate::{
    INBOUND_CAPTURE_PORT, Mesh, OUTBOUND_CAPTURE_PORT, Pod, Protocol, ResourceId, Service,
};

/// The proxy's own: capture, health and metrics.
const RESERVED_PORTS: [u16; 4] = [OUTBOUND_CAPTURE_PORT, INBOUND_CAPTURE_PORT, 15021, 15090];

const MESH_HTTP: &[&str] = &["istio-http/1.0", "istio-http/1.1", "istio-h2"];
const MESH_TCP: &[&str] = &["istio-peer-exchange", "istio"];
const MESH_ANY: &[&str] = &[
    "istio",
    "istio-peer-exchange",
    "istio-http/1.0",
    "istio-http/1.1",
    "istio-h2",
];
const PLAIN_HTTP: &[&str] = &["http/1.1", "h2c"];

pub(crate) struct Inbound<'a> {
    /// For the ports that no Service leads to.
    pub unlisted: Vec<InboundChain>,
    /// In ascending order.
    pub ports: Vec<InboundPort<'a>>,
}

pub(crate) struct InboundPort<'a> {
    /// The oldest Service that leads here decides the protocol.
    pub target: Target<'a>,
    /// All that lead here from the same Service port number, which telemetry reports.
    pub services: Vec<&'a Service>,
    /// The DestinationRule whose connection pool also limits the server's side.
    pub rule: Option<ResourceId>,
    pub policy: Policy<'a>,
    /// Empty on a port that the proxy keeps for itself.
    pub chains: Vec<InboundChain>,
}

#[derive(Clone, Copy)]
pub(crate) struct InboundChain {
    pub wrapping: Wrapping,
    /// What the client must offer, or the inspector find. Empty for anything.
    pub protocols: &'static [&'static str],
    pub reads_http: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wrapping {
    /// Another proxy's mutual TLS, which ends here.
    Mtls,
    /// The client's own TLS, which goes on to the app.
    AppTls,
    Plaintext,
}

pub(crate) fn inbound<'a>(mesh: &'a Mesh, proxy: &Pod) -> Inbound<'a> {
    let mut targets = mesh.targets(proxy);
    targets.order_by_key(|target| target.number);
    let by_port = targets.chunk_by(|one, other| one.number == other.number);
    let ports = by_port.filter_map(|targets| port(targets, mesh, proxy));
    let mut ports: Vec<_> = ports.collect();
    forget_hidden_rules(&mut ports, mesh, proxy);
    Inbound {
        unlisted: chains(Protocol::Sniffed),
        ports,
    }
}

/// A proxy has the rules only of services that it may call, and a Sidecar can hide even its own.
fn forget_hidden_rules(ports: &mut [InboundPort], mesh: &Mesh, proxy: &Pod) {
    // Working a scope out takes time for each service of the mesh.
    if ports.iter().all(|port| port.rule.is_none()) || mesh.sidecars().next().is_none() {
        return;
    }
    let scope = scope::for_proxy(mesh, proxy, &mut Vec::new());
    for port in ports {
        let host = &port.target.service.host;
        if !scope.has_service(host) && scope.brought_in.iter().all(|it| it.host != *host) {
            (port.rule, port.policy) = (None, Policy::default());
        }
    }
}

fn port<'a>(targets: &[Target<'a>], mesh: &'a Mesh, proxy: &Pod) -> Option<InboundPort<'a>> {
    let target = *targets.first()?;
    let alike = (targets.iter()).filter(|it| it.port.number == target.port.number);
    let mut services: Vec<_> = alike.map(|it| it.service).collect();
    services.dedup_by(|one, other| one.host == other.host);
    let chains = if RESERVED_PORTS.contains(&target.number) {
        Vec::new()
    } else {
        chains(target.port.protocol)
    };
    let rules = DestinationRules::about(mesh, target.service);
    let rule = rules.for_namespace(target.service, &proxy.namespace);
    // istiod looks rules up only for the services that the proxy could call.
    let rule =
        rule.filter(|rule| rule.policy.is_some() && scope::imports(mesh, proxy, target.service));
    let policy = rule.map(|rule| rule.cluster_policy(None, target.port.number));
    Some(InboundPort {
        rule: rule.map(|rule| rule.id().clone()),
        policy: policy.unwrap_or_default(),
        target,
        services,
        chains,
    })
}

/// Without a policy a port is permissive: it takes mutual TLS and plaintext alike.
fn chains(protocol: Protocol) -> Vec<InboundChain> {
    use Wrapping::{AppTls, Mtls, Plaintext};
    let http = |wrapping, protocols| InboundChain {
        wrapping,
        protocols,
        reads_http: true,
    };
    let tcp = |wrapping, protocols| InboundChain {
        reads_http: false,
        ..http(wrapping, protocols)
    };
    if protocol == Protocol::Sniffed {
        vec![
            http(Mtls, MESH_HTTP),
            http(Plaintext, PLAIN_HTTP),
            tcp(Mtls, MESH_TCP),
            tcp(Plaintext, &[]),
            tcp(AppTls, &[]),
        ]
    } else if protocol.may_be_http() {
        vec![http(Mtls, MESH_ANY), http(Plaintext, &[])]
    } else {
        vec![tcp(Mtls, MESH_ANY), tcp(AppTls, &[]), tcp(Plaintext, &[])]
    }
}

impl InboundPort<'_> {
    pub(crate) fn speaks(&self, dialect: Dialect) -> bool {
        self.target.port.dialect == dialect
    }
}

impl InboundChain {
    pub(crate) fn needs_tls_inspector(&self) -> bool {
        self.wrapping != Wrapping::Plaintext
    }

    pub(crate) fn needs_http_inspector(&self) -> bool {
        self.protocols == PLAIN_HTTP
    }
}
