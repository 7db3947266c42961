//! Where a URL leads when the proxy's own configuration is all that is known of the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use foldhash::HashSet;
use translate::ClusterName;
use xds::{Layer, Node, listener_address, table_of, terminals};

use super::Standalone;
use crate::network::Dialled;
use crate::{Scheme, Url, dns};

impl Standalone {
    pub(crate) fn dial(&self, url: &Url) -> Dialled {
        let given = match url.host.as_str() {
            "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
            host => host.parse::<IpAddr>().ok(),
        };
        let is_own = self.istio.as_ref().is_some_and(|it| Some(it.ip) == given);
        let captured_to = self
            .capture_port(if is_own { "INBOUND" } else { "OUTBOUND" })
            .filter(|_| !given.is_some_and(|ip| ip.is_loopback()));
        let address = match (given, captured_to) {
            (Some(ip), _) => SocketAddr::new(ip, url.port),
            (None, Some(_)) => SocketAddr::new(self.service_ip(url), url.port),
            (None, None) => self.front_door(url),
        };
        Dialled {
            address,
            captured_to,
        }
    }

    /// Whether the proxy is a sidecar, which gets its app's connections wherever they go.
    pub fn captures(&self) -> bool {
        self.capture_port("OUTBOUND").is_some()
    }

    fn capture_port(&self, direction: &str) -> Option<u16> {
        let restores = |listener: &Node| {
            let mut filters = listener.each("listener_filters").iter();
            listener.flag("use_original_dst") == Some(true)
                || filters.any(|it| {
                    it.text("name")
                        .is_some_and(|it| it.ends_with("original_dst"))
                })
        };
        let faces = |listener: &Node| {
            listener
                .text("traffic_direction")
                .is_some_and(|it| it == direction)
        };
        let (_, address) = self.bound().find(|(it, _)| faces(it) && restores(it))?;
        Some(address.port())
    }

    /// The listeners that a client can connect to.
    pub fn bound(&self) -> impl Iterator<Item = (&Node, SocketAddr)> {
        let listeners = self.snapshot().listeners.iter();
        let bound = listeners.filter(|it| it.flag("bind_to_port") != Some(false));
        bound.filter_map(|listener| Some((listener, listener_address(listener)?)))
    }

    /// Any name leads to the proxy. Without a port, it leads to the listener that suits it best,
    /// as it would through a load balancer in front.
    fn front_door(&self, url: &Url) -> SocketAddr {
        let has_port = url.authority.contains(':');
        let knowing = self.snapshot().tables().filter(|table| {
            let mut hosts = table.each("virtual_hosts").iter();
            hosts.any(|host| has_domain(host, url))
        });
        let knowing: HashSet<_> = knowing.map(|it| Layer::Route.name_of(it)).collect();
        let misfit = |(listener, address): &(&Node, SocketAddr)| {
            let mut chains = xds::filter_chains(listener);
            let has_tls = chains.any(|(_, chain)| chain.get("transport_socket").is_some());
            let tables = || terminals(listener).filter_map(table_of);
            (
                address.port() != url.port,
                has_tls != (url.scheme == Scheme::Https),
                !tables().any(|table| knowing.contains(table)),
                tables().next().is_none(),
                // Istio's own listeners, for health checks and metrics.
                (15000..15100).contains(&address.port()),
            )
        };
        let doors = self
            .bound()
            .filter(|(_, at)| !has_port || at.port() == url.port);
        let nowhere = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), url.port);
        let mut door = doors.min_by_key(misfit).map_or(nowhere, |(_, at)| at);
        match door.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => door.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => door.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        door
    }

    /// Istio lists a Service's ClusterIP among its domains, or listens on it.
    fn service_ip(&self, url: &Url) -> IpAddr {
        let tables = self.snapshot().tables();
        let hosts = tables.flat_map(|table| table.each("virtual_hosts"));
        let mut own_domains = hosts.filter(|host| has_domain(host, url)).flat_map(domains);
        let listening = || {
            let listeners = self.snapshot().listeners.iter();
            let leads_there = |proxy: &Node| self.is_cluster_of(proxy.text("cluster"), url);
            listeners
                .filter(|listener| terminals(listener).any(leads_there))
                .filter_map(|listener| Some(listener_address(listener)?.ip()))
                .find(|ip| !ip.is_unspecified())
        };
        let listed = own_domains.find_map(|it| it.trim_matches(['[', ']']).parse().ok());
        listed.or_else(listening).unwrap_or(dns::OUTSIDE.into())
    }

    fn is_cluster_of(&self, cluster: Option<&smol_str::SmolStr>, url: &Url) -> bool {
        let Some(ClusterName { host, .. }) = cluster.and_then(|it| ClusterName::parse(it)) else {
            return false;
        };
        let name = url.host.trim_end_matches('.');
        let home = self.istio.as_ref().filter(|_| !name.contains('.'));
        let start = match home {
            Some(node) => format!("{name}.{}.", node.namespace),
            None => format!("{name}."),
        };
        host == name || (host.contains(".svc.") && host.starts_with(&start))
    }
}

fn domains(host: &Node) -> impl Iterator<Item = &smol_str::SmolStr> {
    host.each("domains").iter().filter_map(Node::as_text)
}

fn has_domain(host: &Node, url: &Url) -> bool {
    domains(host).any(|domain| match domain.strip_prefix('*') {
        Some(end) => !end.is_empty() && url.host.ends_with(end),
        None => [&url.host, &url.authority]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(domain)),
    })
}
