//! A first request to try at a gateway.

use xds::Node;

use super::sure_path;
use crate::explain::Atlas;

/// Leads to a route if there is one, and else to whatever listens.
pub(super) fn url(atlas: &Atlas) -> String {
    // Each URL with its drawbacks, the worst first.
    let mut urls = Vec::new();
    for listener in &atlas.snapshot.listeners {
        let Some(at) = xds::listener_address(listener) else {
            continue;
        };
        let port = atlas.outer_port(at.port());
        for (_, chain) in xds::filter_chains(listener) {
            let names = chain.each("filter_chain_match.server_names");
            let socket = chain.at("transport_socket.typed_config");
            let has_tls = socket.is_some() || !names.is_empty();
            let locked = socket.and_then(|it| it.flag("require_client_certificate")) == Some(true);
            let filters = chain.each("filters").last();
            let table = filters.and_then(|it| xds::table_of(it.get("typed_config")?));
            let scheme = match (has_tls, table) {
                (true, _) => "https",
                (_, Some(_)) => "http",
                _ => "tcp",
            };
            let url = |name: Option<&Node>, path: &str| spell(scheme, name, port, path);
            let Some(table) = table else {
                urls.push(([false, locked, true], url(names.first(), "/")));
                continue;
            };
            for host in atlas.hosts(table) {
                let redirects = !has_tls && host.get("require_tls").is_some();
                let is_idle = redirects || host.each("routes").is_empty();
                let domain = host.each("domains").first();
                let name = domain.filter(|it| it.as_text().is_some_and(|it| it != "*"));
                let path = sure_path(host);
                let url = url(name.or(names.first()), path.unwrap_or("/"));
                urls.push(([is_idle, locked, path.is_none()], url));
            }
        }
    }
    let best = urls.into_iter().min_by_key(|(drawbacks, _)| *drawbacks);
    best.map_or_else(|| spell("http", None, 80, "/"), |(_, url)| url)
}

fn spell(scheme: &str, name: Option<&Node>, port: u16, path: &str) -> String {
    let name = name.and_then(Node::as_text);
    let name = name
        .and_then(|it| it.rsplit('/').next())
        .filter(|it| *it != "*");
    let host = name.unwrap_or("example.com").replace('*', "any");
    match (scheme, port) {
        ("tcp", _) => format!("tcp://{host}:{port}"),
        ("http", 80) | ("https", 443) => format!("{scheme}://{host}{path}"),
        _ => format!("{scheme}://{host}:{port}{path}"),
    }
}
