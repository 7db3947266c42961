//! A first request to try, and what else the request box offers.

use xds::Node;

use super::{Input, Mentions};
use crate::explain::Atlas;
use crate::reach::{Door, doors};

/// Of URLs, and of headers. Each is drawn at every keystroke.
const MOST_MENTIONS: usize = 200;

pub(super) fn add_to(input: &mut Input, atlas: &Atlas) {
    let doors = doors(atlas);
    input.suggested_url = url(atlas, &doors);
    // A sidecar's TCP listeners are not called by their own addresses.
    let is_sidecar = atlas.pod.is_some() && !atlas.is_gateway();
    let is_typed = |door: &&Door| door.way.host.is_none() && (door.host.is_some() || !is_sidecar);
    // Hosts with rules of the user's come first.
    for written in [true, false] {
        for door in doors.iter().filter(is_typed) {
            if input.mentions.urls.len() < MOST_MENTIONS && is_written(atlas, door) == written {
                mention(&mut input.mentions, door);
            }
        }
    }
}

fn is_written(atlas: &Atlas, door: &Door) -> bool {
    (door.host).is_some_and(|(table, _, host)| atlas.is_written_host(table, host))
}

fn mention(mentions: &mut Mentions, door: &Door) {
    let mut add_url = |path: &str| {
        let url = door.way.url(path);
        if mentions.urls.len() < MOST_MENTIONS && !mentions.urls.contains(&url) {
            mentions.urls.push(url);
        }
    };
    add_url("/");
    let routes = door.host.map_or(&[][..], |(.., host)| host.each("routes"));
    for matcher in routes.iter().filter_map(|it| it.get("match")) {
        let path = first_text(matcher, &["path", "prefix", "path_separated_prefix"]);
        add_url(path.filter(|it| it.starts_with('/')).unwrap_or("/"));
        for header in matcher.each("headers") {
            let name = first_text(header, &["name"]).filter(|it| !it.starts_with(':'));
            let value = first_text(
                header,
                &["string_match.exact", "string_match.prefix", "exact_match"],
            );
            if let Some(name) = name {
                add_header(&mut mentions.headers, name, value.unwrap_or_default());
            }
        }
    }
}

/// The values of one name stay together.
fn add_header(headers: &mut Vec<(String, String)>, name: &str, value: &str) {
    let header = (name.to_owned(), value.to_owned());
    if headers.len() < MOST_MENTIONS && !headers.contains(&header) {
        let last = headers.iter().rposition(|(it, _)| it == name);
        headers.insert(last.map_or(headers.len(), |last| last + 1), header);
    }
}

fn first_text<'a>(node: &'a Node, paths: &[&str]) -> Option<&'a str> {
    paths
        .iter()
        .find_map(|path| Some(node.at(path)?.as_text()?.as_str()))
}

/// Leads to a virtual host that has rules of the user's, or else to whatever listens.
fn url(atlas: &Atlas, doors: &[Door]) -> Option<String> {
    let is_written = |door: &Door| is_written(atlas, door);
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
