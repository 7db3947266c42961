//! A first request to try.

use xds::Node;

use crate::explain::Atlas;
use crate::reach::{Door, doors};

/// Leads to a virtual host that has rules of the user's, or else to whatever listens.
pub(super) fn url(atlas: &Atlas) -> Option<String> {
    let doors = doors(atlas);
    let is_written = |door: &Door| {
        (door.host).is_some_and(|(table, _, host)| atlas.is_written_host(table, host))
    };
    if atlas.pod.is_some() && !atlas.is_gateway() {
        return Some(doors.iter().find(|door| is_written(door))?.way.url("/"));
    }
    let path = |door: &Door| sure_path(door.host?.2).map(str::to_owned);
    // The worst first.
    let drawbacks = |door: &&Door| match atlas.is_gateway() {
        true => [
            is_idle(door),
            door.way.needs_certificate,
            path(door).is_none(),
            false,
        ],
        // istiod copies every Service's rules to port 80, whether it has that port or not.
        false => [
            door.host.is_none(),
            !is_written(door),
            path(door).is_none(),
            !atlas.is_plain() && door.port == 80,
        ],
    };
    match doors.iter().min_by_key(drawbacks) {
        Some(door) => Some(door.way.url(path(door).as_deref().unwrap_or("/"))),
        None => atlas.is_gateway().then(|| "http://example.com/".to_owned()),
    }
}

/// It only redirects to HTTPS, or has no routes.
fn is_idle(door: &Door) -> bool {
    door.host.is_some_and(|(.., host)| {
        let redirects = door.way.scheme == "http" && host.get("require_tls").is_some();
        redirects || host.each("routes").is_empty()
    })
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
