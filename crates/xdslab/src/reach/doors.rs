//! Lists what a proxy's listeners lead to, plumbing aside, with the way to each.

use std::net::{IpAddr, SocketAddr};

use xds::Node;

use super::Way;
use crate::explain::Atlas;

/// Stands for any name that resolves.
const ANY_NAME: &str = "example.com";

pub(crate) struct Door<'a> {
    pub way: Way,
    /// The listener's.
    pub port: u16,
    /// The route configuration, and a virtual host with its place in that. `None` if not HTTP.
    pub host: Option<(&'a str, usize, &'a Node)>,
}

/// A filter chain of a listener.
struct Entrance<'a> {
    at: SocketAddr,
    /// The port that a client dials.
    outer_port: u16,
    server_name: Option<&'a str>,
    has_tls: bool,
    table: Option<&'a str>,
}

pub(crate) fn doors<'a>(atlas: &Atlas<'a>) -> Vec<Door<'a>> {
    let captures = atlas
        .standalone
        .map_or(!atlas.is_gateway(), |it| it.captures());
    let mut doors = Vec::new();
    for listener in &atlas.snapshot.listeners {
        let is_bound = listener.flag("bind_to_port") != Some(false);
        // A Sidecar resource can give a sidecar listeners that its app calls directly.
        let is_open = is_bound != captures || atlas.standalone.is_none();
        let Some(at) = xds::listener_address(listener).filter(|_| is_open) else {
            continue;
        };
        for (_, chain) in xds::filter_chains(listener) {
            let Some(last) = xds::terminal(chain) else {
                continue;
            };
            let names = chain.each("filter_chain_match.server_names");
            let socket = chain.get("transport_socket");
            let entrance = Entrance {
                at,
                outer_port: atlas.outer_port(at.port()),
                server_name: names.first().and_then(Node::as_text).map(|it| it.as_str()),
                has_tls: socket.is_some() || (atlas.is_gateway() && !names.is_empty()),
                table: xds::table_of(last),
            };
            let locked = socket.and_then(|it| it.flag("typed_config.require_client_certificate"));
            let first = doors.len();
            entrance.open(atlas, captures, &mut doors);
            for door in &mut doors[first..] {
                door.way.needs_certificate = locked == Some(true);
            }
        }
    }
    doors
}

impl<'a> Entrance<'a> {
    fn open(&self, atlas: &Atlas<'a>, captures: bool, doors: &mut Vec<Door<'a>>) {
        let port = self.at.port();
        let Some(table) = self.table else {
            let way = match atlas.is_gateway() {
                true => self.at_gateway(self.server_name),
                false => Way::to("tcp", literal(self.at)),
            };
            return doors.push(Door {
                way,
                port,
                host: None,
            });
        };
        let ignores_port = atlas
            .table(table)
            .and_then(|it| it.flag("ignore_port_in_host_matching"));
        for (index, node) in atlas.hosts(table).iter().enumerate() {
            if atlas.is_plumbing_host(node) {
                continue;
            }
            let ways = match atlas.pod {
                None => vec![self.alone(node, captures || ignores_port == Some(true))],
                Some(pod) if pod.is_gateway() => {
                    let domain = node.each("domains").first().and_then(Node::as_text);
                    let name = domain.map(|it| it.as_str()).filter(|it| *it != "*");
                    vec![self.at_gateway(name.or(self.server_name))]
                }
                Some(_) => self.beside_app(atlas, table, node),
            };
            let host = Some((table, index, node));
            doors.extend(ways.into_iter().map(|way| Door { way, port, host }));
        }
    }

    fn scheme(&self) -> &'static str {
        match (self.has_tls, self.table) {
            (true, _) => "https",
            (_, Some(_)) => "http",
            _ => "tcp",
        }
    }

    fn at_gateway(&self, name: Option<&str>) -> Way {
        let name = name
            .and_then(|it| it.rsplit('/').next())
            .filter(|it| *it != "*");
        let name = name.unwrap_or(ANY_NAME).replace('*', "any");
        self.way(match (self.scheme(), self.outer_port) {
            ("http", 80) | ("https", 443) => name,
            (_, port) => format!("{name}:{port}"),
        })
    }

    /// By name, or where DNS does not know that, by the `host` header alone.
    fn beside_app(&self, atlas: &Atlas, table: &str, host: &Node) -> Vec<Way> {
        // A Service with a table of its own is never looked up in its port's.
        let name = host.text("name").map_or("", |name| name);
        if name != table && atlas.table(name).is_some() {
            return Vec::new();
        }
        let title = atlas.host_title(host).replace('*', "any");
        let authority = title.strip_suffix(":80").unwrap_or(&title);
        let address = match self.at.ip().is_unspecified() {
            true => format!("{ANY_NAME}:{}", self.at.port()),
            false => self.at.to_string(),
        };
        let mut by_header = Way::to("http", address);
        by_header.host = Some(authority.to_owned());
        vec![Way::to("http", authority.to_owned()), by_header]
    }

    /// A domain without a port is reached by a URL without one, which finds its listener by itself.
    fn alone(&self, host: &Node, add_port: bool) -> Way {
        let domains = host.each("domains").iter().filter_map(Node::as_text);
        let port = format!(":{}", self.at.port());
        let usable = domains.filter(|domain| !domain.contains(':') || domain.ends_with(&port));
        let is_ip = |domain: &str| domain.parse::<IpAddr>().is_ok();
        let best = usable.min_by_key(|it| (is_ip(it), !it.ends_with(&port), it.len()));
        let name = best
            .filter(|it| *it != "*")
            .map(|it| it.replace('*', "any"));
        self.way(match name {
            None if add_port && self.at.ip().is_unspecified() => format!("{ANY_NAME}{port}"),
            None => literal(self.at),
            Some(name) if add_port && self.at.port() != 80 && !name.contains(':') => name + &port,
            Some(name) => name,
        })
    }

    fn way(&self, address: String) -> Way {
        let (name, _) = address.rsplit_once(':').unwrap_or((&address, ""));
        let admits = |wanted: &&str| match wanted.strip_prefix('*') {
            Some(end) => name.ends_with(end),
            None => *wanted == name,
        };
        let other = self.server_name.filter(|it| self.has_tls && !admits(it));
        let sni = other.map(|it| it.replace('*', "any"));
        Way {
            sni,
            ..Way::to(self.scheme(), address)
        }
    }
}

fn literal(at: SocketAddr) -> String {
    match at.ip().is_unspecified() {
        true if at.is_ipv4() => format!("localhost:{}", at.port()),
        true => format!("[::1]:{}", at.port()),
        false => at.to_string(),
    }
}
