//! A first request to try.

mod gateway;

use std::net::SocketAddr;

use sim::Standalone;
use xds::Node;

use crate::explain::Atlas;

/// Leads to the first virtual host that has rules of the user's.
pub(super) fn url(atlas: &Atlas) -> Option<String> {
    if let Some(standalone) = atlas.standalone {
        return into_listener(atlas, standalone);
    }
    if atlas.is_gateway() {
        return Some(gateway::url(atlas));
    }
    let host = atlas.table_names().find_map(|table| {
        let mut hosts = atlas.hosts(table).iter();
        hosts.find(|host| atlas.is_written_host(table, host) && !atlas.is_plumbing_host(host))
    })?;
    let authority = atlas.host_title(host).replace('*', "any");
    let authority = authority.strip_suffix(":80").unwrap_or(&authority);
    Some(format!("http://{authority}/"))
}

fn into_listener(atlas: &Atlas, standalone: &Standalone) -> Option<String> {
    let captures = standalone.captures();
    // Each URL with its drawbacks, the worst first.
    let mut urls = Vec::new();
    for listener in &atlas.snapshot.listeners {
        let is_bound = listener.flag("bind_to_port") != Some(false);
        let Some(at) = xds::listener_address(listener).filter(|_| is_bound != captures) else {
            continue;
        };
        for (_, chain) in xds::filter_chains(listener) {
            let Some(last) = chain
                .each("filters")
                .last()
                .and_then(|it| it.get("typed_config"))
            else {
                continue;
            };
            let Some(table) = xds::table_of(last) else {
                urls.push(([true; 4], format!("tcp://{}", literal(at))));
                continue;
            };
            let scheme = chain.get("transport_socket").map_or("http", |_| "https");
            let hosts = atlas.hosts(table).iter();
            for host in hosts.filter(|host| !atlas.is_plumbing_host(host)) {
                let path = sure_path(host);
                // istiod copies every Service's rules to port 80, whether it has that port or not.
                let may_be_copy = !atlas.is_plain() && at.port() == 80;
                let drawbacks = [
                    false,
                    !atlas.is_written_host(table, host),
                    path.is_none(),
                    may_be_copy,
                ];
                if urls.iter().rev().take(1).all(|(best, _)| drawbacks < *best) {
                    let authority = authority(host, at, captures || ignores_port(atlas, table));
                    urls.push((
                        drawbacks,
                        format!("{scheme}://{authority}{}", path.unwrap_or("/")),
                    ));
                }
            }
        }
    }
    let (_, url) = urls.into_iter().min_by_key(|(drawbacks, _)| *drawbacks)?;
    Some(url)
}

fn ignores_port(atlas: &Atlas, table: &str) -> bool {
    let table = atlas.table(table);
    table.and_then(|it| it.flag("ignore_port_in_host_matching")) == Some(true)
}

/// A domain without a port is reached by a URL without one, which finds its listener by itself.
fn authority(host: &Node, at: SocketAddr, add_port: bool) -> String {
    let domains = host.each("domains").iter().filter_map(Node::as_text);
    let port = format!(":{}", at.port());
    let usable = domains.filter(|domain| !domain.contains(':') || domain.ends_with(&port));
    let is_ip = |domain: &str| domain.parse::<std::net::IpAddr>().is_ok();
    let best = usable.min_by_key(|domain| (is_ip(domain), !domain.ends_with(&port), domain.len()));
    match best
        .filter(|domain| *domain != "*")
        .map(|it| it.replace('*', "any"))
    {
        None if add_port && at.ip().is_unspecified() => format!("example.com{port}"),
        None => literal(at),
        Some(name) if add_port && at.port() != 80 && !name.contains(':') => name + &port,
        Some(name) => name,
    }
}

fn literal(at: SocketAddr) -> String {
    match at.ip().is_unspecified() {
        true if at.is_ipv4() => format!("localhost:{}", at.port()),
        true => format!("[::1]:{}", at.port()),
        false => at.to_string(),
    }
}

/// The path of the first route that asks for nothing else.
fn sure_path(host: &Node) -> Option<&str> {
    let matchers = host.each("routes").iter().filter_map(|it| it.get("match"));
    let mut plain = matchers.filter(|it| {
        it.fields().iter().all(|(name, _)| {
            name.contains("prefix") || ["path", "case_sensitive"].contains(&name.as_str())
        })
    });
    let path = plain.find_map(|it| it.fields().iter().find_map(|(_, value)| value.as_text()))?;
    Some(if path.is_empty() { "/" } else { path })
}
