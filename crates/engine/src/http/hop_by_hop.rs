//! Headers that are meant for one connection only, and so are not passed on.

use xds::Origin;

use super::LocalReply;
use crate::run::Run;
use crate::{Flag, Headers};

const ALWAYS: [&str; 3] = ["keep-alive", "proxy-connection", "transfer-encoding"];

/// Naming one of these in `connection` would hide the client from the proxies further on.
const PROTECTED: [&str; 3] = ["x-forwarded-for", "x-forwarded-host", "x-forwarded-proto"];

/// Naming one of these in `connection` does not remove it.
const SPARED: [&str; 2] = ["close", "te"];

const MOST_NAMED: usize = 9;

pub(super) fn strip(
    headers: &mut Headers,
    origin: Origin,
    run: &mut Run<'_>,
) -> Result<(), LocalReply> {
    let mut concerned = ["connection", "upgrade", "te"].iter().chain(&ALWAYS);
    if !concerned.any(|name| headers.contains(name)) {
        return Ok(());
    }
    let connection = headers.get("connection").unwrap_or_default();
    let connection = connection.to_ascii_lowercase();
    let named: Vec<&str> = tokens(&connection).collect();
    let is_protected = |name: &&str| name.starts_with(':') || PROTECTED.contains(name);
    if named.len() > MOST_NAMED || named.iter().any(is_protected) {
        run.log.flags.raise(Flag::DownstreamProtocolError);
        let reply = LocalReply::new(400, "http1.connection_header_rejected", origin);
        return Err(reply.body("Bad Request"));
    }
    let protocol = headers
        .first("upgrade")
        .filter(|_| named.contains(&"upgrade"));
    // Envoy ignores an offer to switch to HTTP/2.
    let offers_h2c = protocol.is_some_and(|name| name.eq_ignore_ascii_case("h2c"));
    let upgrades = protocol.is_some() && !offers_h2c;
    headers.retain(|name| match name {
        "upgrade" | "connection" => upgrades,
        "http2-settings" => !offers_h2c,
        _ => !ALWAYS.contains(&name) && (!named.contains(&name) || SPARED.contains(&name)),
    });
    // gRPC needs `te: trailers`, which is all of that header that Envoy keeps.
    let te = headers.take("te");
    if te.is_some_and(|te| tokens(&te).any(|token| token == "trailers")) {
        headers.set("te", "trailers");
    }
    Ok(())
}

fn tokens(list: &str) -> impl Iterator<Item = &str> {
    let tokens = list.split(',').map(str::trim);
    tokens.filter(|token| !token.is_empty())
}
