//! Which addresses get a listener, and where each sends HTTP and other bytes.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use smol_str::{SmolStr, format_smolstr};
use source::Span;

use crate::scope::Scope;
use crate::{ClusterName, Pod, Port, Protocol, Service};

pub(crate) struct Listener {
    pub address: SocketAddr,
    /// The first Service port that called for it.
    pub origin: Span,
    pub handling: Handling,
}

pub(crate) enum Handling {
    /// HTTP is routed by `Host` among all the port's Services; other bytes pass through.
    Http(TableId),
    /// HTTP gets the routes of the one Service at this address; other bytes go to its cluster.
    Sniffed(TableId, ClusterName),
    Tcp(ClusterName),
}

/// Names a route configuration.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TableId {
    pub port: u16,
    /// The one host that it serves, if it is not for the whole port.
    pub host: Option<SmolStr>,
}

impl TableId {
    pub fn name(&self) -> SmolStr {
        match &self.host {
            Some(host) => format_smolstr!("{host}:{}", self.port),
            None => format_smolstr!("{}", self.port),
        }
    }
}

impl Listener {
    pub fn table(&self) -> Option<&TableId> {
        match &self.handling {
            Handling::Http(table) | Handling::Sniffed(table, _) => Some(table),
            Handling::Tcp(_) => None,
        }
    }
}

pub(super) fn plan(scope: &Scope) -> Vec<Listener> {
    let mut listeners = BTreeMap::new();
    for service in &scope.services {
        for port in service.captured_ports() {
            for ip in addresses(service, port, scope.proxy) {
                let address = SocketAddr::new(ip, port.number);
                listeners.entry(address).or_insert_with(|| Listener {
                    address,
                    origin: port.span,
                    handling: handling(service, port),
                });
            }
        }
    }
    listeners.into_values().collect()
}

/// Bytes that may not be HTTP name no host, so only the address tells Services apart.
fn addresses(service: &Service, port: &Port, proxy: &Pod) -> Vec<IpAddr> {
    match (port.protocol, service.cluster_ip) {
        (Protocol::Http | Protocol::Http2, _) => vec![Ipv4Addr::UNSPECIFIED.into()],
        (_, Some(ip)) => vec![ip],
        (_, None) => {
            let pods = service
                .endpoints(port)
                .filter_map(|one| Some(one.address()?.ip()));
            pods.filter(|ip| *ip != proxy.ip).collect()
        }
    }
}

fn handling(service: &Service, port: &Port) -> Handling {
    let cluster = ClusterName::whole(&service.host, port.number);
    let table = |host| TableId {
        port: port.number,
        host,
    };
    match port.protocol {
        Protocol::Http | Protocol::Http2 => Handling::Http(table(None)),
        Protocol::Sniffed => Handling::Sniffed(table(Some(service.host.clone())), cluster),
        Protocol::Tls | Protocol::Tcp | Protocol::Udp => Handling::Tcp(cluster),
    }
}
