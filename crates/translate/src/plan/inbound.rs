//! The server's side: which of a pod's ports get filter chains, and where each leads.

mod opening;

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use manifest::{CaptureMode, ConnectionPool, IngressListener, RetryBudget, Sidecar};
use smol_str::{SmolStr, format_smolstr};
use source::{Order, Spanned};

pub(crate) use self::opening::{InboundChain, Opening, Wrapping};
use crate::mesh::peers::PeerStack;
use crate::mesh::{Config, DestinationRules, Dialect, Resolution, Target};
use crate::scope::{self, Scope};
use crate::{
    EndpointHost, INBOUND_CAPTURE_PORT, Mesh, OUTBOUND_CAPTURE_PORT, Pod, Port, Protocol,
    ResourceId, Service,
};

/// The proxy's own: health and metrics.
const STATUS_PORTS: [u16; 2] = [15021, 15090];
const CAPTURE_PORTS: [u16; 2] = [OUTBOUND_CAPTURE_PORT, INBOUND_CAPTURE_PORT];
const ANY_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

pub(crate) struct Inbound<'a> {
    /// For the ports that nothing lists: first all of them, then each with an mTLS mode of its own.
    pub unlisted: Vec<Opening>,
    /// In ascending order.
    pub ports: Vec<InboundPort<'a>>,
}

/// A port of the pod that a Service leads to, or that its Sidecar's `ingress` lists.
pub(crate) struct InboundPort<'a> {
    pub number: u16,
    /// The `ingress` entry's, or else that of the oldest Service that leads here.
    pub declared: Cow<'a, Port>,
    /// What traces call the server.
    pub host: SmolStr,
    /// Those that telemetry reports. The first one's DestinationRule counts.
    pub services: Vec<&'a Service>,
    /// The Sidecar that lists it.
    pub sidecar: Option<ResourceId>,
    pub bind: IpAddr,
    /// It has a listener of its own, rather than chains on the capture port's.
    pub listens: bool,
    /// Where the app is, if not at the address that the client dialled.
    pub app: Option<Spanned<(EndpointHost, u16)>>,
    /// The DestinationRule whose connection pool also limits the server's side.
    pub rule: Option<ResourceId>,
    pub pool: Option<&'a ConnectionPool>,
    pub retry_budget: Option<&'a RetryBudget>,
    /// `None` on a port that the proxy keeps for itself.
    pub opening: Option<Opening>,
}

pub(crate) fn inbound<'a>(mesh: &'a Mesh, proxy: &Pod) -> Inbound<'a> {
    let policies = mesh.peers.for_workload(&proxy.namespace, &proxy.labels);
    let sidecar = scope::sidecar_of(mesh, proxy);
    let mut targets = mesh.targets(proxy);
    targets.order_by_key(|target| target.number);
    // One `ingress` entry replaces the ports of all Services.
    let mut ports: Vec<_> = match sidecar.as_ref().filter(|it| !it.spec.ingress.is_empty()) {
        Some(sidecar) => (sidecar.spec.ingress.iter())
            .map(|entry| of_ingress(entry, sidecar, &targets, proxy, &policies))
            .collect(),
        None => (targets.chunk_by(|one, other| one.number == other.number))
            .filter_map(|targets| of_services(targets, &policies))
            .collect(),
    };
    ports.order_by_key(|port| port.number);
    let mut scope = None;
    for port in &mut ports {
        port.follow_rule(mesh, proxy, &mut scope);
        let own = (sidecar.as_ref()).and_then(|it| own_pool(it.spec, port.number));
        port.pool = own.or(port.pool);
    }
    let excepted = policies.exceptions().map(|(number, _)| number);
    let excepted = excepted.filter(|number| ports.iter().all(|it| it.number != *number));
    let unlisted = [None].into_iter().chain(excepted.map(Some));
    let open = |number| Opening::new(number, Protocol::Sniffed, policies.on(number));
    let unlisted = unlisted.map(open).collect();
    Inbound { unlisted, ports }
}

fn of_services<'a>(targets: &[Target<'a>], policies: &PeerStack) -> Option<InboundPort<'a>> {
    let Target {
        service,
        port,
        number,
    } = *targets.first()?;
    let alike = targets.iter().filter(|it| it.port.number == port.number);
    let mut services: Vec<_> = alike.map(|it| it.service).collect();
    services.dedup_by(|one, other| one.host == other.host);
    let is_free = !STATUS_PORTS.contains(&number) && !CAPTURE_PORTS.contains(&number);
    let port = InboundPort::new(number, Cow::Borrowed(port), service.host.clone(), policies);
    Some(InboundPort {
        services,
        opening: port.opening.filter(|_| is_free),
        ..port
    })
}

fn of_ingress<'a>(
    entry: &IngressListener,
    sidecar: &Config<Sidecar>,
    targets: &[Target<'a>],
    proxy: &Pod,
    policies: &PeerStack,
) -> InboundPort<'a> {
    let (declared, id) = (Port::of_ingress(&entry.port), &sidecar.id);
    let number = declared.number;
    let bind = entry.bind.as_ref().and_then(|it| it.parse().ok());
    let is_http = matches!(declared.protocol, Protocol::Http | Protocol::Http2);
    let is_free = !(STATUS_PORTS.contains(&number) && bind.map_or(is_http, |it| it == ANY_ADDRESS));
    let target = targets.iter().find(|it| it.number == number);
    let host = format_smolstr!("{}.{}", id.name, id.namespace);
    let port = InboundPort::new(number, Cow::Owned(declared), host, policies);
    InboundPort {
        services: target.map(|it| it.service).into_iter().collect(),
        sidecar: Some(id.clone()),
        bind: bind.unwrap_or(proxy.ip),
        listens: entry.capture_mode.as_deref() == Some(&CaptureMode::None),
        app: entry.default_endpoint.as_ref().and_then(|written| {
            let (value, span) = (app_address(written, proxy)?, written.span);
            Some(Spanned { value, span })
        }),
        opening: port.opening.filter(|_| is_free),
        ..port
    }
}

/// In a `defaultEndpoint`, the unspecified address stands for the pod's.
fn app_address(written: &str, proxy: &Pod) -> Option<(EndpointHost, u16)> {
    if let Some(path) = written.strip_prefix("unix://") {
        return Some((EndpointHost::Socket(path.into()), 0));
    }
    let address: SocketAddr = written.parse().ok()?;
    let ip = match address.ip() {
        ip if ip.is_loopback() && proxy.ip.is_ipv4() => Ipv4Addr::LOCALHOST.into(),
        ip if !ip.is_unspecified() => ip,
        ip if ip.is_ipv4() == proxy.ip.is_ipv4() => proxy.ip,
        IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(_) => std::net::Ipv6Addr::LOCALHOST.into(),
    };
    Some((EndpointHost::Ip(ip), address.port()))
}

/// It replaces a DestinationRule's pool whole.
fn own_pool(sidecar: &Sidecar, port: u16) -> Option<&ConnectionPool> {
    let entry = sidecar.ingress.iter().find(|it| it.port.port() == port);
    let of_port = entry.and_then(|it| it.connection_pool.as_ref());
    of_port.or(sidecar.inbound_connection_pool.as_ref())
}

impl<'a> InboundPort<'a> {
    fn new(number: u16, declared: Cow<'a, Port>, host: SmolStr, policies: &PeerStack) -> Self {
        let accepts = policies.on(Some(number));
        InboundPort {
            number,
            opening: Some(Opening::new(Some(number), declared.protocol, accepts)),
            declared,
            host,
            services: Vec::new(),
            sidecar: None,
            bind: ANY_ADDRESS,
            listens: false,
            app: None,
            rule: None,
            pool: None,
            retry_budget: None,
        }
    }

    /// `scope` is worked out only if it is needed, since that takes time for each service.
    fn follow_rule<'p>(&mut self, mesh: &'a Mesh, proxy: &'p Pod, scope: &mut Option<Scope<'p>>)
    where
        'a: 'p,
    {
        let Some(service) = self.services.first() else {
            return;
        };
        let rules = DestinationRules::about(mesh, service);
        let rule = rules.for_namespace(service, &proxy.namespace);
        // A proxy has the rules only of services that it may call, and a Sidecar can hide its own.
        let rule = rule.filter(|it| it.policy.is_some() && scope::imports(mesh, proxy, service));
        let Some(rule) = rule else { return };
        if mesh.sidecars().next().is_some() {
            let scope = scope.get_or_insert_with(|| scope::for_proxy(mesh, proxy, &mut Vec::new()));
            let host = &service.host;
            if !scope.has_service(host) && scope.brought_in.iter().all(|it| it.host != *host) {
                return;
            }
        }
        let policy = rule.cluster_policy(None, self.declared.number);
        self.rule = Some(rule.id().clone());
        (self.pool, self.retry_budget) = (policy.connection_pool, policy.retry_budget);
    }

    /// The `targetPort` of a ServiceEntry with no resolution, which its clients override too.
    pub(crate) fn port_override(&self) -> Option<u16> {
        let service = self.services.first()?;
        let overrides = !service.is_kubernetes() && service.resolution == Resolution::Passthrough;
        (overrides && self.declared.target_span.is_some()).then_some(self.number)
    }

    pub(crate) fn speaks(&self, dialect: Dialect) -> bool {
        self.declared.dialect == dialect
    }
}
